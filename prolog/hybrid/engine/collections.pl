:- module(hybrid_collections,
          [ collected_list/3,           % +Items, ?List, -Literal
            reducers/5,                 % +After, +List, +Module, -Reducers, -Rewritten
            reduced_values/3,           % +Reducers, +Items, -Literal
            states/4,                   % +Items, +Step, +Start, -States
            merged/2,                   % +Found, -States
            by_findall/2                % +Goal, -Equivalent
          ]).
:- autoload(library(apply), [exclude/3, foldl/4, foldl/5, maplist/3, maplist/4]).
:- autoload(library(lists), [append/3, member/2, reverse/2, subtract/3]).
:- autoload(library(occurs), [free_of_var/2]).
:- autoload(library(pairs), [group_pairs_by_key/2]).
:- use_module('../builtins/arithmetic').
:- use_module(analysis).
:- use_module(choices).
:- use_module(explanations).
:- use_module(limits).
:- use_module(plans).

/** <module> Collections of uncertain answers

An item is Value-Literals: Value is in the collection in the worlds where Literals hold. One pass
over the items keeps each state that some world reaches, with the literal that says when. For a
list there can be 2^n states. Where the list is only counted, added up or searched, the state is
just the count or the sum, and there are few.
*/

%!  collected_list(+Items, ?List, -Literal) is nondet.
%   The values that are present form List where Literal holds.
collected_list(Items, List, Literal) :-
    (   is_list(List),
        ground(List)
    ->  states(Items, matched, List, States),
        member([]-Literal, States)
    ;   with_later_choices(Items, Marked),
        foldl(list_step, Marked, [([]-[])-1], States),
        findall(Reversed-[Holds], member((Reversed-_)-Holds, States), Found),
        merged(Found, Lists),
        member(Reversed-Literal, Lists),
        reverse(Reversed, List)
    ).

% A list that is given is matched as the items go by.
matched(Value, [Next|Rest], Rest) :-
    \+ Value \= Next.

%!  states(+Items, +Step, +Start, -States) is det.
%   States has State-Literal for each state that Step(Value, Before, After) reaches from Start.
states(Items, Step, Start, States) :-
    foldl(step(Step), Items, [Start-1], States).

step(Step, Value-Literals, States0, States) :-
    disjunction([Literals], Present),
    findall(Next, ( member(State, States0), successor(Step, Value, Present, State, Next) ), Found),
    merged(Found, States).

successor(Step, Value, Present, State0-Reached, State-Literals) :-
    count_step(findall(_, _, _), 0),
    add_literal(Reached, [], Before),
    (   add_literal(Present, Before, Literals),
        call(Step, Value, State0, State)
    ;   Absent is -Present,
        add_literal(Absent, Before, Literals),
        State = State0
    ).

