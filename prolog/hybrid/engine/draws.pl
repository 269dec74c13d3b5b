:- module(hybrid_draws,
          [ draw/6,                     % +Given, +Key, +Weights, +Heads, +At, -Pick
            drawn/2,                    % ?Heads, ?Probability
            forks/3,                    % +Most, -Forks, -IsWhole
            drawn_value/2,              % +Head, -Value
            value/4                     % +Goal, -Value, +Module, +At
          ]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(distributions).
:- use_module(explanations).
:- use_module(interpreter).
:- use_module(run).

/** <module> Settling choices at random as the interpreter meets them, and the builtin value/2
*/

:- set_prolog_flag(optimise, true).
:- multifile hybrid_catalogue:provided/5, hybrid_messages:fault/4.

hybrid_catalogue:provided(value(Goal, Value), Model, At,
                          hybrid_draws:value(Goal, Value, Model, At), []).
hybrid_catalogue:provided(sample(Goal, Value), Model, At,
                          hybrid_draws:value(Goal, Value, Model, At), []).

%!  draw(+Given, +Key, +Weights, +Heads, +At, -Pick) is det.
%   The closure for the option draw/1 of grounding/3. What it draws is noted in the run. Given has
%   [Name, Pick] for the choices that are settled beforehand; forks/3 tells their names.
draw(_, _, [open(Label)], [Head], At, 0) :-
    !,
    random_value(Label, Head, At, Value),
    (   drawn_value(Head, _)
    ->  throw(error(hybrid(two_values(Head)), hybrid_at(At, clause)))
    ;   note(value(Head, Value)),
        note_draw([Head], 0.0, value)
    ).
draw(Given, Key, Weights, Heads, At, Pick) :-
    variant_sha1(Key-Weights, Name),
    (   memberchk(open(Label), Weights)
    ->  throw(error(hybrid(distribution_among_heads(Label)), hybrid_at(At, clause)))
    ;   memberchk([Name, Pick], Given)
    ->  ( nth0(Pick, Weights, Probability) -> true ; pick(Weights, 2, 0.0, 0, _, Probability) ),
        note_draw(Heads, Probability, given)
    ;   Point is random_float,
        pick(Weights, Point, 0.0, 0, Pick, Probability),
        note_draw(Heads, Probability, [Name, Pick, Weights])
    ).

pick([], _, Sum, Pick, Pick, Rest) :-
    Rest is 1-Sum.
pick([Weight|Weights], Point, Sum0, Index, Pick, Probability) :-
    Sum is Sum0+Weight,
    (   Point < Sum
    ->  Pick = Index,
        Probability = Weight
    ;   Next is Index+1,
        pick(Weights, Point, Sum, Next, Pick, Probability)
    ).

note_draw(Heads, Probability, How) :-
    next_in_run(steps, 1, Number),
    note(drew(Number, Heads, Probability, How)).

%!  drawn(?Heads, ?Probability) is nondet.
%   This run drew a choice among Heads. Probability is its outcome's, and 0.0 for a value.
drawn(Heads, Probability) :-
    noted(drew(_, Heads, Probability, _)).

%!  forks(+Most, -Forks, -IsWhole) is det.
%   Forks has [Name, Pick, Weights] for at Most so many choices that this run drew before any
%   value, in order. IsWhole is `true` if it drew nothing else.
forks(Most, Forks, IsWhole) :-
    findall(Number-How, ( noted(drew(Number, _, _, How)), How \== given ), Found),
    keysort(Found, Draws),
    first_forks(Draws, Most, Forks, IsWhole).

first_forks([], _, [], true).
first_forks([_-How|Draws], Most, Forks, IsWhole) :-
    (   How \== value, Most > 0
    ->  Forks = [How|More],
        Left is Most-1,
        first_forks(Draws, Left, More, IsWhole)
    ;   Forks = [],
        IsWhole = false
    ).

%!  drawn_value(+Head, -Value) is semidet.
drawn_value(Head, Value) :-
    once(noted(value(Head, Value))).

%!  value(+Goal, -Value, +Module, +At) is nondet.
%   An answer of Goal holds, and has drawn Value.
value(Goal, Value, Module, At) :-
    answers(Goal, Module, At, Answers),
    member(Goal-_, Answers),
    (   drawn_value(Goal, Drawn)
    ->  Value = Drawn
    ;   throw(error(hybrid(no_value(Goal)), hybrid_at(At, clause)))
    ).

hybrid_messages:fault(bad_distribution(Label, Head, Needed), 'ModelError',
    "~w cannot be drawn from ~w"-[term(Head), term(Label)], "this distribution needs ~w"-[Needed]).
hybrid_messages:fault(two_values(Head), 'ModelError',
    "~w is drawn from two distributions in one world"-[term(Head)],
    "the bodies that give it a distribution must exclude each other, and have one proof").
hybrid_messages:fault(distribution_among_heads(Label), 'ModelError',
    "the distribution ~w stands among several heads"-[term(Label)], "give it a clause of its own").
hybrid_messages:fault(no_value(Goal), 'ModelError',
    "~w has no value, as it is not drawn from a distribution"-[term(Goal)],
    "value/2 reads a fact such as `normal(0,1)::x`").
