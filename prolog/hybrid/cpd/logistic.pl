:- module(hybrid_cpd_logistic, [logistic_row/6]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, member/2, nth0/4]).
:- use_module('../builtins/arithmetic').
:- use_module('../engine/collections', [is_certain/1, states/4, variant_key/2]).
:- use_module('../engine/explanations').
:- use_module(messages, []).
:- use_module(sums).

/** <module> Grounding a logistic

The parents are added up one at a time, and worlds that reach the same sum share an atom. So the
cost follows the number of distinct sums, not of worlds.

Where weights are to be learnt, a row's label is t(logistic(Offset, Weights)), with a term
weight(Number, Written, Feature) for each of them. Number counts the clause's t(...) terms from 0.
The row's probability is the sigmoid of Offset plus each weight times its Feature.
*/

:- meta_predicate logistic_row(2, +, +, +, -, -).

max_learnable_rows(65_536).

%!  logistic_row(:Answers, +Instance, +Terms, +At, -Label, -Literal) is nondet.
%   Where Literal holds, that Instance of the clause at At has the probability Label. Terms are
%   as forms.pl makes them. Answers(+Parent, -Pairs) gives Answer-Literal for each answer.
logistic_row(Answers, Instance, Terms, At, Label, Literal) :-
    foldl(term_items(Answers, At), Terms, Nested, 0, Learnables),
    append(Nested, Items),
    (   Learnables =:= 0
    ->  findall(Amount-Literals, member((_-Amount)-Literals, Items), Amounts),
        sigmoid_rows(Amounts, At, Instance, Rows),
        member(Label-Literal, Rows)
    ;   learnable_row(Items, At, Label, Literal)
    ).

% An item is (Slot-Amount)-Literals. Slot is `fixed`, or Number-Written for a weight to learn.
term_items(Answers, At, term(Weight, Factor, Parent), Items, Number, Next) :-
    (   Weight == fixed
    ->  Slot = fixed, Next = Number
    ;   Slot = Number-Weight, Next is Number+1
    ),
    call(Answers, Parent, Pairs),
    findall((Slot-Amount)-Literals,
            (   member(Parent-Literal, Pairs),
                add_literal(Literal, [], Literals),
                amount(Factor, At, Amount)
            ;   Weight =.. [t, _|Arguments],    % an idle weight is listed too
                ground(Arguments),
                Amount-Literals = 0-[]
            ),
            Items).

amount(Factor, At, Amount) :-
    catch(( evaluate(Factor, Number), in_units(Number, Amount) ),
          error(_, _),
          throw(error(hybrid(cpd(Factor, not_a_weight)), hybrid_at(At, clause)))).

% A state is the list of each slot's sum.
learnable_row(Items, At, t(logistic(Offset, Weights)), Literal) :-
    findall(Key-Slot, ( member((Slot-_)-_, Items), variant_key(Slot, Key) ), Keyed),
    sort(1, @<, [fixed-fixed|Keyed], [_|Learnables]),
    maplist(placed([fixed-fixed|Learnables]), Items, Placed),
    partition(is_certain, Placed, Certain, Uncertain),
    findall(0, member(_, [fixed|Learnables]), Zeros),
    states(Certain, hybrid_cpd_logistic:added, Zeros, [Start-_]),
    must_have_few_rows(Uncertain, [Start], At),
    states(Uncertain, hybrid_cpd_logistic:added, Start, States),
    member([Fixed|Sums]-Literal, States),
    from_units(Fixed, Offset),
    maplist(weight, Learnables, Sums, Weights).

placed(Slots, (Slot-Amount)-Literals, (Place-Amount)-Literals) :-
    variant_key(Slot, Key),
    once(nth0(Place, Slots, Key-_, _)).

added(Place-Amount, Sums0, Sums) :-
    nth0(Place, Sums0, Sum0, Others),
    Sum is Sum0+Amount,
    nth0(Place, Sums, Sum, Others).

must_have_few_rows([], _, _).
must_have_few_rows([Value-_|Items], Rows0, At) :-
    findall(Row, ( member(Old, Rows0), ( Row = Old ; added(Value, Old, Row) ) ), Found),
    sort(Found, Rows),
    length(Rows, Count),
    max_learnable_rows(Max),
    (   Count > Max
    ->  throw(error(hybrid(cpd(logistic, too_many_rows(Max))), hybrid_at(At, clause)))
    ;   must_have_few_rows(Items, Rows, At)
    ).

weight(_-(Number-Written), Sum, weight(Number, Written, Feature)) :-
    from_units(Sum, Feature).
