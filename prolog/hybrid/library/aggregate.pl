% The functions of `avg<X>` as predicates on lists. aggregate/5 itself is a builtin.

:- module(aggregate, [sum/2, avg/2, min/2, max/2]).

sum(Numbers, Sum) :-
    '$reduced'(total, Numbers, Sum).

avg(Numbers, Mean) :-
    '$reduced'(avg, Numbers, Mean).

min(Numbers, Least) :-
    lists:min_list(Numbers, Least).

max(Numbers, Greatest) :-
    lists:max_list(Numbers, Greatest).
