:- module(test_cpd, []).
:- use_module(library(plunit)).
:- use_module(library(hybrid)).

day(1).
day(2).
0.4::rain(D) :- day(D).
holiday(2).

by_table(D) ~ table([rain(D)], [[true]-0.8, [false]-0.1]).
by_noisy_or ~ noisy_or(0.1, [0.5*rain(_)]).
by_logistic(D) ~ logistic(-1 + 2*rain(D) + holiday(D)) :- day(D).
coat(D, _) ~ tree(if(rain(D), [dry-0.1, damp-0.9], [dry-1])) :- day(D).
cold ~ table([coat(1, _)], [[dry]-0, [damp]-0.5]).
deep(N) ~ tree(if(N = 1, 0, if(N = 2, 0, if(N = 3, 0, if(N = 4, 0, if(N = 5, 0, if(N = 6, 0,
               if(N = 7, 0, if(N = 8, 0, if(N = 9, 0, if(rain(1), 0.5, 0))))))))))).

:- begin_tests(cpd).

test(forms, forall(member(Goal-Expected,
                          [ by_table(1)-0.38, by_noisy_or-0.424, coat(1, damp)-0.36, cold-0.18,
                            by_logistic(2)-(0.3 + 0.4/(1+exp(-2))), deep(10)-0.2, deep(3)-0 ]))) :-
    once(prob(test_cpd:Goal, Probability)),
    assertion(abs(Probability-Expected) < 1.0e-12).

test(unbound_child, error(domain_error(probabilistic_program, cpd))) :-
    prob(test_cpd:by_table(_), _).

:- end_tests(cpd).
