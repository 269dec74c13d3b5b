:- module(hybrid_reducers,
          [ reducers/5,                 % +After, +List, +Module, -Reducers, -Rewritten
            list_function/3             % +Goal, +Module, -Kind
          ]).
:- autoload(library(apply), [exclude/3, foldl/5, maplist/3]).
:- autoload(library(lists), [max_list/2]).
:- autoload(library(occurs), [free_of_var/2]).
:- use_module('../program/store').
:- use_module(analysis).
:- use_module(plans).

/** <module> Telling that a body only counts, adds up or searches a collected list

The kinds of reduction are those of hybrid_reductions, and `items` for a list that is enumerated.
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
