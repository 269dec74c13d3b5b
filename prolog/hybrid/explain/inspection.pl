:- module(hybrid_inspection, [inspect/6]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../engine/grounder').
:- use_module('../engine/output').
:- use_module('../syntax/questions').
:- use_module('../syntax/values').
:- use_module(failure).
:- use_module(sld).

/** <module> What an explanation needs from the clauses, which the ground program does not show
*/

:- multifile hybrid_bridge:request/2.

hybrid_bridge:request(inspect(Model, Settings, GivenEvidence, FailingValues, DrawnValues), Data) :-
    value_term(Settings, Options),
    given_question(Model, [], GivenEvidence, _, Evidence),
    findall(Goal, ( member(Value, FailingValues), value_term(Value, Goal) ), Failing),
    findall(Goal, ( member(Value, DrawnValues), value_term(Value, Goal) ), Drawn),
    inspect(Model, Options, Evidence, Failing, Drawn, Data).

%!  inspect(+Module, +Options, +Evidence, +Failing, +Drawn, -Data) is det.
%   Data is [Attempts, Trees, Grounding]: the attempts/3 of each goal of Failing, the
%   sld_tree/3 of each of Drawn, and a grounding whose queries are the literals of the attempts.
%   The goals have been grounded before, so what they print is dropped.
inspect(_, _, _, [], [], Data) :-
    !,
    Data = [[], [], none].
inspect(Module, Options, Evidence, Failing, Drawn, Data) :-
    Inspect = inspection(Module, Evidence, Failing, Drawn, Found),
    catch(holding_output(( grounding(Module, Options, Inspect),
                           throw(hybrid_signal(inspected(Found))) )),
          hybrid_signal(inspected(Data)),
          true).

inspection(Module, Evidence, Failing, Drawn, [Attempts, Trees, Grounding]) :-
    append(Failing, Drawn, Goals),
    scope(Module, Goals, Scope),
    findall(Tried, ( member(Goal, Failing), attempts(Goal, Scope, Tried) ), Attempts),
    (   Failing == []
    ->  Grounding = none
    ;   attempts_grounding(Module, Evidence, Attempts, Grounding)
    ),
    findall(Tree, ( member(Goal, Drawn), sld_tree(Goal, Scope, Tree) ), Trees).

% No step should need much more work than the goals themselves, which also fill the tables.
scope(Module, Goals, scope(Module, Inferences)) :-
    statistics(inferences, Before),
    forall(member(Goal, Goals), query_roots(Goal, Module, 0, _)),
    statistics(inferences, After),
    Inferences is 200_000 + 2*(After-Before).

attempts_grounding(Module, Evidence, Attempts, [Program, Asked, Observed, []]) :-
    findall(root(Literal, Literal, 0),
            ( member(Tried, Attempts), attempt_literal(Tried, Literal) ),
            Roots),
    root_data(Roots, Asked),
    ground_question(Module, [], Evidence, none, _, [Program, _, Observed, _]).