%!  merged(+Found, -States) is det.
%   Found has State-Literals pairs, and States one State-Literal for each state among them.
merged(Found, States) :-
    keysort(Found, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    maplist(merged_state, Grouped, States).

merged_state(State-Conjunctions, State-Literal) :-
    disjunction(Conjunctions, Literal).

% Lists would be exponentially many even where the items exclude each other or share a cause,
% so a state also holds what it has assumed of the choices that later items use.
with_later_choices(Items, Marked) :-
    reverse(Items, Reversed),
    foldl(mark_later, Reversed, []-[], _-Marked).

mark_later(Value-Literals, Later-Marked, Sooner-[item(Value, Literals, Later)|Marked]) :-
    maplist(source, Literals, Sources),
    append(Sources, Later, All),
    sort(All, Sooner).

source(Literal, Source) :-
    Atom is abs(Literal),
    choice_of(Atom, Source).

list_step(item(Value, Literals, Later), States0, States) :-
    disjunction([Literals], Present),
    findall((List-Kept)-Conjunction,
            ( member((List0-Assumed0)-Reached, States0),
              successor(prepend, Value, Present, List0-Reached, List-Conjunction),
              ( same_term(List, List0) -> absent(Literals, Assumed0, Assumed)
              ; present(Literals, Assumed0, Assumed) ),
              exclude(settled(Later), Assumed, Kept) ),
            Found),
    merged(Found, States).

prepend(Value, List, [Value|List]).

present(Literals, Assumed0, Assumed) :-
    \+ ( member(Literal, Literals), refuted(Literal, Assumed0) ),
    append(Literals, Assumed0, All),
    sort(All, Assumed).

absent(Literals, Assumed0, Assumed) :-
    subtract(Literals, Assumed0, Open),
    (   member(Literal, Open), refuted(Literal, Assumed0)
    ->  Assumed = Assumed0
    ;   Open = [Only]
    ->  Negation is -Only,
        sort([Negation|Assumed0], Assumed)
    ;   Open = [_|_],
        Assumed = Assumed0
    ).

refuted(Literal, Assumed) :-
    member(Other, Assumed),
    (   Other =:= -Literal
    ;   Literal > 0, Other > 0, Other =\= Literal,
        source(Literal, Source), source(Other, Source)
    ),
    !.

settled(Later, Literal) :-
    source(Literal, Source),
    \+ memberchk(Source, Later).

%!  reducers(+After, +List, +Module, -Reducers, -Rewritten) is semidet.
%   The body After uses List only in ways that need no list. Reducers are Kind-Result pairs for
%   reduced_values/3, and Rewritten is After in terms of the results.
reducers(After, List, Module, Reducers, Rewritten) :-
    conjuncts(After, Goals),
    foldl(reducer(List, Module), Goals, NewGoals, Reducers, []),
    conjunction(NewGoals, Rewritten).

reducer(List, _, Goal, Goal, Reducers, Reducers) :-
    free_of_var(List, Goal),
    !.
reducer(List, Module, Goal, Rewritten, [Kind-Result|Reducers], Reducers) :-
    nonvar(Goal),
    ( Goal = Library:Plain, ( Library == lists ; Library == system ) -> nonvar(Plain) ; Plain = Goal ),
    use(Plain, Used, Other, Kind, Result, Rewritten),
    Used == List,
    free_of_var(List, Other),
    \+ meaning(Goal, Module, defined(_, model)),
    \+ meaning(Goal, Module, defined(_, host)),
    !.

use(length(List, N), List, N, count, Count, N = Count).
use(sum_list(List, S), List, S, sum, Sum, S = Sum).
use(sumlist(List, S), List, S, sum, Sum, S = Sum).
use(max_list(List, M), List, M, max, Max, Max = [M]).
use(min_list(List, M), List, M, min, Min, Min = [M]).
use(member(X, List), List, X, items, Items, '$item'(Items, X)).
use(List = Empty, List, [], any, Any, Any = false) :- Empty == [].
use(List == Empty, List, [], any, Any, Any = false) :- Empty == [].
use(List \= Empty, List, [], any, Any, Any = true) :- Empty == [].
use(List \== Empty, List, [], any, Any, Any = true) :- Empty == [].
use('$some'(List), List, [], any, Any, Any = true).

%!  reduced_values(+Reducers, +Items, -Literal) is nondet.
%   Bind the result of each reducer to what it is where Literal holds.
reduced_values(Reducers, Items, Literal) :-
    folded(Reducers, Items, Kinds, Results),
    maplist(start, Kinds, Start),
    states(Items, advance(Kinds), Start, States),
    member(Results-Literal, States).

folded([], _, [], []).
folded([Kind-Result|Reducers], Items, Kinds, Results) :-
    (   Kind == items
    ->  Result = Items,
        folded(Reducers, Items, Kinds, Results)
    ;   Kinds = [Kind|MoreKinds],
        Results = [Result|MoreResults],
        folded(Reducers, Items, MoreKinds, MoreResults)
    ).

start(count, 0).
start(sum, 0).
start(max, []).
start(min, []).
start(any, false).

advance(Kinds, Value, State0, State) :-
    maplist(add(Value), Kinds, State0, State).

add(_, count, Count0, Count) :- !, Count is Count0+1.
add(Value, sum, Sum0, Sum) :- !, evaluate(Sum0+Value, Sum).
add(_, any, _, true) :- !.
add(Value, _, [], [Value]) :- !.
add(Value, max, [Max0], [Max]) :- !, evaluate(max(Max0, Value), Max).
add(Value, min, [Min0], [Min]) :- evaluate(min(Min0, Value), Min).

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
by_findall(Collecting, (Collect, Grouped)) :-
    Collecting =.. [Name, Template, Quantified, Result],
    memberchk(Name, [bagof, setof, aggregate]),
    unquantified(Quantified, Bound, Goal),
    over_members(Goal, Template, Collect, Member),
    Grouped =.. [Name, Template, Bound^Member, Result].

aggregate_by(count, 1, List, Count, system:length(List, Count)).
aggregate_by(sum(Value), Value, List, Sum, lists:sum_list(List, Sum)).
aggregate_by(max(Value), Value, List, Max, (lists:max_list(List, Found), Max is Found)).
aggregate_by(min(Value), Value, List, Min, (lists:min_list(List, Found), Min is Found)).

over_members(Goal, Template, findall(Variables, Goal, List), lists:member(Variables, List)) :-
    term_variables(Template-Goal, Variables).

unquantified(Quantified, Bound, Goal) :-
    (   nonvar(Quantified), Quantified = Variables^Inner
    ->  Bound = [Variables|More],
        unquantified(Inner, More, Goal)
    ;   Bound = [],
        Goal = Quantified
    ).
