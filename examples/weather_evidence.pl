% Weather, having seen no rain.
% expect: cloudy 0.0789473684211
% expect: raining 0
% expect: nice 0.921052631579
% expect: funny 0
0.3::cloudy.
0.8::raining :- cloudy.
sunshine :- \+cloudy.
nice :- sunshine, \+raining.
funny :- sunshine, raining.
evidence(raining,false).
query(cloudy).
query(raining).
query(nice).
query(funny).
