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
    ->  true
    ;   system:memberchk(Name, [true, =, \=, ==, \==, is, <, >, =<, >=, =:=, =\=])
    ),
    call(Goal).
