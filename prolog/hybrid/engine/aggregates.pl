:- module(hybrid_aggregates,
          [ as_findall/4,               % +Collect, +After, -Findall, -Uses
            by_findall/2,               % +Goal, -Equivalent
            aggregation/4,              % +Goal, -Template, -Each, -Aggregation
            aggregated/5                % +Aggregation, +Items, +Module, -Literal, -After
          ]).
:- autoload(library(apply), [maplist/3, maplist/4]).
:- autoload(library(lists), [append/3, member/2, nth1/3]).
:- autoload(library(pairs), [group_pairs_by_key/2]).
:- use_module(collections).
:- use_module(explanations).
:- use_module(native).
:- use_module(reducers).
:- use_module(reductions).

/** <module> A value for each group of answers: `avg<X>`, aggregate/3,5, bagof/3 and setof/3

Each group is worked out by itself, and exists in the worlds where it has a member. The collecting
builtins that need no groups are put in terms of findall/3.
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

%!  by_findall(+Goal, -Equivalent) is semidet.
%   Equivalent says with findall/3 what the collecting builtin Goal means in each world.
by_findall(findall(Template, Goal, List, Tail),
           (findall(Template, Goal, Front), lists:append(Front, Tail, List))).
by_findall(aggregate_all(Spec, Goal, Result), Equivalent) :-
    nonvar(Spec),
    (   aggregate_by(Spec, Value, List, Result, Use)
    ->  Equivalent = '$reduce'(findall(Value, Goal, List), Use)
    ;   over_members(Goal, Spec, Collect, Member),
        Equivalent = (Collect, aggregate_all(Spec, Member, Result))
    ).
by_findall(aggregate(Spec, Quantified, Result), (Collect, aggregate(Spec, Bound^Member, Result))) :-
    unquantified(Quantified, Bound, Goal),
    over_members(Goal, Spec, Collect, Member).

aggregate_by(count, 1, List, Count, system:length(List, Count)).
aggregate_by(sum(Value), Value, List, Sum, lists:sum_list(List, Sum)).
aggregate_by(max(Value), Value, List, Max, (lists:max_list(List, Found), Max is Found)).
aggregate_by(min(Value), Value, List, Min, (lists:min_list(List, Found), Min is Found)).

over_members(Goal, Template, findall(Variables, Goal, List), lists:member(Variables, List)) :-
    term_variables(Template-Goal, Variables).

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

% How library(aggregate) of SWI-Prolog asks for a kind of reduction, and of which value.
reduction_spec(count, count(inf), 1).
reduction_spec(sum(Value), sum, Value).
reduction_spec(max(Value), max, Value).
reduction_spec(min(Value), min, Value).

free_variables(Quantified, Template, Goal, Free) :-
    unquantified(Quantified, Bound, Goal),
    term_variables(Template-Bound, Hidden),
    term_variables(Hidden-Goal, All),
    append(Hidden, Free, All).

unquantified(Quantified, Bound, Goal) :-
    (   nonvar(Quantified), Quantified = Variables^Inner
    ->  Bound = [Variables|More],
        unquantified(Inner, More, Goal)
    ;   Bound = [],
        Goal = Quantified
    ).

%!  aggregated(+Aggregation, +Items, +Module, -Literal, -After) is nondet.
%   Where Literal holds, a group has the values that are bound now or that the goal After binds.
aggregated(distinct(By), Items, Module, Literal, After) :-
    merge_proofs(Items, Answers),
    as_items(Answers, Merged),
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
            ( member((Group-Values)-Literals, Items), variant_key(Group, Key) ),
            Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    maplist(one_group, Grouped, Groups).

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
