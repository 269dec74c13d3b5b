% Rain wets the robot with probability 0.3, coffee with 0.2, and something else with 0.1, each
% independently of the others. soaked/0 says the same with probabilistic clauses.
% expect: wet 0.2872
% expect: soaked 0.2872
:- use_module(library(cpd)).
0.4::rain.
0.5::coffee.

wet ~ noisy_or(0.1, [0.3*rain, 0.2*coffee]).

0.1::soaked.
0.3::soaked :- rain.
0.2::soaked :- coffee.

query(wet).
query(soaked).
