% mode: dt
% Should I take the umbrella, the raincoat, both or neither? Run: hybrid dt examples/umbrella.pl
% expect: umbrella 1
% expect: raincoat 0
% score: 43

0.3::rain.
0.5::wind.

?::umbrella.
?::raincoat.

broken :- umbrella, rain, wind.

dry :- \+ rain.
dry :- raincoat.
dry :- umbrella, \+ broken.

utility(dry, 60).
utility(broken, -40).
utility(raincoat, -20).
utility(umbrella, -2).
