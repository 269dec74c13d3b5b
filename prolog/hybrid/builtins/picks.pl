:- module(hybrid_picks, []).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(lists), [member/2, nth0/3, same_length/2, sum_list/2]).
:- use_module('../program/store').
:- use_module(arithmetic).

/** <module> Choices among the members of a list, made up while grounding

One pick is one choice with an outcome for each member, under either semantics.
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided('$offer'(Key, Weights, Values, Id, Index), Model, _,
                          hybrid_picks:offer(Model, Key, Weights, Values, Id, Index), []).

% Id is the choice, and Index each of its outcomes that has some weight. Weights may be `equal`.
:- public offer/6.
offer(Model, Key, Given, Values, Id, Index) :-
    (   ground(Key-Given-Values)
    ->  must_be(list, Values)
    ;   throw(error(hybrid(unbound_pick(Key, Values)), _))
    ),
    Values = [_|_],
    weights(Given, Values, Weights),
    sum_list(Weights, Total),
    Total > 0,
    variant_sha1(Key-Weights-Values, Id),
    (   stored_choice(Model, Id, _, _, _, _)
    ->  true
    ;   maplist(share(Total), Weights, Labels),
        maplist(outcome(Key), Values, Heads),
        add_core(choice(Id, [], [], Labels, Heads), last, Model, 0)
    ),
    nth0(Index, Weights, Weight),
    Weight > 0.

weights(equal, Values, Weights) :-
    !,
    length(Values, Count),
    Share is 1.0/Count,
    findall(Share, member(_, Values), Weights).
weights(Given, Values, Weights) :-
    must_be(list, Given),
    maplist(evaluate, Given, Weights),
    (   \+ same_length(Weights, Values)
    ->  domain_error('a weight for each value', Given)
    ;   member(Weight, Weights), Weight < 0
    ->  domain_error('a weight that is not negative', Weight)
    ;   true
    ).

share(Total, Weight, Share) :-
    Share is float(Weight/Total).

outcome(Key, Value, selected(Key, Value)).
