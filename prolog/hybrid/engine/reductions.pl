:- module(hybrid_reductions,
          [ reducers/5,                 % +After, +List, +Module, -Reducers, -Rewritten
            reduced_values/3,           % +Reducers, +Items, -Literal
            reduced/4,                  % +Kinds, +Items, -State, -Literal
            finished/3,                 % +Kind, +Accumulated, -Value
            list_function/3,            % +Goal, +Module, -Kind
            reduction_spec/3            % ?Spec, ?Kind, ?Value
          ]).
:- autoload(library(apply), [exclude/3, foldl/5, maplist/3, maplist/4, maplist/5]).
:- autoload(library(lists), [max_list/2, member/2, reverse/2]).
:- autoload(library(occurs), [free_of_var/2]).
:- use_module('../builtins/arithmetic').
:- use_module('../program/store').
:- use_module(analysis).
:- use_module(collections).
:- use_module(explanations).
:- use_module(plans).

/** <module> Counts, sums and extremes of uncertain answers, without their lists

The state of a pass over the items is `empty`, or else what each kind of reduction has accumulated.
The kinds are `min`, `max`, `any`, has(Term), count(Cap), which stops at Cap, `sum`, which adds as
is/2 does, and `total` and `avg`, which round only once: 0.1 + 0.2 and 0.3 are then one state.
*/

%!  reducers(+After, +List, +Module, -Reducers, -Rewritten) is semidet.
%   The body After uses List only in ways that need no list. Reducers are Kind-Result pairs for
%   reduced_values/3, within distinct/1 if the list is sorted first. Rewritten is After in terms
%   of the results.
reducers(After, _, Module, distinct(Reducers), Rewritten) :-
    subsumes_term('$sorted'(_, _), After),
    !,
    After = '$sorted'(Sort, Uses),
    \+ redefined(Sort, Module),
    plain_goal(Sort, sort(_, Set)),
    reducers(Uses, Set, Module, Reducers, Rewritten).
reducers(After, List, Module, Reducers, Rewritten) :-
    body_reducers(uses(List, Module, After), After, Rewritten, Reducers, []).

body_reducers(Uses, Body, Rewritten) -->
    { conjuncts(Body, Goals) },
    foldl(reducer(Uses), Goals, NewGoals),
    { conjunction(NewGoals, Rewritten) }.

reducer(uses(List, _, _), Goal, Goal) -->
    { free_of_var(List, Goal) },
    !.
reducer(Uses, Goal, '$reduce'(Collect, Rewritten)) -->
    { subsumes_term('$reduce'(_, _), Goal), Goal = '$reduce'(Collect, After) },
    !,
    { arg(1, Uses, List), free_of_var(List, Collect) },
    body_reducers(Uses, After, Rewritten).
reducer(uses(List, Module, After), Goal, Rewritten) -->
    { use(Goal, Module, Used, Other, Found, Result, Rewritten),
      Used == List,
      free_of_var(List, Other),
      ( Found = count(_), count_cap(Other, Goal, After, Cap) -> Kind = count(Cap) ; Kind = Found ) },
    !,
    [Kind-Result].

% Result is [Value], or [] where the reduction has none.
use(Goal, Module, List, Value, Kind, Result, Result = [Value]) :-
    list_function(Goal, Module, Kind),
    plain_goal(Goal, Plain),
    Plain =.. [_, List, Value].
use(Goal, Module, List, Other, Kind, Result, Rewritten) :-
    callable(Goal),
    (   Goal = (\+ Inner)
    ->  use(Inner, Module, List, Other, Kind, Result, Positive),
        Kind \== items,
        Rewritten = (\+ Positive)
    ;   plain_goal(Goal, Plain),
        test(Plain, List, Other, Kind, Result, Rewritten),
        \+ redefined(Goal, Module)
    ).

test(member(X, List), List, X, items, Items, '$item'(Items, X)).
test(member(X, List), List, X, has(X), Has, Has = [true]) :- ground(X).
test(memberchk(X, List), List, X, has(X), Has, Has = [true]) :- ground(X).
test(List = Empty, List, [], any, Any, Any = [false]) :- Empty == [].
test(List == Empty, List, [], any, Any, Any = [false]) :- Empty == [].
test(List \= Empty, List, [], any, Any, Any = [true]) :- Empty == [].
test(List \== Empty, List, [], any, Any, Any = [true]) :- Empty == [].
test('$some'(List), List, [], any, Any, Any = [true]).

