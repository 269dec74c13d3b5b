:- module(hybrid_cpd, [cpd_clauses/2]).

/** <module> Compact conditional probabilities, as ordinary probabilistic clauses
*/

%!  cpd_clauses(+Clause, -Clauses) is det.
%   Clause is `Child ~ Form :- Context`.
cpd_clauses((Head :- _), _) :-
    throw(error(hybrid(not_a_head(Head)), _)).
