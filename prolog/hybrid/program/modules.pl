:- module(hybrid_modules,
          [ defer_clause/4,             % +Model, +Source, +Clause, +At
            note_imports/3,             % +Model, +Source, +Imports
            finish_loading/1,           % +Model
            indicated/2                 % +Indicators, -Head
          ]).
:- autoload(library(apply), [exclude/3, maplist/2, maplist/3, maplist/4]).
:- autoload(library(lists), [append/3, member/2]).
:- use_module('../builtins/catalogue').
:- use_module('../builtins/forms').
:- use_module(rewrite).
:- use_module(store).

/** <module> Files that declare a module

A model has one name space. So the clauses of a module are added after all others, and a predicate
is renamed to 'Module:Name' if the module keeps it private or the model has its own. The module's
code then still calls its own version. Our libraries are such modules.
*/

%!  defer_clause(+Model, +Source, +Clause, +At) is det.
%   Clause belongs to the module that Source declares.
defer_clause(Model, Source, Clause, At) :-
    core_clauses(Clause, At, Cores),
    forall(member(Core, Cores), assertz(Model:deferred(Source, Core, At))).

%!  note_imports(+Model, +Source, +Imports) is det.
%   Imports is `all`, or the second argument of use_module/2.
note_imports(Model, Source, Imports) :-
    (   Imports == all
    ->  Listed = []
    ;   ( Imports = except(Listed) -> true ; Listed = Imports ),
        must_be(list, Listed)
    ),
    add_setting(Model, imports(Source, Imports)),
    forall(member(Indicator as Alias, Listed), add_alias(Model, Source, Indicator, Alias)).

add_alias(Model, Source, Indicator, Alias) :-
    must_be(atom, Alias),
    indicated(Indicator, Head),
    Head =.. [_|Arguments],
    Renamed =.. [Alias|Arguments],
    (   Source = library(_), \+ ( setting(Model, module(Source, _, Exports)), lists_it(Exports, Head) )
    ->  Goal = system:Head
    ;   Goal = Head
    ),
    add_setting(Model, shared(Renamed)),
    defer_clause(Model, Source, (Renamed :- Goal), 0).

%!  finish_loading(+Model) is det.
%   Add the clauses of all modules. This comes last, when the model's own predicates are known.
%   A library's predicate that the model has defined since the last time gives way.
finish_loading(Model) :-
    Model:deferred(Source, _, _),
    !,
    findall(Core-At, retract(Model:deferred(Source, Core, At)), Cores),
    findall(Name/Arity, ( member(clause(Head, _)-_, Cores), functor(Head, Name, Arity) ), All),
    sort(All, Defined),
    findall(Head-Renamed, ( member(One, Defined), hidden(Model, Source, One, Head, Renamed) ), Map),
    forall(member(Core-At, Cores),
           ( renamed_core(Core, Map, New), add_core(New, last, Model, At) )),
    forall(( Source = library(_), member(One, Defined), \+ renames(Map, One), One \== (:)/2 ),
           ( clause_references(Model, One, Own), add_setting(Model, from_library(One, Own)) )),
    finish_loading(Model).
finish_loading(Model) :-
    forall(( setting(Model, from_library(One, Own)), \+ clause_references(Model, One, Own) ),
           ( retract(Model:setting(from_library(One, _))),
             forall(member(Clause, Own), ignore(erase(Clause))) )).

clause_references(Model, Name/Arity, References) :-
    functor(Head, Name, Arity),
    stored(Model, Head, _, _, Stored),
    findall(Reference, clause(Stored, _, Reference), References).

renames(Map, Name/Arity) :-
    functor(Head, Name, Arity),
    memberchk(Head-_, Map).

hidden(Model, Source, Name/Arity, Head, Renamed) :-
    functor(Head, Name, Arity),
    ( atom_concat(\+, Positive, Name) -> Prefix = (\+) ; Positive = Name, Prefix = '' ),
    functor(Predicate, Positive, Arity),
    \+ shared(Model, Predicate),
    \+ ( imported(Model, Source, Predicate), \+ stored(Model, Predicate, _, _, _) ),
    setting(Model, module(Source, Module, _)),
    atomic_list_concat([Prefix, Module, :, Positive], New),
    Head =.. [_|Arguments],
    Renamed =.. [New|Arguments].

% All files add to these together.
shared(_, Head) :- memberchk(Head, [query(_), evidence(_), evidence(_, _), utility(_, _), _:_]).
shared(Model, Head) :- setting(Model, shared(Head)).