%!  list_function(+Goal, +Module, -Kind) is semidet.
%   Goal is a builtin that reduces the list in its first argument to its second.
list_function(Goal, Module, Kind) :-
    plain_goal(Goal, Plain),
    compound(Plain),
    compound_name_arity(Plain, Name, 2),
    function_name(Name, Kind),
    \+ redefined(Goal, Module).

function_name(length, count(inf)).
function_name(proper_length, count(inf)).
function_name(count, count(inf)).
function_name(sum_list, sum).
function_name(sumlist, sum).
function_name(sum, total).
function_name(avg, avg).
function_name(max_list, max).
function_name(max, max).
function_name(min_list, min).
function_name(min, min).

%!  reduction_spec(?Spec, ?Kind, ?Value) is nondet.
%   Spec is how library(aggregate) of SWI-Prolog asks for that Kind of reduction of Value.
reduction_spec(count, count(inf), 1).
reduction_spec(sum(Value), sum, Value).
reduction_spec(max(Value), max, Value).
reduction_spec(min(Value), min, Value).

plain_goal(Goal, Plain) :-
    callable(Goal),
    (   Goal = Library:Inner, ( Library == lists ; Library == system )
    ->  nonvar(Inner),
        Plain = Inner
    ;   Plain = Goal
    ).

redefined(Goal, Module) :-
    meaning(Goal, Module, defined(_, Kind)),
    (   Kind == model
    ->  functor(Goal, Name, Arity),
        \+ setting(Module, from_library(Name/Arity, _))
    ;   Kind == host
    ).

% A count that is only compared with numbers need not go past the greatest of them.
count_cap(Count, _, _, Cap) :-
    integer(Count),
    !,
    Cap is max(1, Count+1).
count_cap(Count, Counting, After, Cap) :-
    var(Count),
    conjuncts(After, Goals),
    exclude(==(Counting), Goals, Others),
    exclude(free_of_var(Count), Others, Users),
    maplist(compared_with(Count), Users, Bounds),
    max_list(Bounds, Greatest),
    Cap is max(1, Greatest+1).

compared_with(Count, Goal, Bound) :-
    compound(Goal),
    Goal =.. [Test, Left, Right],
    memberchk(Test, [<, >, =<, >=, =:=, =\=]),
    ( Left == Count -> Bound = Right ; Right == Count, Bound = Left ),
    integer(Bound).

%!  reduced_values(+Reducers, +Items, -Literal) is nondet.
%   Bind the result of each reducer to what it is where Literal holds.
reduced_values(distinct(Reducers), Items, Literal) :-
    !,
    merged(Items, Sorted),
    findall(Value-Literals, ( member(Value-One, Sorted), add_literal(One, [], Literals) ), Distinct),
    reduced_values(Reducers, Distinct, Literal).
reduced_values(Reducers, Items, Literal) :-
    folded(Reducers, Items, Kinds, Results),
    (   Kinds == []
    ->  Literal = 1
    ;   findall(Values-Literals,
                ( member(Value-Literals, Items), findall(Value, member(_, Kinds), Values) ),
                Rows),
        reduced(Kinds, Rows, State, Literal),
        (   State == empty
        ->  maplist(of_nothing, Kinds, Results)
        ;   maplist(result, Kinds, State, Results)
        )
    ).

folded([], _, [], []).
folded([Kind-Result|Reducers], Items, Kinds, Results) :-
    (   Kind == items
    ->  Result = Items,
        folded(Reducers, Items, Kinds, Results)
    ;   Kinds = [Kind|MoreKinds],
        Results = [Result|MoreResults],
        folded(Reducers, Items, MoreKinds, MoreResults)
    ).

of_nothing(Kind, Result) :-
    (   memberchk(Kind-Value, [count(_)-0, sum-0, total-0, any-false, has(_)-false])
    ->  Result = [Value]
    ;   Result = []
    ).

