% The full game: the host opens an empty door that the player did not pick, and offers a switch.
% expect: win_by_keeping 0.333333333333
% expect: win_by_switching 0.666666666667

door(1). door(2). door(3).
1/3::prize(1); 1/3::prize(2); 1/3::prize(3).
picked(1).

may_open(Door) :- door(Door), \+ picked(Door), \+ prize(Door).
0.5::opens(A); 0.5::opens(B) :- may_open(A), may_open(B), A < B.
opens(A) :- may_open(A), \+ (may_open(B), B \= A).

win_by_keeping :- picked(Door), prize(Door).
win_by_switching :- prize(Door), \+ picked(Door), \+ opens(Door).

evidence(opens(3)).
query(win_by_keeping).
query(win_by_switching).
