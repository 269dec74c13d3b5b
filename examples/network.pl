% The bridge network: five links that each work nine times in ten, in both directions.
% With p = 0.9 its reliability is 2p^2 + 2p^3 - 5p^4 + 2p^5.
% expect: connected(source,sink) 0.97848

0.9::link(source,a).
0.9::link(source,b).
0.9::link(a,b).
0.9::link(a,sink).
0.9::link(b,sink).

connected(X,Y) :- link(X,Y) ; link(Y,X).
connected(X,Y) :- connected(X,Z), connected(Z,Y).

query(connected(source,sink)).