result(Kind, Accumulated, [Value]) :-
    finished(Kind, Accumulated, Value).

%!  reduced(+Kinds, +Items, -State, -Literal) is nondet.
%   The pass ends in State where Literal holds. The value of an item has a part for each kind.
reduced([Kind], Items, State, Literal) :-
    memberchk(Kind, [min, max]),
    !,
    findall([Number]-Literals, ( member([Value]-Literals, Items), evaluate(Value, Number) ), Found),
    merged(Found, Ascending),
    ( Kind == min -> Ranked = Ascending ; reverse(Ascending, Ranked) ),
    first_present(Ranked, [], State, Literal).
reduced(Kinds, Items, State, Literal) :-
    states(Items, advance(Kinds), empty, States),
    member(State-Literal, States).

% Before holds where no better value is present.
first_present([], Before, empty, Literal) :-
    disjunction([Before], Literal).
first_present([Value-Present|Ranked], Before, State, Literal) :-
    (   add_literal(Present, Before, Literals),
        disjunction([Literals], Literal),
        State = Value
    ;   Absent is -Present,
        add_literal(Absent, Before, Literals),
        disjunction([Literals], Still),
        first_present(Ranked, [Still], State, Literal)
    ).

advance(Kinds, Values, empty, State) :-
    !,
    maplist(first, Kinds, Values, State).
advance(Kinds, Values, State0, State) :-
    maplist(add, Kinds, Values, State0, State).

first(count(_), _, 1).
first(sum, Value, Sum) :- evaluate(Value, Sum).
first(total, Value, Total) :- add(total, Value, exact-0, Total).
first(avg, Value, Mean) :- add(avg, Value, 0-0, Mean).
first(min, Value, Min) :- evaluate(Value, Min).
first(max, Value, Max) :- evaluate(Value, Max).
first(any, _, true).
first(has(Term), Value, Has) :- add(has(Term), Value, false, Has).

add(count(Cap), _, Count0, Count) :- ( Count0 == Cap -> Count = Cap ; Count is Count0+1 ).
add(sum, Value, Sum0, Sum) :- evaluate(Sum0+Value, Sum).
add(total, Value, Type0-Sum0, Type-Sum) :-
    evaluate(Value, Number),
    ( float(Number) -> Type = float ; Type = Type0 ),
    add_exactly(Number, Sum0, Sum).
add(avg, Value, Count0-Sum0, Count-Sum) :-
    Count is Count0+1,
    evaluate(Value, Number),
    add_exactly(Number, Sum0, Sum).
add(min, Value, Min0, Min) :- evaluate(min(Min0, Value), Min).
add(max, Value, Max0, Max) :- evaluate(max(Max0, Value), Max).
add(any, _, _, true).
add(has(Term), Value, Had, Has) :- ( Term \= Value -> Has = Had ; Has = true ).

% A float with few decimals stands for that decimal fraction.
add_exactly(Number, Sum0, Sum) :-
    (   \+ float(Number)
    ->  Sum is Sum0+Number
    ;   abs(Number) < 1.0e9,
        Decimal is round(Number*1.0e9) rdiv 1_000_000_000,
        float(Decimal) =:= Number
    ->  Sum is Sum0+Decimal
    ;   Sum is Sum0+rational(Number)
    ).

%!  finished(+Kind, +Accumulated, -Value) is semidet.
finished(Kind, Accumulated, Value) :-
    (   Kind == avg
    ->  Accumulated = Count-Sum,
        Found is float(Sum rdiv Count)
    ;   Kind == total
    ->  ( Accumulated = float-Sum -> Found is float(Sum) ; Accumulated = exact-Found )
    ;   Found = Accumulated
    ),
    Value = Found.

:- multifile hybrid_catalogue:provided/5.
hybrid_catalogue:provided('$reduced'(Kind, List, Value), _, _,
                          hybrid_reductions:reduced_list(Kind, List, Value), []).

:- public reduced_list/3.
reduced_list(Kind, List, Value) :-
    must_be(list, List),
    findall(Member-[], member(Member, List), Items),
    reduced_values([Kind-[Value]], Items, _).
