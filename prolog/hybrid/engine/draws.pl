:- module(hybrid_draws, [value/4]).
:- use_module(library(lists), [member/2]).
:- use_module(explanations).
:- use_module(interpreter).
:- use_module(run).

/** <module> The builtin value/2
*/

:- multifile hybrid_catalogue:provided/5, hybrid_messages:fault/4.

hybrid_catalogue:provided(value(Goal, Value), Model, At,
                          hybrid_draws:value(Goal, Value, Model, At), []).
hybrid_catalogue:provided(sample(Goal, Value), Model, At,
                          hybrid_draws:value(Goal, Value, Model, At), []).

%!  value(+Goal, -Value, +Module, +At) is nondet.
%   An answer of Goal holds, and has drawn Value. A sampler notes value(Head, Value) in the run, or
%   answers by the option values(Closure).
value(Goal, Value, Module, _) :-
    run_option(values(Closure)),
    !,
    call(Closure, Goal, Value, Module).
value(Goal, Value, Module, At) :-
    answers(Goal, Module, At, Answers),
    member(Goal-_, Answers),
    (   noted(value(Goal, Drawn))
    ->  Value = Drawn
    ;   throw(error(hybrid(no_value(Goal)), hybrid_at(At, clause)))
    ).

hybrid_messages:fault(no_value(Goal), 'ModelError',
    "~w has no value, as it is not drawn from a distribution"-[term(Goal)],
    "value/2 reads a fact such as `normal(0,1)::x`").
