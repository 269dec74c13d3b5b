:- module(hybrid_aggregates,
          [ as_findall/4,               % +Collect, +After, -Findall, -Uses
            aggregation/4,              % +Goal, -Template, -Each, -Aggregation
            aggregated/5                % +Aggregation, +Items, +Module, -Literal, -After
          ]).
:- autoload(library(apply), [maplist/3, maplist/4]).
:- autoload(library(lists), [append/3, member/2, nth1/3]).
:- autoload(library(pairs), [group_pairs_by_key/2]).
:- use_module(collections).
:- use_module(explanations).
:- use_module(native).
:- use_module(reductions).

/** <module> A value for each group of answers: `avg<X>`, aggregate/3,5, bagof/3 and setof/3

Each group is worked out by itself, and exists in the worlds where it has a member.
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided(aggregate(Function, Value, Group, Goal, Result), Model, At,
                          hybrid_aggregates:certain(Model, At, Aggregate, Goal), [open]) :-
    Aggregate = aggregate(Function, Value, Group, Goal, Result).

% The last argument only tells the analysis which goal is called.
:- public certain/4.
:- meta_predicate certain(+, +, +, 0).
certain(Model, At, Aggregate, _) :-
    aggregation(Aggregate, Template, Each, Aggregation),
    native_goal(Each, Model, At, Collect),
    findall(Template-[], Collect, Items),
    catch(aggregated(Aggregation, Items, Model, _, After), error(Formal, Where),
          located(Formal, Where, At, Aggregate)),
    native_goal(After, Model, At, Finish),
    call(Finish).

%!  as_findall(+Collect, +After, -Findall, -Uses) is semidet.
%   Collect and then After is the same as Findall and then Uses, which only reducers/5 can read.
as_findall(findall(Template, Goal, List), After, findall(Template, Goal, List), After).
as_findall(all_or_none(Template, Goal, List), After,
           findall(Template, solution_sequences:distinct(Variables, Goal), List), After) :-
    term_variables(Goal, Variables).
as_findall(all(Template, Goal, List), After, Findall, ('$some'(List), After)) :-
    as_findall(all_or_none(Template, Goal, List), After, Findall, _).
as_findall(setof(Template, Quantified, Set), After, findall(Template, Goal, List),
           '$sorted'(system:sort(List, Set), ('$some'(Set), After))) :-
    free_variables(Quantified, Template, Goal, []).

%!  aggregation(+Goal, -Template, -Each, -Aggregation) is semidet.
%   Goal aggregates the Template of each proof of Each.
aggregation(Goal, Group-Values, Each, Aggregation) :-
    grouping(Goal, Functions, Values, Group, Each, Results, Last),
    By = by(Functions, Group, Results, Last),
    ( Goal = setof(_, _, _) -> Aggregation = distinct(By) ; Aggregation = By ).

grouping(aggregate(Function, Value, Group, Goal, Result), Functions, Values, Group,
         solution_sequences:distinct(Variables, Goal), Results, Result = (Group, Found)) :-
    term_variables(Goal, Variables),
    (   is_list(Function)
    ->  Functions-Values-Results = Function-Value-Found
    ;   Functions-Values-Results = [Function]-[Value]-[Found]
    ).
grouping(bagof(Value, Goal, List), [system:(=)], [Value], Group, Each, [List], true) :-
    free_variables(Goal, Value, Each, Group).
grouping(setof(Value, Goal, Set), [system:sort], [Value], Group, Each, [Set], true) :-
    free_variables(Goal, Value, Each, Group).
grouping(aggregate(Spec, Goal, Result), [kind(Kind)], [Value], Group, Each, [Result], true) :-
    nonvar(Spec),
    reduction_spec(Spec, Kind, Value),
    free_variables(Goal, Spec, Each, Group).

free_variables(Quantified, Bound, Goal, Free) :-
    (   nonvar(Quantified), Quantified = Variables^Inner
    ->  free_variables(Inner, Variables-Bound, Goal, Free)
    ;   Goal = Quantified,
        term_variables(Bound, Hidden),
        term_variables(Hidden-Goal, All),
        append(Hidden, Free, All)
    ).

%!  aggregated(+Aggregation, +Items, +Module, -Literal, -After) is nondet.
%   Where Literal holds, a group has the values that are bound now or that the goal After binds.
aggregated(distinct(By), Items, Module, Literal, After) :-
    merge_proofs(Items, Answers),
    findall(Value-Literals, ( member(Value-One, Answers), add_literal(One, [], Literals) ), Merged),
    aggregated(By, Merged, Module, Literal, After).
aggregated(by(Functions, Group, Results, Last), Items, Module, Literal, After) :-
    groups(Items, Groups),
    member(Group-Members, Groups),
    (   maplist(function_kind(Module), Functions, Kinds)
    ->  reduced(Kinds, Members, Found, Literal),
        Found \== empty,
        maplist(finished, Kinds, Found, Results),
        After = Last
    ;   collected_list(Members, Rows, Literal),
        Rows = [_|_],
        applied(Functions, 1, Rows, Results, Last, After)
    ).

groups(Items, Groups) :-
    findall(Key-(Group-(Values-Literals)),
            ( member((Group-Values)-Literals, Items), group_key(Group, Key) ),
            Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    maplist(one_group, Grouped, Groups).

group_key(Group, Key) :-
    copy_term_nat(Group, Key),
    numbervars(Key, 0, _).

one_group(_-Pairs, Group-Members) :-
    maplist(group_member(Group), Pairs, Members).

group_member(Group, Group-Member, Member).

function_kind(Module, Function, Kind) :-
    (   subsumes_term(kind(_), Function)
    ->  Function = kind(Kind)
    ;   atom(Function),
        Goal =.. [Function, _, _],
        list_function(Goal, Module, Kind)
    ).

applied([], _, _, [], Last, Last).
applied([Function|Functions], Index, Rows, [Result|Results], Last, (Call, After)) :-
    maplist(nth1(Index), Rows, Column),
    Call = call(Function, Column, Result),
    Next is Index+1,
    applied(Functions, Next, Rows, Results, Last, After).
