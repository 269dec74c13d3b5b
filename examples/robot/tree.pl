% The robot of clauses.pl as a decision tree.
% expect: wet 0.4325
:- use_module(library(cpd)).
0.25::action(go_out); 0.75::action(get_coffee).
0.4::rain.
0.5::full.

wet ~ tree(if(action(go_out),
              if(rain, 0.8, 0.1),
              if(full, 0.6, 0.3))).

query(wet).
