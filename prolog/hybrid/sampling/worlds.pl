:- module(hybrid_worlds,
          [ new_world/3,                % +Trace, +MostSteps, -World
            free_world/2,               % +World, -Size
            outcome/6,                  % +World, +Key, +Weights, +Heads, +At, -Pick
            drawn_value/3,              % +World, +Head, -Value
            forks/4,                    % +World, +Most, -Forks, -IsWhole
            log_probability/2,          % +World, -Log
            note_call/2,                % +World, +Goal
            reached_head/2              % +World, -Head
          ]).
:- use_module(library(lists), [member/2, nth0/3]).
:- autoload(library(apply), [foldl/4]).
:- use_module('../engine/distributions').
:- use_module('../program/rewrite', [helper_head/1]).

/** <module> One random world, whose choices are drawn as they are met

A world is world(Trie, Trace, Effort). The trie has the outcome of each choice under the key that
hybrid_choices gives it, so compiled code and the interpreter see the same world. Effort belongs
to hybrid_memos, whose tables are in the trie too.
*/

:- set_prolog_flag(optimise, true).
:- multifile hybrid_messages:fault/4.

%!  new_world(+Trace, +MostSteps, -World) is det.
%   Trace is `none`, or traced(Given) for a world that keeps a record of its draws. Given has
%   [Name, Pick] for the choices that are settled beforehand; forks/4 tells their names.
new_world(Trace, Most, world(Trie, Trace, effort(0, Most, none, 0, 0))) :-
    trie_new(Trie).

%!  free_world(+World, -Size) is det.
%   Size counts what was drawn and proved in it.
free_world(world(Trie, _, effort(Steps, _, _, _, _)), Size) :-
    '$trie_property'(Trie, value_count(Count)),
    trie_destroy(Trie),
    Size is Steps+Count.

%!  outcome(+World, +Key, +Weights, +Heads, +At, -Pick) is det.
%   As the closure of the option draw/1 of grounding/3.
outcome(World, Key, [open(Label)], [Head], At, 0) :-
    !,
    (   has_drawn(World, Key, Head, At)
    ->  true
    ;   random_value(Label, Head, At, Value),
        keep_value(World, Key, Head, Value)
    ).
outcome(World, Key, Weights, Heads, At, Pick) :-
    (   arg(1, World, Trie), trie_lookup(Trie, Key, Known)
    ->  Pick = Known
    ;   memberchk(open(Label), Weights)
    ->  throw(error(hybrid(distribution_among_heads(Label)), hybrid_at(At, clause)))
    ;   choose(World, Key, Weights, Heads, Pick)
    ).

:- public has_drawn/4, keep_value/4, choose/5.

has_drawn(world(Trie, _, _), Key, Head, At) :-
    trie_lookup(Trie, '$value'(Head), Source-_),
    (   Source =@= Key
    ->  true
    ;   throw(error(hybrid(two_values(Head)), hybrid_at(At, clause)))
    ).

keep_value(world(Trie, Trace, _), Key, Head, Value) :-
    trie_insert(Trie, '$value'(Head), Key-Value),
    ( Trace == none -> true ; record(Trie, [Head], 0.0, value) ).

choose(world(Trie, Trace, _), Key, Weights, Heads, Pick) :-
    (   Trace = traced(Given)
    ->  variant_sha1(Key-Weights, Name),
        (   memberchk([Name, Pick], Given)
        ->  How = given
        ;   Point is random_float,
            pick(Weights, Point, 0, Pick),
            How = [Name, Pick, Weights]
        ),
        ( nth0(Pick, Weights, Probability) -> true ; foldl(less, Weights, 1, Probability) ),
        record(Trie, Heads, Probability, How)
    ;   Point is random_float,
        pick(Weights, Point, 0, Pick)
    ),
    trie_insert(Trie, Key, Pick).

pick([], _, Pick, Pick).
pick([Weight|Weights], Point, Index, Pick) :-
    (   Point < Weight
    ->  Pick = Index
    ;   Rest is Point-Weight,
        Next is Index+1,
        pick(Weights, Rest, Next, Pick)
    ).

less(Weight, Whole, Rest) :-
    Rest is Whole-Weight.

%!  drawn_value(+World, +Head, -Value) is semidet.
drawn_value(world(Trie, _, _), Head, Value) :-
    trie_lookup(Trie, '$value'(Head), _-Value).

		 /*******************************
		 *        TRACED WORLDS         *
		 *******************************/

record(Trie, Heads, Probability, How) :-
    '$trie_property'(Trie, value_count(Number)),
    trie_insert(Trie, '$drew'(Number), draw(Heads, Probability, How)).

draws(world(Trie, _, _), Draws) :-
    findall(Number-Draw, trie_gen(Trie, '$drew'(Number), Draw), Found),
    keysort(Found, Draws).

%!  forks(+World, +Most, -Forks, -IsWhole) is det.
%   Forks has [Name, Pick, Weights] for at Most so many choices that World drew before any value,
%   in order. IsWhole is `true` if it drew nothing else.
forks(World, Most, Forks, IsWhole) :-
    draws(World, Draws),
    first_forks(Draws, Most, Forks, IsWhole).

first_forks([], _, [], true).
first_forks([_-draw(_, _, How)|Draws], Most, Forks, IsWhole) :-
    (   How == given
    ->  first_forks(Draws, Most, Forks, IsWhole)
    ;   How \== value, Most > 0
    ->  Forks = [How|More],
        Left is Most-1,
        first_forks(Draws, Left, More, IsWhole)
    ;   Forks = [],
        IsWhole = false
    ).

%!  log_probability(+World, -Log) is det.
%   Of the outcomes that it has drawn. A value has the probability 0.
log_probability(World, Log) :-
    draws(World, Draws),
    (   member(_-draw(_, Probability, _), Draws), Probability =< 0
    ->  Log is -inf
    ;   foldl(add_log, Draws, 0.0, Log)
    ).

add_log(_-draw(_, Probability, _), Before, Sum) :-
    Sum is Before+log(Probability).

%!  note_call(+World, +Goal) is det.
%   Goal was called or proved.
note_call(world(Trie, _, _), Goal) :-
    (   '$term_size'(Goal, 2000, _), ground(Goal)
    ->  trie_update(Trie, '$called'(Goal), true)
    ;   true
    ).

%!  reached_head(+World, -Head) is nondet.
%   Head belongs to a choice that was drawn, and has been given to note_call/2.
reached_head(World, Head) :-
    draws(World, Draws),
    member(_-draw(Heads, _, _), Draws),
    member(Head, Heads),
    \+ helper_head(Head),
    arg(1, World, Trie),
    trie_lookup(Trie, '$called'(Head), _).

hybrid_messages:fault(two_values(Head), 'ModelError',
    "~w is drawn from two distributions in one world"-[term(Head)],
    "the bodies that give it a distribution must exclude each other, and have one proof").
hybrid_messages:fault(distribution_among_heads(Label), 'ModelError',
    "the distribution ~w stands among several heads"-[term(Label)], "give it a clause of its own").
