% The robot of clauses.pl as one table. Each probability is written twice, because a table cannot
% say that the cup does not matter outside, nor the rain inside.
% expect: wet 0.4325
:- use_module(library(cpd)).
0.25::action(go_out); 0.75::action(get_coffee).
0.4::rain.
0.5::full.

wet ~ table([action(_), rain, full],
            [[go_out,     true,  true ]-0.8,
             [go_out,     true,  false]-0.8,
             [go_out,     false, true ]-0.1,
             [go_out,     false, false]-0.1,
             [get_coffee, true,  true ]-0.6,
             [get_coffee, true,  false]-0.3,
             [get_coffee, false, true ]-0.6,
             [get_coffee, false, false]-0.3]).

query(wet).
