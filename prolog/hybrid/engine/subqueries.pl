:- module(hybrid_subqueries,
          [ probabilities/5             % +Goal, +Evidence, +Module, +At, -Answers
          ]).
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
    probabilities(Goal, Evidence, Model, At, Answers),
    member(Goal-Probability, Answers).

%!  probabilities(+Goal, +Evidence, +Module, +At, -Answers) is det.
%   Within a grounding, Answers has Instance-Probability for each answer of Goal, given the list
%   of literals Evidence.
probabilities(Goal, Evidence, Module, At, Answers) :-
    ( run_option(asking(Outer)) -> true ; Outer = [] ),
    (   member(Earlier, Outer), Earlier =@= Goal-Evidence
    ->  throw(error(hybrid(collection_cycle(Goal)), hybrid_at(At, like(Goal))))
    ;   run_option(max_rules(Max)),
        run_option(semantics(Semantics)),
        copy_term_nat(Goal-Evidence, Asked),
        grounding(Module, [asking([Asked|Outer]), max_rules(Max), semantics(Semantics)],
                  ground_question(Goal, Evidence, Module, At, Terms, Data)),
        python('hybrid.host.marginals:probabilities'(Data), Probabilities),
        pairs_keys_values(Answers, Terms, Probabilities)
    ).

ground_question(Goal, Evidence, Module, At, Terms, -(Program, Queries, Observed, [])) :-
    query_roots(Goal, Module, At, Roots),
    findall(Root,
            ( member(Seen, Evidence),
              evidence_roots(Seen, true, Module, At, Some),
              member(Root, Some) ),
            EvidenceRoots),
    findall(Term, member(root(Term, _, _), Roots), Terms),
    root_data(Roots, Queries),
    root_data(EvidenceRoots, Observed),
    ground_program(Program).
