:- module(hybrid_reductions,
          [ reduced_values/3,           % +Reducers, +Items, -Literal
            reduced/4,                  % +Kinds, +Items, -State, -Literal
            finished/3                  % +Kind, +Accumulated, -Value
          ]).
:- autoload(library(apply), [maplist/3, maplist/4, maplist/5]).
:- autoload(library(lists), [member/2, reverse/2]).
:- use_module('../builtins/arithmetic').
:- use_module(collections).
:- use_module(explanations).

/** <module> Counts, sums and extremes of uncertain answers, without their lists

The state of a pass over the items is `empty`, or else what each kind of reduction has accumulated.
The kinds are `min`, `max`, `any`, has(Term), count(Cap), which stops at Cap, `sum`, which adds as
is/2 does, and `total` and `avg`, which round only once: 0.1 + 0.2 and 0.3 are then one state.
*/

%!  reduced_values(+Reducers, +Items, -Literal) is nondet.
%   Reducers are from reducers/5. Bind the result of each to what it is where Literal holds.
reduced_values(distinct(Reducers), Items, Literal) :-
    !,
    merged(Items, Sorted),
    as_items(Sorted, Distinct),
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
