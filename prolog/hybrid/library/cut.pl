% Ordered rules: of the clauses whose first argument numbers them, use the first that applies.

:- module(cut, [cut/1, cut/2, cut/3]).

%!  cut(:Goal) is nondet.
%!  cut(:Goal, -Number) is nondet.
%   In each world, Goal has the answers of the lowest Number for which it has any. Goal lacks the
%   first argument: cut(rule(X)) calls rule(Number, X). A list in the place of Number is
%   the Numbers of cut/3.
cut(Goal) :-
    cut(Goal, _).

cut(Goal, Given) :-
    (   system:subsumes_term([_|_], Given)
    ->  cut(Goal, Given, _)
    ;   rule_numbers(Goal, Numbers),
        cut(Goal, Numbers, Given)
    ).

rule_numbers(Goal, Numbers) :-
    numbered(Goal, Any, Rule),
    system:findall(Any, system:clause(Rule, _), Written),
    (   Written \== [],
        system:ground(Written)
    ->  Found = Written
    ;   system:findall(Any, system:possible(Rule), Found)
    ),
    system:sort(Found, Numbers).

%!  cut(:Goal, +Numbers, -Number) is nondet.
%   As cut/2, but only the rules in Numbers are tried, in that order.
cut(Goal, [First|Later], Number) :-
    numbered(Goal, First, Rule),
    (   call(Rule),
        Number = First
    ;   \+ Rule,
        cut(Goal, Later, Number)
    ).

numbered(Goal, Number, Rule) :-
    Goal =.. [Name|Arguments],
    Rule =.. [Name, Number|Arguments].
