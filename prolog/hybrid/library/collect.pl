% `Goal => Group/name(Arguments...)`: hand a goal to a predicate that collects its answers.

:- module(collect, [(=>)/2, collectgroup/4, collect_list/3, collect_list/4]).
:- use_module(library(lists)).
:- use_module(library(string)).

%!  =>(:Goal, +Collector) is nondet.
%   Call collect_NAME(Goal, Group, Arguments...). Without `Group/`, the group is `none`.
(Goal => Collector) :-
    ( Collector = Group/Named -> true ; Group = none, Named = Collector ),
    Named =.. [Name|Arguments],
    system:atom_concat(collect_, Name, Predicate),
    Call =.. [Predicate, Goal, Group|Arguments],
    call(Call).

%!  collectgroup(:Goal, ?Value, ?Group, -Values) is nondet.
%   For each Group that has any, Values has a Value for each distinct answer of Goal.
collectgroup(Goal, Value, Group, Values) :-
    system:aggregate(=, Value, Group, Goal, (Group, Values)).

%!  collect_list(:Goal, ?Value, -Values) is nondet.
%!  collect_list(:Goal, ?Group, ?Value, -Values) is nondet.
collect_list(Goal, Value, Values) :-
    collectgroup(Goal, Value, none, Values).

collect_list(Goal, Group, Value, Values) :-
    collectgroup(Goal, Value, Group, Values).
