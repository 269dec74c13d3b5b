% The one-turn game: a prize is behind one of three doors, and the player opens door 1.
% expect: win 0.333333333333

1/3::prize(1); 1/3::prize(2); 1/3::prize(3).
picked(1).

win :- picked(Door), prize(Door).

query(win).
