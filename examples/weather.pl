% A small weather model.
% expect: cloudy 0.3
% expect: raining 0.24
% expect: nice 0.7
% expect: funny 0
0.3::cloudy.
0.8::raining :- cloudy.
sunshine :- \+cloudy.
nice :- sunshine, \+raining.
funny :- sunshine, raining.
query(cloudy).
query(raining).
query(nice).
query(funny).
