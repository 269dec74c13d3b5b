% People smoke from stress, or because a friend does. Friendship runs both ways, so the program
% is cyclic.
% expect: smokes(ann) 0.43943538
% expect: smokes(bob) 0.43943538
% expect: smokes(cat) 0.64734356
% expect: smokes(dan) 1

person(ann). person(bob). person(cat). person(dan).
knows(ann,bob). knows(bob,cat). knows(cat,ann). knows(cat,dan).
friend(X,Y) :- knows(X,Y) ; knows(Y,X).

0.2::smokes(X) :- person(X).
0.3::smokes(X) :- friend(X,Y), smokes(Y).
0.4::asthma(X) :- smokes(X).

evidence(asthma(dan)).
query(smokes(_)).
