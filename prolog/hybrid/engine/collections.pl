:- module(hybrid_collections,
          [ collected_list/3,           % +Items, ?List, -Literal
            states/4,                   % +Items, +Step, +Start, -States
            merged/2,                   % +Found, -States
            as_items/2,                 % +Answers, -Items
            is_certain/1,               % +Item
            variant_key/2               % +Term, -Key
          ]).
:- autoload(library(apply), [exclude/3, foldl/4, maplist/3]).
:- autoload(library(lists), [append/3, member/2, reverse/2, subtract/3]).
:- autoload(library(pairs), [group_pairs_by_key/2]).
:- use_module(choices).
:- use_module(explanations).
:- use_module(limits).

/** <module> Collections of uncertain answers

An item is Value-Literals: Value is in the collection in the worlds where Literals hold. One pass
over the items keeps each state that some world reaches, with the literal that says when. For a
list there can be 2^n states. Where the list is only counted, added up or searched, the state is
just the count or the sum, and there are few: see hybrid_reductions.
*/

:- meta_predicate states(+, 3, +, -).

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

step(Step, Value-[], [State0-Reached], States) :-
    !,
    ( call(Step, Value, State0, State) -> States = [State-Reached] ; States = [] ).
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

%!  as_items(+Answers, -Items) is det.
%   Answers has Value-Literal pairs. Those that never hold give no item.
as_items(Answers, Items) :-
    findall(Value-Literals, ( member(Value-One, Answers), add_literal(One, [], Literals) ), Items).

%!  is_certain(+Item) is semidet.
is_certain(_-[]).

%!  variant_key(+Term, -Key) is det.
%   Key is ground, and the same for the variants of Term.
variant_key(Term, Key) :-
    copy_term_nat(Term, Key),
    numbervars(Key, 0, _).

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

list_step(item(Value, [], _), States0, States) :-
    !,
    maplist(extended(Value), States0, States).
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

extended(Value, (List-Assumed)-Reached, ([Value|List]-Assumed)-Reached).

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
