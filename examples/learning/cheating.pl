% How often does an opponent at poker dice swap in loaded dice? We see only the rolls.
%   hybrid lfi examples/learning/cheating.pl examples/learning/cheating.ev
% mode: lfi
% expect: cheats 0.3065
t(_)::cheats.

die(1). die(2). die(3). die(4). die(5).
1/6::roll(D,nine); 1/6::roll(D,ten); 1/6::roll(D,jack);
1/6::roll(D,queen); 1/6::roll(D,king); 1/6::roll(D,ace) :- die(D), \+cheats.
0.1::roll(D,nine); 0.1::roll(D,ten); 0.1::roll(D,jack);
0.1::roll(D,queen); 0.1::roll(D,king); 0.5::roll(D,ace) :- die(D), cheats.

query(cheats).
