% Ordered rules: of the clauses whose first argument numbers them, use the first that applies.

:- module(cut, [cut/1, cut/2]).

%!  cut(:Goal) is nondet.
%!  cut(:Goal, -Number) is nondet.
%   In each world, Goal has the answers of the lowest Number for which it has any. Goal lacks the
%   first argument: cut(rule(X)) calls rule(Number, X).
cut(Goal) :-
    cut(Goal, _).

cut(Goal, Number) :-
    numbered(Goal, Any, Rule),
    system:findall(Any, system:clause(Rule, _), Written),
    (   Written \== [],
        system:ground(Written)
    ->  Found = Written
    ;   system:findall(Any, system:possible(Rule), Found)
    ),
    system:sort(Found, Numbers),
    first_to_apply(Numbers, Goal, Number).

first_to_apply([First|Later], Goal, Number) :-
    numbered(Goal, First, Rule),
    (   call(Rule),
        Number = First
    ;   \+ Rule,
        first_to_apply(Later, Goal, Number)
    ).

numbered(Goal, Number, Rule) :-
    Goal =.. [Name|Arguments],
    Rule =.. [Name, Number|Arguments].
