% Three dice share one unknown bias. A throw's record says only which faces came up at all.
%   hybrid lfi examples/learning/dice_bias.pl examples/learning/dice_bias.csv --normalize
% The records are simulated, from 0.25 for the ace and 0.15 for each other face.
die(1). die(2). die(3).
t(_)::roll(D,nine); t(_)::roll(D,ten); t(_)::roll(D,jack);
t(_)::roll(D,queen); t(_)::roll(D,king); t(_)::roll(D,ace) :- die(D).

shows(Face) :- roll(_,Face).

query(shows(_)).
