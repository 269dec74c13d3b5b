:- module(hybrid_subqueries, []).
:- use_module(library(lists), [member/2]).
:- autoload(library(pairs), [pairs_keys_values/3]).
:- use_module('../python').
:- use_module(grounder).
:- use_module(run).

/** <module> Probabilities that a program asks for itself: subquery/2,3,5
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided(subquery(Goal, P), Model, At,
                          hybrid_subqueries:subquery(Goal, P, [], Model, At), []).
hybrid_catalogue:provided(subquery(Goal, P, Evidence), Model, At,
                          hybrid_subqueries:subquery(Goal, P, Evidence, Model, At), []).
hybrid_catalogue:provided(subquery(Goal, P, Evidence, _Semiring, _Evaluator), Model, At,
                          hybrid_subqueries:subquery(Goal, P, Evidence, Model, At), []).

:- public subquery/5.
subquery(Goal, Probability, Evidence, Model, At) :-
    must_be(list, Evidence),
    catch(probabilities(Goal, Evidence, Model, At, Answers),
          error(Formal, hybrid_at(0, Culprit)),
          throw_at(Formal, At, Culprit)),
    member(Goal-Computed, Answers),
    format(atom(Digits), '~14e', [Computed]),   % the last digits are noise, and would show in terms
    atom_number(Digits, Rounded),
    Probability = Rounded.

throw_at(Formal, At, Culprit) :-
    ignore(Culprit = clause),
    throw(error(Formal, hybrid_at(At, Culprit))).

probabilities(Goal, Evidence, Module, At, Answers) :-
    ( run_option(asking(Outer)) -> true ; Outer = [] ),
    (   member(Earlier, Outer), Earlier =@= Goal-Evidence
    ->  throw(error(hybrid(collection_cycle(Goal)), hybrid_at(At, like(Goal))))
    ;   run_option(max_rules(Max)),
        run_option(semantics(Semantics)),
        copy_term_nat(Goal-Evidence, Asked),
        findall(seen(Literal, true), member(Literal, Evidence), Seen),
        grounding(Module, [asking([Asked|Outer]), max_rules(Max), semantics(Semantics)],
                  ground_question(Module, [goal(Goal)], Seen, none, Terms, Data)),
        python('hybrid.host.marginals:probabilities'(Data), Probabilities),
        pairs_keys_values(Answers, Terms, Probabilities)
    ).
