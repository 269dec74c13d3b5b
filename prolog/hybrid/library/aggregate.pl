% The functions of `avg<X>` as predicates on lists. aggregate/5 itself is a builtin.

:- module(aggregate, [count/2, sum/2, avg/2, min/2, max/2]).

count(List, Count) :-
    system:length(List, Count).

sum(Numbers, Sum) :-
    lists:sum_list(Numbers, Sum).

avg(Numbers, Mean) :-
    system:length(Numbers, Count),
    Count > 0,
    lists:sum_list(Numbers, Sum),
    Mean is Sum/Count.

min(Numbers, Least) :-
    lists:min_list(Numbers, Least).

max(Numbers, Greatest) :-
    lists:max_list(Numbers, Greatest).