imported(Model, Source, Head) :-
    setting(Model, module(Source, _, Exports)),
    lists_it(Exports, Head),
    setting(Model, imports(Source, Imports)),
    (   ( Imports == all ; Source = library(_) )
    ->  true
    ;   Imports = except(Listed)
    ->  \+ lists_it(Listed, Head),
        \+ ( member(Indicator as _, Listed), indicated(Indicator, Head) )
    ;   lists_it(Imports, Head)
    ).

lists_it(Indicators, Head) :-
    member(Indicator, Indicators),
    ( Indicator = _/_ ; Indicator = _//_ ),
    indicated(Indicator, Head).

%!  indicated(+Indicators, -Head) is nondet.
%   Head is the most general goal of one of Indicators, which are joined by commas or listed.
indicated(Indicators, Head) :-
    must_be(nonvar, Indicators),
    (   ( Indicators = (First, Rest) ; Indicators = [First|Rest] )
    ->  ( indicated(First, Head) ; Rest \== [], indicated(Rest, Head) )
    ;   Indicators = Name/Arity
    ->  functor(Head, Name, Arity)
    ;   Indicators = Name//Arity
    ->  Full is Arity+2,
        functor(Head, Name, Full)
    ;   type_error(predicate_indicator, Indicators)
    ).

renamed_core(clause(Head, Body), Map, clause(NewHead, NewBody)) :-
    renamed_goal(Map, Head, NewHead),
    renamed_goal(Map, Body, NewBody).
renamed_core(choice(Id, Instance, Required, Labels, Heads), Map,
             choice(Id, Instance, Required, Labels, NewHeads)) :-
    maplist(renamed_goal(Map), Heads, NewHeads).

renamed_goal(Map, Goal, New) :-
    renamed(Map, 0, Goal, New).

% Mode is the number of arguments that Closure lacks, or something else if it is just data.
renamed(Map, _, Goal, '$logistic'(Instance, NewTerms, Label)) :-
    subsumes_term('$logistic'(_, _, _), Goal),
    !,
    Goal = '$logistic'(Instance, Terms, Label),
    maplist(renamed_parent(Map), Terms, NewTerms).
renamed(Map, Mode, Qualified, Library:New) :-
    subsumes_term(_:_, Qualified),
    Qualified = Library:Closure,
    swi_qualifier(Library),
    callable(Closure),
    !,
    functor(Closure, Name, _),
    exclude(has_name(Name), Map, Others),
    renamed(Others, Mode, Closure, New).
renamed(Map, Mode, Closure, New) :-
    (   callable(Closure),
        missing_arguments(Mode, Count)
    ->  length(Extra, Count),
        Closure =.. [Name|Arguments],
        append(Arguments, Extra, All),
        Goal =.. [Name|All],
        (   findall(Other, member(Goal-Other, Map), [Found])
        ->  functor(Found, NewName, _),
            New =.. [NewName|Arguments]
        ;   argument_modes(Goal, Modes)
        ->  once(( append(Own, Later, Modes), length(Later, Count) )),
            maplist(renamed(Map), Own, Arguments, NewArguments),
            New =.. [Name|NewArguments]
        ;   New = Closure
        )
    ;   New = Closure
    ).

renamed_parent(Map, term(Weight, Factor, Parent), term(Weight, Factor, New)) :-
    renamed_goal(Map, Parent, New).

has_name(Name, Head-_) :-
    functor(Head, Name, _).

missing_arguments(Count, Count) :- integer(Count).
missing_arguments(^, 0).
missing_arguments(//, 2).

argument_modes(Goal, Modes) :-
    functor(Goal, Name, Arity),
    length(Modes, Arity),
    (   control(Goal, _, _, _)
    ->  maplist(=(0), Modes)
    ;   memberchk(Name, [call, call_nc, try_call])
    ->  Modes = [Extra|_],
        Extra is Arity-1
    ;   goal_taker(Name, Modes)
    ->  true
    ;   Name \== (:),
        \+ sub_atom(Name, 0, _, _, $),
        predicate_property(hybrid_trusted:Goal, meta_predicate(Spec)),
        Spec =.. [_|Modes]
    ),
    term_variables(Modes, Data),
    maplist(=(?), Data).

goal_taker(all, [_, 0, _]).
goal_taker(all_or_none, [_, 0, _]).
goal_taker(aggregate, [2, _, _, 0, _]).
goal_taker(possible, [0]).
goal_taker(subquery, [0|_]).
goal_taker(query, [0]).
goal_taker(evidence, [0|_]).
goal_taker(utility, [0, _]).
goal_taker(clause, [0|_]).
goal_taker(^, [_, 0]).
goal_taker(>>, [_, 0|_]).
