:- use_module(library(plunit)).
:- use_module(library(hybrid)).

0.1::pump.
0.2::valve.
dry_pipe :- pump.
dry_pipe :- valve.
fault(pump) :- pump.
fault(valve) :- valve.

?::repair.
decision(order(Part)) :- member(Part, [seal, motor]).
flows :- \+ dry_pipe.
flows :- repair, order(seal).
utility(flows, 100).
utility(repair, -30).
utility(order(seal), -1).
utility(order(motor), -50).

near(Value, Expected) :- abs(Value-Expected) < 1.0e-9.

example(Name, Model) :-
    source_file(near(_, _), Here),
    atom_concat('../../examples/', Name, Relative),
    absolute_file_name(Relative, File, [relative_to(Here)]),
    load_model(File, Model).

:- begin_tests(optimisation).

test(best_world, World == [\+ pump, valve]) :-
    mpe(dry_pipe, World, P),
    near(P, 0.18).

test(top_worlds, all(World == [[\+ pump, valve], [pump, \+ valve], [pump, valve]])) :-
    mpe(dry_pipe, World, _, [top(5)]).

test(free_queries, World == [\+ dry_pipe, \+ pump, \+ valve]) :-
    mpe(true, World, Log, [queries(dry_pipe), free_queries(true), log(true)]),
    near(Log, log(0.72)).

test(impossible_evidence, error(evaluation_error(undefined))) :-
    mpe((pump, \+ dry_pipe), _, _).

test(unknown_option, error(domain_error(_, best(2)))) :-
    mpe(true, _, _, [best(2)]).

test(best_values, Literals == [\+ fault(pump), fault(valve)]) :-
    map(fault(_), dry_pipe, Literals, P),
    near(P, 0.18/0.28).

test(decisions, Decisions == [\+ repair, \+ order(motor), \+ order(seal)]) :-
    dt(true, Decisions, Utility),
    near(Utility, 72).

test(decisions_given_evidence, Decisions == [repair, \+ order(motor), order(seal)]) :-
    dt(valve, Decisions, Utility),
    near(Utility, 69).

test(declared_decisions_leave_no_clauses, error(existence_error(procedure, _))) :-
    dt(true, _, _, [search(local)]),
    prob(order(seal), _).

test(model, [setup(example('umbrella.pl', Model)), cleanup(unload_model(Model)),
             true(Decisions == [raincoat, \+ umbrella])]) :-
    dt(Model:rain, Decisions, Utility),
    near(Utility, 40).

test(warnings_are_printed, [setup(example('weather.pl', Model)), cleanup(unload_model(Model))]) :-
    nb_setval(warning, ""),
    Hook = (user:thread_message_hook(format(_, [Text]), warning, _) :- nb_setval(warning, Text)),
    setup_call_cleanup(asserta(Hook, Reference), dt(Model:true, [], _), erase(Reference)),
    nb_getval(warning, Said),
    sub_atom(Said, 0, _, _, 'nothing has a utility').

:- end_tests(optimisation).
