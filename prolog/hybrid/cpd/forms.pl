:- module(hybrid_cpd_forms, [cpd_clauses/2]).
:- use_module(library(apply), [maplist/2, maplist/3, partition/4]).
:- use_module(messages, []).
:- use_module(parts).
:- use_module(tables).

/** <module> Compact conditional probabilities, as ordinary probabilistic clauses

    ?- cpd_clauses((wet ~ noisy_or(0.1, [0.3*rain]) :- outside), Clauses).
    Clauses = [(0.1::wet :- outside), (0.3::wet :- outside, rain)].

The probabilities stand in Clauses in the order in which they were written.
*/

:- op(1000, xfx, [::, ~]).

%!  cpd_clauses(+Clause, -Clauses) is det.
%   Clause is `Child ~ Form :- Context`.
:- det(cpd_clauses/2).
cpd_clauses((Child ~ Form :- Context), Clauses) :-
    ( callable(Child) -> true ; throw(error(hybrid(not_a_head(Child)), _)) ),
    form(Form, Child, Context, Clauses).

form(table(Parents, Rows), Child, Context, Clauses) =>
    table_clauses(Parents, Rows, Child, Context, Clauses).
form(tree(Tree), Child, Context, Clauses) =>
    tree_clauses(Tree, Child, Context, Clauses).
form(noisy_or(Leak, Causes), Child, Context, Clauses) =>
    must_be_list(Causes, causes),
    must_be_probability(Leak, leak),
    maplist(cause_clause(Child, Context), Causes, Caused),
    (   number(Leak), Leak =:= 0, Caused \== []
    ->  Clauses = Caused
    ;   Clauses = [(Leak::Child :- Context)|Caused]
    ).
form(logistic(Sum), Child, Context, Clauses) =>
    phrase(summands(Sum, 1), Terms),
    maplist(arg(3), Terms, Parents),
    maplist(must_be_parent, Parents),
    guarded_context(Child, Context, Parents, Guarded),
    term_variables(Child-Context, Instance),
    body([Guarded, '$logistic'(Instance, Terms, Probability)], Body),
    Clauses = [(Probability::Child :- Body)].
form(Form, _, _, _) =>
    refuse(Form, unknown_form).

cause_clause(Child, Context, Cause, (Probability::Child :- Body)) :-
    (   nonvar(Cause), Cause = Probability*Parent, callable(Parent)
    ->  must_be_probability(Probability, cause(Cause)),
        body([Context, Parent], Body)
    ;   refuse(Cause, not_a_cause)
    ).

% Each summand is term(Weight, Factor, Parent): where Parent holds, it adds the number Factor,
% times Weight if that is to be learnt. Otherwise Weight is `fixed`.
summands(Sum, Sign) --> { subsumes_term(_+_, Sum), Sum = Left+Right }, !,
    summands(Left, Sign), summands(Right, Sign).
summands(Sum, Sign) --> { subsumes_term(_-_, Sum), Sum = Left-Right }, !,
    { Opposite is -Sign }, summands(Left, Sign), summands(Right, Opposite).
summands(Product, Sign) -->
    { phrase(factors(Product, last), Factors),
      learnable_first(Factors, Weight, Others),
      partition(subsumes_term(number(_)), Others, Numbers, Goals),
      product(Numbers, Sign, Factor),
      maplist(arg(1), Goals, Parents),
      body(Parents, Parent) },
    [term(Weight, Factor, Parent)].

factors(Factor, _) --> { var(Factor) }, !, [number(Factor)].
factors(Left*Right, Place) --> !, factors(Left, inner), factors(Right, Place).
factors(-Factor, Place) --> !, factors(Factor, Place), [number(-1)].
factors(+Factor, Place) --> !, factors(Factor, Place).
factors(Factor, Place) --> { numeric(Factor, Place) }, !, [number(Factor)].
factors(Factor, _) --> [goal(Factor)].

% In a parent's place, exp(X) or sign(X) is more likely a predicate than a function.
numeric(Factor, _) :-
    number(Factor).
numeric(Factor, Place) :-
    compound(Factor),
    current_arithmetic_function(Factor),
    compound_name_arity(Factor, Name, _),
    ( Place == inner ; current_op(_, _, Name) ; forall(arg(_, Factor, Part), number(Part)) ).

learnable_first([goal(Weight)|Others], Weight, Others) :-
    learnable(Weight),
    !.
learnable_first(Factors, fixed, Factors).

product([], Product, Product).
product([number(Factor)|Numbers], Product0, Product) :-
    (   Product0 == 1
    ->  product(Numbers, Factor, Product)
    ;   product(Numbers, Product0*Factor, Product)
    ).
