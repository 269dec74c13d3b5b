:- module(hybrid_cpd_parts,
          [ body/2,                     % +Goals, -Body
            guarded_context/4,          % +Child, +Context, +Parents, -Guarded
            variables_outside/3,        % @Term, @Other, -Variables
            variables_within/3,         % @Term, @Other, -Variables
            learnable/1,                % @Weight
            must_be_list/2,             % @List, +What
            must_be_parent/1,           % @Parent
            must_be_probability/2,      % @Probability, +Where
            refuse/2                    % @Culprit, +Reason
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [append/3]).
:- use_module('../builtins/arithmetic').
:- use_module('../engine/plans', [conjunction/2]).

/** <module> What the compact forms share: their bodies, and the checks of their parts
*/

%!  body(+Goals, -Body) is det.
body(Goals, Body) :-
    exclude(==(true), Goals, Needed),
    conjunction(Needed, Body).

%!  guarded_context(+Child, +Context, +Parents, -Guarded) is det.
%   Guarded is Context, and a check on the variables of Child that only the call can bind. Were
%   one unbound, a test of one parent would become a test of all its instances.
guarded_context(Child, Context, Parents, Guarded) :-
    variables_outside(Child, Context, FromCall),
    variables_within(FromCall, Parents, Needed),
    (   Needed == []
    ->  Guarded = Context
    ;   functor(Child, Name, Arity),
        body([Context, '$cpd'(bound(Needed, Name/Arity))], Guarded)
    ).

%!  variables_outside(@Term, @Other, -Variables) is det.
%!  variables_within(@Term, @Other, -Variables) is det.
%   Variables are those of Term that do not, or do, occur in Other.
variables_outside(Term, Other, Variables) :-
    term_variables(Other, Known),
    term_variables(Known-Term, All),
    append(Known, Variables, All).

variables_within(Term, Other, Variables) :-
    variables_outside(Term, Other, Outside),
    variables_outside(Term, Outside, Variables).

:- public check/1.

% What the builtin '$cpd'/1 runs.
check(bound(Variables, Predicate)) :-
    ( ground(Variables) -> true ; refuse(Predicate, unbound_child) ).
check(unlisted(Parent, Value, Values)) :-
    \+ memberchk(Value, Values),
    refuse(Parent, unlisted_value(Value)).

%!  learnable(@Weight) is semidet.
learnable(Weight) :-
    compound(Weight),
    compound_name_arity(Weight, t, _).

%!  must_be_list(@List, +What) is det.
must_be_list(List, What) :-
    ( is_list(List) -> true ; refuse(List, not_a_list(What)) ).

%!  must_be_parent(@Parent) is det.
must_be_parent(Parent) :-
    ( callable(Parent), Parent \= [_|_] -> true ; refuse(Parent, not_a_parent) ).

%!  must_be_probability(@Probability, +Where) is det.
%   One that the context computes is checked when it is known.
must_be_probability(Probability, Where) :-
    (   ( \+ ground(Probability) ; learnable(Probability) )
    ->  true
    ;   Probability \= [_|_],
        catch(evaluate(Probability, Value), error(_, _), fail),
        Value > -1.0e-15,
        Value =< 1+1.0e-9
    ->  true
    ;   refuse(Probability, not_a_probability(Where))
    ).

%!  refuse(@Culprit, +Reason).
%   hybrid_cpd_messages has the words for each Reason.
refuse(Culprit, Reason) :-
    throw(error(hybrid(cpd(Culprit, Reason)), _)).
