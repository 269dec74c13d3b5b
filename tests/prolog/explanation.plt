:- use_module(library(hybrid)).
:- use_module(library(plunit)).

part(pump).
part(valve).
0.3::fault(X) :- part(X).
alarm :- fault(_).
impossible :- fault(pump), \+ alarm.

near(X, Y) :- abs(X-Y) < 1.0e-9.

:- begin_tests(explanation).

test(proofs_exclude_each_other, Goals == [fault(pump), \+ fault(pump), fault(valve)]) :-
    explanation(user:alarm, E),
    get_dict(proofs, E, [P-First, Q-Second]),
    append(First, Second, Goals),
    assertion(( near(P, 0.3), near(Q, 0.21) )).

test(answers_given_evidence, all(X == [pump, valve])) :-
    explanation(user:fault(X), user:alarm, E),
    get_dict(probability, E, P),
    assertion(near(P, 0.3/0.51)).

test(the_rest_is_given) :-
    explanation(user:alarm, true, E, [proofs(1)]),
    get_dict(remaining, E, Rest),
    get_dict(influences, E, [influence(fault(_), Prior, _, Slope)|_]),
    assertion(( near(Rest, 0.21), near(Prior, 0.3), near(Slope, 0.7) )).

test(failure, Goal == '\\+alarm') :-
    explanation(user:impossible, E),
    get_dict(failures, E, [failure(8, Goal, _, [])]).

test(text, nondet) :-
    with_output_to(string(Text), explain(user:alarm)),
    sub_string(Text, _, _, _, "alarm :- fault(pump).  % P=0.3").

test(tree_of_the_hosts_clauses, nondet) :-
    with_output_to(string(Text), explain(user:alarm, true, [format(dot), picture(sld)])),
    sub_string(Text, _, _, _, "part(valve)").

test(bad_option, error(domain_error(option, colour(red)))) :-
    explain(user:alarm, true, [colour(red)]).

:- end_tests(explanation).
