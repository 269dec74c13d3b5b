:- module(hybrid_inventory, []).
:- use_module('../engine/analysis').
:- use_module('../engine/grounder').
:- use_module('../syntax/sources').
:- use_module('../syntax/values').
:- use_module(rewrite).
:- use_module(store).

/** <module> What there is to ask of a model that has no queries
*/

:- multifile hybrid_bridge:request/2.

hybrid_bridge:request(uncertain_goals(Model), Values) :-
    grounding(Model, [], findall(Value, ( uncertain_goal(Model, Goal), term_value(Goal, Value) ),
                                 Values)).

% The most general goal of each uncertain predicate that the user wrote.
uncertain_goal(Model, Goal) :-
    stored(Model, Goal, At, _, Clauses),
    \+ helper_head(Goal),
    functor(Goal, Name, _),
    \+ memberchk(Name, [query, evidence, utility]),
    \+ sub_atom(Name, 0, _, _, \+),
    \+ ( once(Clauses), source_at(At, _, Source, _, _), sub_atom(Source, 0, _, _, 'library(') ),
    predicate_traits(Model, Goal, Traits, _),
    memberchk(uncertain, Traits).
