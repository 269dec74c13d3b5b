:- module(hybrid_decisions, [declare_decisions/1, warn_of_uncertain_utilities/1]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../messages', [warn/1]).
:- use_module('../program/clauses').
:- use_module('../program/rewrite').
:- use_module('../program/store').
:- use_module(explanations).
:- use_module(interpreter).
:- use_module(routes).

/** <module> The declarations of a decision problem

`decision(d(X)) :- Body` stands for `?::d(X) :- Body`, but only when decisions are asked for and
no clause defines that head. So any other model is free to use the name.
*/

%!  declare_decisions(+Module) is det.
%   Add the clauses that decision/1 stands for. Call this within a snapshot.
declare_decisions(Module) :-
    (   definition(Module, decision(_), Home, _)
    ->  findall(At-Head-Body, undefined_decision(Home, At, Head, Body), Found),
        forall(nth1(Number, Found, At-Head-Body), add_decision(Home, At, Number, Head, Body)),
        forget_routes(changed)
    ;   true
    ).

undefined_decision(Home, At, Head, Body) :-
    clause_source(Home, decision(Head), At, Condition, Clauses),
    findall(At-Head-Condition, Clauses, Found),
    member(At-Head-Condition, Found),
    (   var(Head)                       % the body says which atoms are meant
    ->  answers(Condition, Home, At, Answers),
        member(Condition-_, Answers),
        Body = true
    ;   Body = Condition
    ),
    callable(Head),
    \+ has_clause(Home, Head).

has_clause(Module, Head) :-
    definition(Module, Head, Home, Kind),
    (   memberchk(Kind, [model, host])
    ->  clause_source(Home, Head, _, _, Clauses),
        once(Clauses)
    ;   true
    ).

add_decision(Module, At, Number, Head, Body) :-
    Clause = ('::'(?, Head) :- Body),
    (   is_model(Module)
    ->  core_clauses(Clause, At-Number, Cores),
        add_cores(Cores, Module, At)
    ;   assertz(Module:Clause)
    ).

%!  warn_of_uncertain_utilities(+Module) is det.
%   A utility counts in every world, whatever its body says, and that is seldom what was meant.
warn_of_uncertain_utilities(Module) :-
    findall(At, uncertain_utility(Module, At), Found),
    (   Found = [First|_]
    ->  warn(error(hybrid(uncertain_utility), hybrid_at(First, clause)))
    ;   true
    ).

uncertain_utility(Module, At) :-
    definition(Module, utility(_, _), Home, _),
    clause_source(Home, utility(_, _), At, Body, Clauses),
    call(Clauses),
    Body \== true,
    (   Body = '$chance'(_, _)
    ->  true
    ;   answers(Body, Home, At, Answers),
        \+ forall(member(_-Literal, Answers), add_literal(Literal, [], []))
    ).

:- multifile hybrid_messages:fault/4.
hybrid_messages:fault(uncertain_utility, 'ModelError',
    "this utility has an uncertain condition, but it counts in every world",
    "a body only selects instances; put the condition in the goal, as in `utility((a, b), 5).`").
