:- module(hybrid_learning,
          [ lfi/2,                      % :Examples, -Weights
            lfi/3                       % :Examples, -Weights, +Options
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/3, partition/4]).
:- autoload(library(lists), [last/2]).
:- autoload('../learning/observed', [ground_observed/5]).
:- use_module('../program/store').
:- use_module('../python').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').
:- use_module(arguments).
:- use_module(ask).

/** <module> Learning probabilities from examples

    t(_)::heads.

    ?- lfi([[heads], [heads], [heads], [\+ heads]], Weights).
    Weights = [0.75::heads].
*/

:- meta_predicate
    lfi(:, -),
    lfi(:, -, +).

%!  lfi(:Examples, -Weights) is det.
%!  lfi(:Examples, -Weights, +Options) is det.
%   Weights has Value::Head for each t(...) weight of the module or model, with the values under
%   which Examples are likeliest. The program does not change. Examples is a file, or a list of
%   files and of examples, each a list of goals and negated goals. Options:
%
%     - max_steps(Count), tolerance(Gain), seed(Integer), prior(Count), restarts(Count),
%       normalize(Bool), leak(Probability), engine(Name) and jobs(Count), as for `hybrid lfi`;
%     - output_model(File): write the learnt text of a model from load_model/2;
%     - log_likelihood(-Score), steps(-Count) and untouched(-Heads).
%
%   @error evaluation_error(undefined) if an example is impossible.
lfi(Examples, Weights) :-
    lfi(Examples, Weights, []).

lfi(Module:Examples, Weights, Options) :-
    check_module(Module),
    checked_options(Options, Module, Settings, Outputs),
    as_list(Examples, Items),
    partition(is_list, Items, Listed, Files),
    maplist(must_be_file, Files),
    maplist(maplist(sighting), Listed, Seen),
    term_value(Seen, Values),
    question_setting(question(Module:[], true, []), _, Own),
    with_iso_errors(
        ( python('hybrid.host.learning:read'(Module, Files, Values, Settings), [Lesson, Goals, Leaks]),
          ground_observed(Module, Own, Goals, Leaks, Data),
          python('hybrid.host.learning:fit'(Lesson, Data, Outputs), [Found, History, Warnings]) )),
    findall('::'(Value, Head), ( member([Text, Value, _], Found), text_term(Text, Head) ), Weights),
    findall(Head, ( member([Text, _, @(false)], Found), text_term(Text, Head) ), Untouched),
    (   memberchk(untouched(Heads), Options)
    ->  Heads = Untouched
    ;   forall(member(Warning, Warnings), print_message(warning, format('~w', [Warning])))
    ),
    last(History, Score),
    length(History, Length),
    Count is Length-1,
    reply(log_likelihood(Score), Options),
    reply(steps(Count), Options).

must_be_file(File) :-
    (   compound(File)
    ->  throw(error(type_error(example, File),
                    context(_, 'an example is a list, as in lfi([[a, \\+ b], [b]], Weights)')))
    ;   must_be(text, File)
    ).

% Python takes an atom's name for a goal's text, so each goal goes as its text.
sighting(Literal, [Text, Value]) :-
    must_be(callable, Literal),
    (   Literal = (\+ Goal)
    ->  Value = false
    ;   Goal = Literal, Value = true
    ),
    term_text(Goal, String),
    atom_string(Text, String).

% Settings are the options that Python takes, and Outputs the files to write.
checked_options(Options, Module, Settings, Outputs) :-
    Own = [output_model(text), log_likelihood(any), steps(any), untouched(any)],
    check_options(Options, [ max_steps(nonneg), tolerance(between(0.0, inf)), seed(nonneg),
                             prior(between(0.0, inf)), restarts(nonneg), normalize(boolean),
                             leak(between(0.0, 1.0)), engine(oneof([auto, bdd, pyeda, tree])),
                             jobs(positive_integer) | Own ]),
    findall([Name, Value],
            (   member(Option, Options),
                Option =.. [Name, Value],
                \+ ( member(Kept, Own), functor(Kept, Name, 1) )
            ),
            Settings),
    findall(File, member(output_model(File), Options), Outputs),
    (   ( Outputs == [] ; is_model(Module) )
    ->  true
    ;   permission_error(write, learnt_module, Module)
    ).

reply(Reply, Options) :-
    functor(Reply, Name, 1),
    functor(Option, Name, 1),
    ( memberchk(Option, Options) -> Option = Reply ; true ).
