% A robot gets wet. Going out, it does so with probability 0.8 in rain and 0.1 otherwise; getting
% coffee, with 0.6 if the cup is full and 0.3 otherwise. Here each case is a probabilistic clause.
% expect: wet 0.4325
0.25::action(go_out); 0.75::action(get_coffee).
0.4::rain.
0.5::full.

0.8::wet :- action(go_out), rain.
0.1::wet :- action(go_out), \+rain.
0.6::wet :- action(get_coffee), full.
0.3::wet :- action(get_coffee), \+full.

query(wet).
