:- module(test_library, []).
:- use_module(library(plunit)).
:- use_module(library(hybrid)).

/** <module> library(hybrid), as a Prolog code base uses it */

part(pump).
part(valve).
0.3::fault(X) :- part(X).
alarm :- fault(_).

0.2::weather(sun); 0.5::weather(rain).

0.5::edge(a, b).
0.5::edge(b, a).
0.5::edge(b, c).
path(X, Y) :- edge(X, Y).
path(X, Y) :- path(X, Z), edge(Z, Y).

:- table linked/2.
wire(1, 2).
wire(2, 1).
linked(X, Y) :- wire(X, Y).
linked(X, Y) :- linked(X, Z), wire(Z, Y).

risk(N, 0.1) :- N < 2, !.
risk(_, 0.5).
P::spark(N) :- linked(1, N), risk(N, P).

:- dynamic guest/1, (::)/2.
0.5::comes(X) :- guest(X).
party :- comes(_).

all_fail :- maplist(fault, [pump, valve]).
halves(X) :- fault(pump), X is 4/2.
divides :- fault(pump), _ is 1/0.
first_fault(X) :- fault(X), !.
1.5::too_likely.

all_faulty([]) => true.
all_faulty([Part|Parts]), part(Part) => fault(Part), all_faulty(Parts).

:- table hops(_, _, min).
hops(X, Y, 1) :- edge(X, Y).

0.5::keyed(Value) :- Dict = row{key: 1}, Value = Dict.key.
0.5::elsewhere:guessed(X) :- part(X), !.

0.4::noun --> [dog].
0.6::noun --> [cat].

close_to(Value, Expected) :-
    abs(Value-Expected) < 1.0e-12.

load(Id, Text) :-
    setup_call_cleanup(open_string(Text, Stream), load_files(Id, [stream(Stream)]), close(Stream)).

save(File, Text) :-
    setup_call_cleanup(open(File, write, Stream), write(Stream, Text), close(Stream)).

:- begin_tests(prob).

test(answers_on_backtracking, all(X-P == [pump-0.3, valve-0.3])) :-
    prob(fault(X), P).
test(an_ordinary_clause_needs_no_declaration, true(close_to(P, 0.51))) :-
    prob(alarm, P).
test(evidence, true(close_to(P, 0.3/0.51))) :-
    prob(fault(pump), alarm, P).
test(evidence_is_a_conjunction_of_literals, true(close_to(P, 1))) :-
    prob(fault(pump), (alarm, \+ fault(valve)), P).
test(a_goal_may_be_a_body, true(close_to(P, 0.3*0.3))) :-
    prob((fault(pump), \+ weather(_)), P).
test(no_answer, P == 0.0) :-
    prob(fault(tap), P).
test(left_recursion_on_a_cycle, all(Y-P == [a-0.25, b-0.5, c-0.25])) :-
    prob(path(a, Y), P).
test(tabling_and_cuts_of_the_host, all(N-P == [1-0.1, 2-0.5])) :-
    prob(spark(N), P).
test(tables_of_the_host_survive) :-
    forall(prob(spark(_), _), true),
    assertion(( current_table(test_library:Goal, _), Goal = linked(_, _) )),
    assertion(\+ current_table(hybrid_tables:_, _)).
test(meta_predicates, true(close_to(P, 0.09))) :-
    prob(all_fail, P).
test(arithmetic_keeps_its_meaning, X == 2) :-
    prob(halves(X), _).
test(grammar_rules, P == 0.6) :-
    prob(phrase(noun, [cat]), P).
test(evidence_may_be_a_list, true(close_to(P, 1))) :-
    prob(fault(pump), [alarm, \+ fault(valve)], P).
test(single_sided_rules, true(close_to(P, 0.09))) :-
    prob(all_faulty([pump, valve]), P).
test(no_single_sided_rule_matches, error(existence_error(matching_rule, _))) :-
    prob(all_faulty(_), _).
test(dicts, X-P == 1-0.5) :-
    prob(keyed(X), P).
test(a_head_in_another_module, all(X-P == [pump-0.5])) :-
    prob(elsewhere:guessed(X), P).
test(threads) :-
    numlist(1, 40, Numbers),
    concurrent_forall(member(_, Numbers), ( prob(alarm, P), close_to(P, 0.51) ), [threads(4)]).

:- end_tests(prob).

:- begin_tests(changes, [cleanup(( retractall(guest(_)), retractall(_::_) ))]).

test(asserted_and_retracted_facts, Ps == [0.0, 0.75, 0.5]) :-
    findall(P, ( member(Change, [true, maplist(assertz, [guest(a), guest(b)]), retract(guest(a))]),
                 once(test_library:Change),
                 prob(party, P) ), Ps).
test(an_asserted_probabilistic_fact, P == 0.25) :-
    assertz(test_library:(0.25::lucky)),
    prob(lucky, P).
