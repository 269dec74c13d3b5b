:- module(hybrid_routes,
          [ route/4,                    % +Goal, +Module, ?At, -Route
            is_interpreted/2,           % @Goal, +Module
            certain_traits/3,           % +Goal, +Module, -Traits
            promote/3,                  % +Goal, +Module, +Why
            answers_once/2,             % +Goal, +Home
            predicate_route/6,          % +Kind, +Goal, +Module, +Home, ?At, -Route
            interpreted_route/3,        % +Goal, +Home, -Route
            program_changed/1,          % +What
            forget_routes/1             % +Why
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../program/clauses').
:- use_module('../program/store').
:- use_module(analysis).
:- use_module(native).
:- use_module(plans).
:- use_module(run).

/** <module> How the interpreter runs each goal

Only what may depend on a choice is interpreted. The way is worked out once for each predicate.
*/

:- thread_local
    known_route/4,                      % Head, Module, At, Route
    promoted/3.                         % Head, Home, Why

%!  route(+Goal, +Module, ?At, -Route) is det.
%   Goal stands in the clause of Module at At, and is not a control construct. Route is:
%
%     - native(Call): just call it;
%     - watched(Call, Traits, Home): call it, but it may signal for the interpreter;
%     - interpreted(Home, Clauses): resolve it; see interpreted_route/3;
%     - `varies`: it takes goals, so the way depends on its arguments.
route(Goal, Module, At, Route) :-
    known_route(Goal, Module, At, Route),
    !.
route(Goal, _, At, _) :-
    \+ callable(Goal),
    throw(error(hybrid(not_a_goal(Goal)), hybrid_at(At, clause))).
route(Goal, Module, At, Route) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    (   Head = _:_
    ->  General = varies
    ;   meaning(Head, Module, Meaning),
        general_route(Meaning, Head, Module, Place, General)
    ),
    assertz(known_route(Head, Module, Place, General)),
    Head-Place-General = Goal-At-Route.

general_route(defined(Home, Kind), Head, Module, At, Route) :-
    (   Kind \== model,
        meta_spec(Home:Head, _)
    ->  Route = varies
    ;   predicate_route(Kind, Head, Module, Home, At, Route)
    ),
    !.
general_route(builtin(_, Call, _), Head, Module, At, native(Native)) :-
    \+ meta_spec(Call, _),
    !,
    (   Call = hybrid_arithmetic:_
    ->  Native = hybrid_native:arithmetic(Head, At)
    ;   is_model(Module)
    ->  native_goal(Head, Module, At, Native)
    ;   Native = Call
    ).
general_route(undefined, Head, Module, At, Route) :-
    !,
    native_goal(Head, Module, At, Call),
    (   is_model(Module)
    ->  Route = watched(Call, [open], Module)
    ;   Route = native(Call)
    ).
general_route(_, _, _, _, varies).

%!  predicate_route(+Kind, +Goal, +Module, +Home, ?At, -Route) is det.
%   The route of a Goal that means defined(Home, Kind), whatever its arguments.
predicate_route(Kind, Head, Module, Home, At, Route) :-
    (   ( Kind == opaque ; Kind == library, Home \== Module )
    ->  Traits = []
    ;   predicate_traits(Home, Head, Traits, _)
    ),
    (   ( memberchk(uncertain, Traits) ; promoted(Head, Home, _) )
    ->  interpreted_route(Head, Home, Route)
    ;   native_goal(Head, Module, At, Call),
        (   ( memberchk(open, Traits) ; memberchk(recursive, Traits) )
        ->  Route = watched(Call, Traits, Home)
        ;   Route = native(Call)
        )
    ).

%!  interpreted_route(+Goal, +Home, -Route) is det.
%   Route is interpreted(Home, clauses(Call, At, Body, Shape)), where Call gives the At and the
%   Body of each clause for Goal. Shape is `facts` if there are only those, `plain`, or a list out
%   of `planned` (some body needs plan/4) and `inhibited`.
interpreted_route(Goal, Home, interpreted(Home, clauses(Call, At, Body, Shape))) :-
    clause_source(Home, Goal, At, Body, Call),
    findall(Feature, feature(Goal, Home, Feature), Features),
    (   Features \== []
    ->  Shape = Features
    ;   is_model(Home), \+ stored_has(Home, Goal, rules)
    ->  Shape = facts
    ;   Shape = plain
    ).

feature(Goal, Home, inhibited) :-
    is_inhibited(Home, Goal).
feature(Goal, Home, planned) :-
    rule_body(Home, Goal, Body),
    needs_plan(Body),
    !.

%!  is_interpreted(@Goal, +Module) is semidet.
%   An earlier call has found that Goal's predicate is.
is_interpreted(Goal, Module) :-
    nonvar(Goal),
    \+ \+ known_route(Goal, Module, _, interpreted(_, _)).

%!  certain_traits(+Goal, +Module, -Traits) is semidet.
%   As far as can be told before it runs, the body Goal needs no interpreter.
certain_traits(Goal, Module, Traits) :-
    findall(Trait, ( leaf(Goal, Module, Leaf-Meaning, In), leaf_trait(Meaning, Leaf, In, Trait) ),
            Traits),
    \+ memberchk(uncertain, Traits).

leaf_trait(open, _, _, open).
leaf_trait(choice, _, _, uncertain).
leaf_trait(builtin(_, _, Traits), _, _, Trait) :-
    member(Trait, Traits).
leaf_trait(defined(Home, Kind), Goal, Module, Trait) :-
    ( Kind == model ; Kind == host ; Kind == library, Home == Module ),
    (   promoted(Goal, Home, Why),
        Why \== repeats
    ->  Trait = uncertain
    ;   predicate_traits(Home, Goal, Traits, _),
        member(Trait, Traits)
    ).

%!  promote(+Goal, +Home, +Why) is det.
%   For the rest of this grounding, Goal's predicate is interpreted. Why is `uncertain`, `loops`
%   or `repeats`, or `calls_looping` for one that only calls a predicate that loops.
promote(Goal, Home, Why) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    (   promoted(Head, Home, Why)
    ->  true
    ;   assertz(promoted(Head, Home, Why)),
        retractall(known_route(Head, _, _, _))
    ).

%!  answers_once(+Goal, +Home) is semidet.
%   Goal's predicate loops or is declared tabled, so even findall/3 gets each answer only once.
answers_once(Goal, Home) :-
    (   promoted(Goal, Home, loops)
    ->  true
    ;   is_model(Home)
    ->  \+ \+ setting(Home, tabled(Goal))
    ;   predicate_property(Home:Goal, tabled)
    ).

%!  program_changed(+What) is det.
%   Later calls must see a change. What is `facts` if only plain facts of a predicate that has
%   nothing else came or went, and otherwise `rules`.
program_changed(What) :-
    next_in_run(epoch, 1, _),
    (   What == facts
    ->  true
    ;   forget(changed)
    ).

%!  forget_routes(+Why) is det.
%   A grounding is over. Why is `done`, or `changed` if another one goes on around it.
forget_routes(Why) :-
    retractall(promoted(_, _, _)),
    forget(Why).

forget(Why) :-
    retractall(known_route(_, _, _, _)),
    forget_analysis,
    forget_native(Why).
