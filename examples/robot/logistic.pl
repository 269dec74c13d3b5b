% Rain, coffee and kids raise the odds that the robot gets wet, and a coat lowers them.
% On Thursday the weather is uncertain. soaked/1 says the same with a probabilistic clause.
% expect: wet(monday) 0.2689414214
% expect: wet(tuesday) 0.7310585786
% expect: wet(wednesday) 0.3775406688
% expect: wet(thursday) 0.6704815303
% expect: soaked(thursday) 0.6704815303
:- use_module(library(cpd)).
day(monday). day(tuesday). day(wednesday). day(thursday).
rain(tuesday). rain(wednesday). 0.4::rain(thursday).
coat(wednesday).
coffee(thursday).
0.2::kids(thursday).

wet(D) ~ logistic(-1 + 2*rain(D) + coffee(D) + 0.5*kids(D) - 1.5*coat(D)) :- day(D).

P::soaked(D) :-
    count(rain(D), Rain), count(coffee(D), Coffee), count(kids(D), Kids), count(coat(D), Coat),
    P is 1 / (1 + exp(-(-1 + 2*Rain + Coffee + 0.5*Kids - 1.5*Coat))).

count(Goal, 1) :- call(Goal).
count(Goal, 0) :- \+call(Goal).

query(wet(_)).
query(soaked(thursday)).