test(a_cut_in_an_asserted_clause, all(X-P == [pump-0.5])) :-
    assertz(test_library:(0.5::first(Y) :- part(Y), !)),
    prob(first(X), P).
test(asserting_leaves_the_predicates_of_other_modules_alone,
     [P == 0.5, cleanup(retractall(user:(_::_)))]) :-
    load(private, ":- module(private, []). :- use_module(library(hybrid)). 0.5::secret."),
    assertz(user:(0.9::secret)),
    prob(private:secret, P).
test(asserting_reaches_an_imported_or_a_qualified_predicate, P == 0.75) :-
    load(test_library:shop, ":- module(shop, [sold/1]). :- dynamic sold/1. busy :- sold(_)."),
    assertz(test_library:(0.5::sold(a))),
    assertz(test_library:(0.5::shop:sold(b))),
    prob(shop:busy, P).
test(make, Before-After == 0.1-0.9) :-
    tmp_file_stream(File, Stream, [extension(pl)]),
    close(Stream),
    Text = ':- module(remade, []). :- use_module(library(hybrid)). ~w::a. b :- a.',
    format(string(Old), Text, [0.1]), save(File, Old),
    use_module(File),
    prob(remade:b, Before),
    format(string(New), Text, [0.9]), save(File, New),
    get_time(Now), Later is Now+5, set_time_file(File, _, [modified(Later)]),
    make,
    prob(remade:b, After),
    unload_file(File), delete_file(File).

:- end_tests(changes).

:- begin_tests(modules).

test(uncertain_predicates_of_another_module, P == 0.25) :-
    load(sensors, ":- module(sensors, []). :- use_module(library(hybrid)). 0.25::noisy."),
    load(plain, ":- module(plain, []). doubt :- sensors:noisy."),
    prob(plain:doubt, P).
test(a_module_that_is_named_like_ours, P == 0.5) :-
    load(car, ":- module(hybrid_car, []). :- use_module(library(hybrid)). 0.5::flat."),
    prob(hybrid_car:flat, P).
test(no_operator_leaks) :-
    load(bystander, ":- module(bystander, []). '::'(a, b). '~'(c, d)."),
    assertion(\+ current_op(_, _, bystander:(::))),
    assertion(\+ current_op(_, _, user:(<-))),
    assertion(current_op(1200, xfx, user:(=>))),
    assertion(current_prolog_flag(optimise, false)),
    assertion(call(bystander:(::), a, b)).
test(a_model_file, P == 1.0) :-
    tmp_file(model, File),
    save(File, "0.3::cloudy. 0.8::rain <- cloudy. evidence(rain)."),
    load_model(File, Model),
    prob(Model:cloudy, P),
    unload_model(Model),
    delete_file(File).

:- end_tests(modules).

:- begin_tests(errors).

test(a_direct_call_points_to_prob) :-
    catch(alarm, error(permission_error(call, _, fault/1), context(_, Advice)), true),
    once(sub_atom(Advice, _, _, _, 'prob/2')).
test(unbound_goal, error(instantiation_error)) :-
    prob(_, _).
test(undefined_goal, error(existence_error(procedure, _))) :-
    functor(Goal, alram, 0),
    prob(Goal, _).
test(impossible_evidence, error(evaluation_error(undefined))) :-
    prob(alarm, (weather(sun), weather(rain)), _).
test(a_list_is_not_consulted, error(type_error(callable, [alarm]))) :-
    prob(\+ [alarm], _).
test(a_bar_is_no_condition, error(domain_error(goal, _))) :-
    prob((fault(pump) | alarm), _).
test(a_bar_within_a_goal_is_a_disjunction, P == 0.3) :-
    prob((true, (fault(pump) | fail)), P).
test(an_unbound_model, error(instantiation_error)) :-
    load_model('examples/likes.pl', _),
    prob(_:true, _).
test(an_unloaded_model, error(existence_error(model, Model))) :-
    load_model('examples/likes.pl', Model),
    unload_model(Model),
    prob(Model:true, _).
test(the_evidence_of_a_model_is_not_passed_over, error(permission_error(call, model, _))) :-
    load_model('examples/weather_evidence.pl', Model),
    prob((Model:cloudy, Model:cloudy), _).
test(no_probability, error(domain_error(probability, 1.5))) :-
    prob(too_likely, _).
test(an_error_of_the_host, error(evaluation_error(zero_divisor))) :-
    prob(divides, _).
test(a_cut_of_an_uncertain_goal, error(permission_error(cut, _, _))) :-
    prob(first_fault(_), _).
test(a_table_with_modes, error(permission_error(table, _, _))) :-
    prob(hops(a, _, _), _).
test(a_missing_model, error(existence_error(source_sink, _))) :-
    load_model('no such model.pl', _).
test(a_time_limit_leaves_it_usable, P == 0.3) :-
    catch(call_with_time_limit(0.2, prob((fault(pump), repeat, fail), _)), time_limit_exceeded, true),
    prob(fault(pump), P).

:- end_tests(errors).
