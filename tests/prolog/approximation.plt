:- module(test_approximation, []).
:- use_module(library(plunit)).
:- use_module(library(hybrid)).

part(pump).
part(valve).
0.3::fault(X) :- part(X).
alarm :- fault(_).

0.5::stop(_).
run(N, N) :- stop(N).
run(N, Length) :- \+ stop(N), Next is N+1, run(Next, Length).

uniform(0, 10)::height.
0.5::link(a, b).
0.5::link(b, a).
0.5::link(b, c).
reach(X, Y) :- link(X, Y).
reach(X, Y) :- reach(X, Z), link(Z, Y).
far(Y) :- reach(a, Y), sampled_value(height, Height), Height > 5.

tall :- sampled_value(height, Height), Height > 7.

:- begin_tests(approximation).

test(samples_agree_with_the_evidence,
     Kinds == [[fault(pump)], [fault(pump), fault(valve)], [fault(valve)]]) :-
    prob_samples(test_approximation:[fault(_)], alarm, 200, Samples, [seed(1)]),
    assertion(length(Samples, 200)),
    sort(Samples, Kinds).

test(set_random_repeats_samples, [forall(member(Goal, [fault(_), height])), First == Second]) :-
    set_random(seed(5)),
    prob_samples(test_approximation:Goal, 30, First),
    set_random(seed(5)),
    prob_samples(test_approximation:Goal, 30, Second).

test(estimates, all(Part == [pump, valve])) :-
    prob_estimate(test_approximation:fault(Part), alarm, Probability,
                  [seed(1), samples(50_000), interval(Low, High)]),
    assertion(abs(Probability - 0.3/0.51) < 0.01),
    assertion(( Low < Probability, Probability < High, High-Low < 0.01 )).

test(infinite_grounding) :-
    once(prob_estimate(test_approximation:run(0, Length), \+ stop(0), Probability,
                       [seed(1), samples(1000)])),
    assertion(Length == 1),
    assertion(abs(Probability-0.5) < 0.06).

test(values) :-
    prob_samples(test_approximation:height, tall, 20, Samples, [seed(1)]),
    forall(member(Sample, Samples), ( Sample = [height=Height], Height > 7 )).

test(values_with_a_recursion, all(Node == [a, b, c])) :-
    prob_estimate(test_approximation:far(Node), link(a, b), Probability, [seed(1), samples(2000)]),
    ( Node == b -> Exact = 0.5 ; Exact = 0.25 ),
    assertion(abs(Probability-Exact) < 0.04).

test(bounds, all(Part == [pump, valve])) :-
    prob_bounds(test_approximation:fault(Part), alarm, Low, High, []),
    assertion(abs(Low - 0.3/0.51) + (High-Low) < 1.0e-9).

test(impossible_evidence, error(evaluation_error(undefined))) :-
    prob_samples(test_approximation:alarm, (fault(pump), \+ alarm), 1, _, []).

test(unknown_option, error(domain_error(option, sed(1)))) :-
    prob_samples(test_approximation:alarm, true, 1, _, [sed(1)]).

:- end_tests(approximation).
