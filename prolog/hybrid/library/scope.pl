% More ways to ask a scope. Without this library, Scope:Goal has only the clauses written for it.

:- module(scope, [(:)/2]).

Scope:Goal :-
    system:callable(Goal),
    (   connective(Goal)
    ->  by_parts(Goal, Scope)
    ;   unscoped(Goal)
    ).

% A list of scopes is their union.
Scopes:Goal :-
    system:subsumes_term([_|_], Scopes),
    \+ ( system:nonvar(Goal), connective(Goal) ),
    lists:member(Scope, Scopes),
    Scope:Goal.

connective((_, _)).
connective((_ ; _)).
connective(\+ _).

by_parts((First, Second), Scope) :- Scope:First, Scope:Second.
by_parts((First ; Second), Scope) :- Scope:First ; Scope:Second.
by_parts(\+ Goal, Scope) :- \+ Scope:Goal.

% What is outside every scope holds in all of them.
unscoped(Goal) :-
    system:functor(Goal, Name, Arity),
    (   system:current_predicate(Name/Arity)
    ->  call(Goal)
    ;   may_be_builtin(Name, Goal)
    ->  try_call(Goal)
    ).

% Not every builtin: `s:name(X, Y)` and `s:member(X, Y)` are likelier to be about the scope's facts.
may_be_builtin(Name, _) :-
    system:memberchk(Name, [ true, =, \=, ==, \==, @<, @>, @=<, @>=, compare, is, <, >, =<, >=, =:=,
                             =\=, between, succ, plus, numlist, =.., functor, arg, var, nonvar, atom,
                             atomic, number, integer, float, compound, callable, ground, atom_number,
                             call, once, not, forall, findall, all, all_or_none, subquery ]).
may_be_builtin(_, Goal) :-
    system:compound(Goal),
    system:arg(_, Goal, List),
    system:nonvar(List),
    system:is_list(List).
