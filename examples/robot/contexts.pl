% The robot of clauses.pl, with a table for each action over the one parent that matters there.
% expect: wet 0.4325
:- use_module(library(cpd)).
0.25::action(go_out); 0.75::action(get_coffee).
0.4::rain.
0.5::full.

wet ~ table([rain], [[true]-0.8, [false]-0.1]) :- action(go_out).
wet ~ table([full], [[true]-0.6, [false]-0.3]) :- action(get_coffee).

query(wet).
