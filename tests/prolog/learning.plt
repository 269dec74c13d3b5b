:- module(test_learning, []).
:- use_module(library(plunit)).
:- use_module(library(hybrid)).

/** <module> Learning through library(hybrid) */

:- thread_local coin/1.

t(_)::cloudy.
t(0.5)::rain :- cloudy.
t(_,C)::heads(C) :- coin(C).

near(Expected, Found) :-
    abs(Expected-Found) < 1.0e-6.

:- begin_tests(learning).

test(own_clauses, [setup(assertz(test_learning:coin(a))),
                   cleanup(retractall(test_learning:coin(_)))]) :-
    Examples = [[cloudy, rain, heads(a)], [cloudy, \+ rain], [cloudy, rain], [\+ cloudy]],
    lfi(test_learning:Examples, Weights, [steps(Steps), log_likelihood(Score)]),
    Weights = [Cloudy::cloudy, Rain::rain, Heads::heads(a)],
    maplist(near, [3/4, 2/3, 1, log(1/64)], [Cloudy, Rain, Heads, Score]),
    Steps == 1.

test(untouched_and_prior, Heads =@= [rain, heads(_)]) :-
    lfi(test_learning:[[cloudy]], [Cloudy::cloudy|_], [prior(1), untouched(Heads)]),
    near(2/3, Cloudy).

test(a_leak_does_not_stay) :-
    lfi(test_learning:[[cloudy], [\+ cloudy]], [Cloudy::_|_], [leak(0.2), untouched(_)]),
    abs(Cloudy-0.375) < 1.0e-4,
    \+ clause(test_learning:(_::_), _).

test(model_files, [setup(tmp_file(learnt, File)), cleanup(delete_file(File))]) :-
    module_property(test_learning, file(Here)),
    absolute_file_name('../../examples/learning/cheating.pl', Path, [relative_to(Here)]),
    absolute_file_name('../../examples/learning/cheating.ev', Examples, [relative_to(Here)]),
    load_model(Path, Model),
    lfi(Model:Examples, [Weight::cheats], [output_model(File)]),
    load_model(File, Learnt),
    prob(Learnt:cheats, Probability),
    near(Weight, Probability).

test(weights_that_another_module_keeps_to_itself, Weights == [0.5::cause, 1.0::extra]) :-
    Text = ":- module(test_inner, []). :- use_module(library(hybrid)).
            t(_)::cause. effect :- cause, extra.",
    setup_call_cleanup(open_string(Text, Stream), load_files(inner, [stream(Stream)]), close(Stream)),
    assertz(test_inner:(t(_)::extra)),
    lfi(test_outer:[[test_inner:effect], [\+ test_inner:cause]], Weights).

test(an_example_must_be_a_list, error(type_error(example, _))) :-
    lfi(test_learning:[\+ cloudy], _).

test(no_examples, error(domain_error(usable_input, _))) :-
    lfi(test_learning:[], _).

test(a_column_that_is_left_out_is_reported, [cleanup(delete_file(File))]) :-
    tmp_file_stream(File, Stream, [extension(csv)]),
    format(Stream, 'day,cloudy~nMon,1~n', []),
    close(Stream),
    setup_call_cleanup(asserta((user:thread_message_hook(_, warning, _) :- flag(warned, _, 1)), Hook),
                       lfi(test_learning:File, _, [untouched(_)]),
                       erase(Hook)),
    flag(warned, 1, 0).

test(impossible, error(evaluation_error(undefined))) :-
    lfi(test_learning:[[rain, \+ cloudy]], _).

test(unknown_option, error(domain_error(option, step(3)))) :-
    lfi(test_learning:[[cloudy]], _, [step(3)]).

:- end_tests(learning).
