% People like their friends, and probably like whom their friends like.
% Each ground instance of the 0.8 clause has a coin of its own. With `--semantics clause` there
% is one coin for the whole clause, and the answer is 0.25.
% expect: l(john,tom) 0.24

l(X,Y) :- f(X,Y).
0.8::l(X,Y) :- f(X,Z), l(Z,Y).

0.5::f(john,mary).
0.5::f(mary,pedro).
0.5::f(mary,tom).
0.5::f(pedro,tom).

query(l(john,tom)).
