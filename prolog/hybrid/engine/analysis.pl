:- module(hybrid_analysis,
          [ meaning/3,                  % +Goal, +Module, -Meaning
            leaf/4,                     % +Body, +Module, -Leaf, -LeafModule
            meta_spec/2,                % +Call, -Spec
            predicate_traits/4,         % +Home, +Head, -Traits, -Component
            forget_analysis/0
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../builtins/catalogue').
:- use_module('../builtins/forms').
:- use_module('../program/clauses').
:- use_module('../program/store').

/** <module> What a predicate may do, judged from its clauses

A predicate has the traits of all that it calls:

  - `uncertain`: it may reach a choice, so it is interpreted;
  - `open`: it calls a goal that is known only at run time;
  - `recursive`: it may loop, or prove the same goal again and again;
  - `prints` and `state`: it has such side effects.

Results last for one grounding, so that a changed program is never judged by its old clauses.
*/

:- thread_local
    analysed/4,                         % Head, Home, Traits, Component
    meant/3.                            % Head, Module, Meaning

%!  forget_analysis is det.
forget_analysis :-
    retractall(analysed(_, _, _, _)),
    retractall(meant(_, _, _)).

%!  meaning(+Goal, +Module, -Meaning) is det.
%   Goal is not a control construct. Meaning is one of:
%
%     - `open`: it is not yet bound enough to tell;
%     - in(Other, Inner): it is the goal Inner of the module Other;
%     - defined(Home, Kind): see definition/4;
%     - builtin(At, Call, Traits): see builtin/5;
%     - `choice` or `undefined`.
meaning(Goal, _, Meaning) :-
    var(Goal),
    !,
    Meaning = open.
meaning(Qualifier:Goal, Module, Meaning) :-
    qualified_meaning(Qualifier, Goal, Module, Found),
    !,
    Meaning = Found.
meaning(Goal, Module, Meaning) :-
    (   meant(Goal, Module, General)
    ->  true
    ;   ( callable(Goal) -> true ; must_be(callable, Goal) ),
        functor(Goal, Name, Arity),
        functor(Head, Name, Arity),
        general_meaning(Head, Module, General),
        assertz(meant(Head, Module, General)),
        Head = Goal
    ),
    (   General = unless_shorthand(Otherwise)
    ->  (   shorthand(Goal, Module, Expansion)
        ->  Meaning = in(Module, Expansion)
        ;   Meaning = Otherwise
        )
    ;   Meaning = General
    ).

qualified_meaning(Qualifier, Goal, Module, Meaning) :-
    (   \+ is_model(Module)
    ->  host_qualified(Qualifier, Goal, Meaning)
    ;   swi_qualifier(Qualifier),
        callable(Goal),
        builtin(Goal, Module, At, Call, Traits)
    ->  Meaning = builtin(At, Call, Traits)
    ;   \+ stored(Module, _:_, _, _, _),
        atom(Qualifier),
        (   setting(Module, trusted)
        ->  Meaning = in(Qualifier, Goal)
        ;   ( Qualifier == user ; swi_qualifier(Qualifier) )
        ->  Meaning = in(Module, Goal)
        )
    ).

host_qualified(Qualifier, Goal, open) :-
    ( var(Qualifier) ; var(Goal) ),
    !.
host_qualified(hybrid_native, Closure, Meaning) :-      % a model's closure, in a library's hands
    Closure =.. [call_model, Model, _, Inner|Arguments],
    !,
    Call =.. [call, Inner|Arguments],
    Meaning = in(Model, Call).
host_qualified(Qualifier, Goal, in(Qualifier, Goal)).

general_meaning('$chance'(_, _), _, choice) :- !.
general_meaning('$choose'(_, _, _), _, choice) :- !.
general_meaning('$logistic'(_, _, _), _, choice) :- !.
general_meaning('$cpd'(Check), _, builtin(_, hybrid_cpd_parts:check(Check), [])) :- !.
general_meaning('$lambda'(Lambda, Arguments, Goal), _,
                builtin(_, hybrid_forms:lambda_goal(Lambda, Arguments, Goal), [])) :- !.
general_meaning(Head, Module, Meaning) :-
    (   definition(Module, Head, Home, Kind)
    ->  (   ( Kind == model ; Kind == host )
        ->  Meaning = defined(Home, Kind)
        ;   calls_its_argument(Head)
        ->  Meaning = unless_shorthand(open)
        ;   Meaning = unless_shorthand(defined(Home, Kind))
        )
    ;   calls_its_argument(Head)
    ->  Meaning = unless_shorthand(open)
    ;   \+ \+ shorthand(Head, Module, _)
    ->  Meaning = unless_shorthand(undefined)
    ;   is_model(Module),
        builtin(Head, Module, At, Call, Traits)
    ->  Meaning = builtin(At, Call, Traits)
    ;   Meaning = undefined
    ).

calls_its_argument(Head) :-
    functor(Head, Name, Arity),
    ( Name == call, Arity > 0 ; Name/Arity == phrase/3 ; Name/Arity == apply/2 ),
    !.

%!  leaf(+Body, +Module, -Leaf, -LeafModule) is nondet.
%   Leaf is Goal-Meaning for a goal that Body may call, also through a meta-predicate.
leaf(Body, Module, Leaf, LeafModule) :-
    (   nonvar(Body),
        control(Body, Parts, _, _)
    ->  member(Part, Parts),
        leaf(Part, Module, Leaf, LeafModule)
    ;   ( var(Body) ; callable(Body) )
    ->  meaning(Body, Module, Meaning),
        (   Meaning = in(Other, Inner)
        ->  leaf(Inner, Other, Leaf, LeafModule)
        ;   Leaf = Body-Meaning,
            LeafModule = Module
        ;   passed_goal(Meaning, Body, Passed),
            leaf(Passed, Module, Leaf, LeafModule)
        )
    ).

passed_goal(builtin(_, Call, _), _, Passed) :-
    goal_argument(Call, Passed).
passed_goal(defined(Home, Kind), Goal, Passed) :-
    Kind \== model,
    goal_argument(Home:Goal, Passed).

goal_argument(Module:Goal, Passed) :-
    meta_spec(Module:Goal, Spec),
    arg(Index, Spec, Mode),
    arg(Index, Goal, Argument),
    (   integer(Mode)
    ->  length(Extra, Mode),
        Passed =.. [call, Argument|Extra]
    ;   Mode == (^)
    ->  Passed = Argument
    ;   Mode == (//)
    ->  Passed = phrase(Argument, _, _)
    ).

%!  meta_spec(+Call, -Spec) is semidet.
%   Call is qualified, and its predicate has the meta_predicate declaration Spec.
meta_spec(Call, Spec) :-
    predicate_property(Call, meta_predicate(Spec)).

%!  predicate_traits(+Home, +Head, -Traits, -Component) is det.
%   Component is a number that mutually recursive predicates share, or `none`.
predicate_traits(Home, Head, Traits, Component) :-
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    (   analysed(General, Home, Traits, Component)
    ->  true
    ;   is_model(Home), is_plainly_uncertain(Home, General)
    ->  Traits-Component = [uncertain]-none
    ;   setup_call_cleanup(trie_new(Open),
                           visit(Home:General, Open, _, _, [], _),
                           trie_destroy(Open)),
        once(analysed(General, Home, Traits, Component))
    ).

% Tarjan's algorithm. Open numbers the predicates that are met; Low is the least number that
% this one reaches among those whose component is not yet closed, or `inf`.
visit(Predicate, Open, Low, Traits, Stack0, Stack) :-
    flag(hybrid_components, Number, Number+1),
    trie_insert(Open, Predicate, Number),
    own_traits(Predicate, Own, Callees),
    visit_all(Callees, Open, inf, Reached, Own, Found, [Predicate|Stack0], Stack1),
    (   Reached @< Number
    ->  Low = Reached, Traits = Found, Stack = Stack1
    ;   Low = inf,
        (   Reached == Number,
            Predicate = Home:_,
            is_model(Home)
        ->  sort([recursive|Found], Traits), Component = Number
        ;   Traits = Found, Component = none
        ),
        close_component(Stack1, Predicate, Traits, Component, Stack)
    ).

visit_all([], _, Low, Low, Traits, Traits, Stack, Stack).
visit_all([Home:Head|Callees], Open, Low0, Low, Traits0, Traits, Stack0, Stack) :-
    (   analysed(Head, Home, More, _)
    ->  Reached = inf, Stack1 = Stack0
    ;   trie_lookup(Open, Home:Head, Reached)
    ->  More = [], Stack1 = Stack0
    ;   visit(Home:Head, Open, Reached, More, Stack0, Stack1)
    ),
    ( Reached @< Low0 -> Low1 = Reached ; Low1 = Low0 ),
    append(More, Traits0, Both),
    sort(Both, Traits1),
    visit_all(Callees, Open, Low1, Low, Traits1, Traits, Stack1, Stack).

close_component([Home:Head|Stack0], Root, Traits, Component, Stack) :-
    assertz(analysed(Head, Home, Traits, Component)),
    (   Home:Head == Root
    ->  Stack = Stack0
    ;   close_component(Stack0, Root, Traits, Component, Stack)
    ).

own_traits(Home:Head, [uncertain], []) :-
    is_plainly_uncertain(Home, Head),
    !.
own_traits(Home:Head, Traits, Callees) :-
    catch(findall(Finding, own_finding(Home, Head, Finding), Findings),
          hybrid_analysis(uncertain),
          Findings = [trait(uncertain)]),
    sort(Findings, Distinct),
    split_findings(Distinct, Traits, Callees).

is_plainly_uncertain(Home, Head) :-
    (   is_probabilistic(Home, Head)
    ;   is_inhibited(Home, Head)
    ;   is_model(Home), setting(Home, tabled(Head))
    ),
    !.

% The other traits of an uncertain predicate do not matter, so the search ends early.
own_finding(Home, Head, Finding) :-
    rule_body(Home, Head, Body),
    leaf(Body, Home, Goal-Meaning, _),
    (   Meaning = defined(Model, model), is_probabilistic(Model, Goal)
    ->  throw(hybrid_analysis(uncertain))
    ;   finding(Meaning, Goal, Home, Finding)
    ).

split_findings([], [], []).
split_findings([trait(Trait)|Findings], [Trait|Traits], Callees) :-
    !,
    split_findings(Findings, Traits, Callees).
split_findings([calls(Module:Name/Arity)|Findings], Traits, [Module:General|Callees]) :-
    functor(General, Name, Arity),
    split_findings(Findings, Traits, Callees).

finding(open, _, _, trait(open)).
finding(choice, _, _, trait(uncertain)).
finding(builtin(_, _, Traits), _, _, trait(Trait)) :-
    member(Trait, Traits),
    Trait \== safe.
finding(defined(Module, Kind), Goal, Home, calls(Module:Name/Arity)) :-
    ( Kind == model ; Kind == host ; Kind == library, Module == Home ),
    functor(Goal, Name, Arity).
