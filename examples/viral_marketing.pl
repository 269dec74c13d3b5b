% mode: dt
% Whom should we send an offer, given that people also buy what their friends buy?
% Run: hybrid dt examples/viral_marketing.pl
% expect: offer(ada) 0
% expect: offer(cleo) 1
% expect: offer(dev) 1
% expect: offer(finn) 1
% score: 4.450732064

person(ada). person(ben). person(cleo). person(dev).
person(eve). person(finn). person(gus). person(hana).

friends(ada, ben). friends(ada, cleo). friends(ben, cleo). friends(cleo, dev).
friends(dev, eve). friends(dev, finn). friends(eve, finn). friends(finn, gus).
friends(cleo, hana).

knows(X, Y) :- friends(X, Y).
knows(X, Y) :- friends(Y, X).

?::offer(X) :- person(X).

0.35::buys(X) :- offer(X).
0.4::buys(X) :- knows(X, Y), buys(Y).

utility(buys(X), 5) :- person(X).
utility(offer(X), -3) :- person(X).
