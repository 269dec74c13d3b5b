:- module(hybrid_choices,
          [ chance_literal/5,           % +Id, +Probability, +Head, +At, -Literal
            choice_literal/6,           % +Module, +Id, +Pick, +Instance, +At, -Literal
            made_up_choice/5,           % +Key, +Probabilities, +Heads, +At, -First
            weights/4,                  % +Labels, +Heads, +At, -Weights
            choice_of/2,                % +Atom, -Source
            found_choice/1              % -Choice
          ]).
:- autoload(library(lists), [member/2, nth0/3]).
:- use_module('../builtins/arithmetic').
:- use_module('../program/clauses').
:- use_module(distributions).
:- use_module(explanations).
:- use_module(limits).
:- use_module(run).

/** <module> Ground instances of probabilistic clauses

A choice with k heads takes k atoms in a row, one for each outcome. Its labels are checked when
it is first reached.
*/

:- set_prolog_flag(optimise, true).

%!  chance_literal(+Id, +Probability, +Head, +At, -Literal) is det.
%   Literal holds where the ground probabilistic fact Id does.
chance_literal(Id, Probability, Head, At, Literal) :-
    (   known_choice(Id, First)
    ->  true
    ;   new_choice(Id, Id, [Probability], [Head], At, First)
    ),
    outcome_literal(First, 0, Literal).

%!  choice_literal(+Module, +Id, +Pick, +Instance, +At, -Literal) is det.
%   Literal holds where that instance of choice Id has its Pick-th outcome, counted from 0.
choice_literal(Module, Id, Pick, Instance, At, Literal) :-
    term_attvars(Instance, []),
    !,
    term_key(Instance, '$any'(Instance), At, Key),
    (   known_choice(Id-Key, First)
    ->  true
    ;   program_choice(Module, Id, Instance, Required, Labels, Heads),
        (   run_option(semantics(clause))
        ->  shared_choice(Id, Key, Labels, Heads, At, First)
        ;   must_be_bound(Required, Module, Id, Instance, Heads, At),
            new_choice(Id-Key, Id, Labels, Heads, At, First)
        )
    ),
    outcome_literal(First, Pick, Literal).
choice_literal(Module, Id, Pick, Instance, At, Literal) :-
    copy_term_nat(Instance, Plain),
    choice_literal(Module, Id, Pick, Plain, At, Literal).

%!  made_up_choice(+Key, +Probabilities, +Heads, +At, -First) is det.
%   First is the atom of the first outcome of a choice that no clause declares.
made_up_choice(Key, Probabilities, Heads, At, First) :-
    (   known_choice(Key, First)
    ->  true
    ;   new_choice(Key, made_up, Probabilities, Heads, At, First)
    ).

known_choice(Key, First) :-
    run_field(answers, Answers),
    trie_lookup(Answers, choice(Key), First).

remember_choice(Key, First) :-
    run_field(answers, Answers),
    trie_insert(Answers, choice(Key), First).

% A sampler draws the outcome at once, where exact inference leaves it open.
outcome_literal(drawn(Drawn), Pick, Literal) :-
    !,
    ( Drawn == Pick -> Literal = 1 ; Literal = -1 ).
outcome_literal(First, Pick, Literal) :-
    Literal is First+Pick.

shared_choice(Id, Key, Labels, Heads, At, First) :-
    weights(Labels, Heads, At, Weights),
    (   known_choice(Id, First)
    ->  (   noted(shared(Id, Earlier)), Earlier \=@= Weights
        ->  throw(error(hybrid(varying_probability(Earlier, Weights)), hybrid_at(At, clause)))
        ;   true
        )
    ;   new_choice(Id, Id, Labels, Heads, At, First),
        note(shared(Id, Weights))
    ),
    remember_choice(Id-Key, First).

must_be_bound(Required, _, _, _, _, _) :-
    ground(Required),
    !.
must_be_bound(_, Module, Id, Instance, [Head|_], At) :-
    program_choice(Module, Id, Variables, Required, _, _),
    nth0(Index, Variables, Variable),
    member(Needed, Required),
    Needed == Variable,
    nth0(Index, Instance, Value),
    \+ ground(Value),
    throw(error(hybrid(unbound_choice(Head, At, Index)), hybrid_at(At, variable(Index)))).

new_choice(Key, Id, Labels, Heads, At, First) :-
    weights(Labels, Heads, At, Weights),
    (   run_option(draw(Draw))
    ->  call(Draw, Key, Weights, Heads, At, Pick),
        First = drawn(Pick)
    ;   length(Labels, Count),
        next_in_run(atoms, Count, First),
        (   run_option(names(true))
        ->  Named = Heads
        ;   Named = []
        ),
        run_field(choices, Choices),
        trie_insert(Choices, First, choice(First, Id, At, Weights, Named))
    ),
    remember_choice(Key, First).

%!  choice_of(+Atom, -Source) is det.
%   Source is the first atom of the choice that Atom is an outcome of, or else Atom itself.
choice_of(Atom, Source) :-
    run_field(choices, Choices),
    (   between(0, 1000, Pick),         % a wider choice only goes unrecognised
        First is Atom-Pick,
        trie_lookup(Choices, First, choice(_, _, _, Weights, _))
    ->  length(Weights, Count),
        ( Pick < Count -> Source = First ; Source = Atom )
    ;   Source = Atom
    ).

%!  found_choice(-Choice) is nondet.
%   Choice is choice(FirstAtom, Id, At, Weights, Heads). A weight is a float or open(Label).
found_choice(Choice) :-
    run_field(choices, Choices),
    trie_gen(Choices, _, Choice).

%!  weights(+Labels, +Heads, +At, -Weights) is det.
%   Each is a float or open(Label). It is an error if they are not those of a choice.
weights(Labels, Heads, At, Weights) :-
    weights(Labels, Heads, At, Weights, 0, Sum),
    (   Sum =< 1+1.0e-9                 % as floats, 0.33 + 0.56 + 0.11 exceeds 1
    ->  true
    ;   throw(error(hybrid(overfull_choice(Sum, Heads)), hybrid_at(At, clause)))
    ).

weights([], [], _, [], Sum, Sum).
weights([Label|Labels], [Head|Heads], At, [Weight|Weights], Sum0, Sum) :-
    (   float(Label), Label > 0.0, Label =< 1.0
    ->  Weight = Label
    ;   weight(Label, Head, At, Weight)
    ),
    (   float(Weight)
    ->  Sum1 is Sum0+Weight
    ;   Sum1 = Sum0
    ),
    weights(Labels, Heads, At, Weights, Sum1, Sum).

weight(Label, Head, At, Weight) :-
    (   nonvar(Label),
        open_label(Label, Kind)
    ->  (   run_option(open(Kinds)), memberchk(Kind, Kinds)
        ->  Weight = open(Label)
        ;   throw(error(hybrid(open_label(Kind, Label, Head)), hybrid_at(At, like(Label))))
        )
    ;   catch(( evaluate(Label, Number), Value is float(Number) ),
              error(_, _),
              throw(error(hybrid(not_a_probability(Label, Head)), hybrid_at(At, clause))))
    ),
    (   nonvar(Weight)
    ->  true
    ;   Value >= 0, Value =< 1
    ->  Weight is abs(Value)
    ;   Value > 1, Value =< 1+1.0e-9
    ->  Weight = 1.0
    ;   Value < 0, Value > -1.0e-15      % what rounding leaves of 1 - 0.9 - 0.1
    ->  Weight = 0.0
    ;   throw(error(hybrid(probability_out_of_range(Value, Head)), hybrid_at(At, clause)))
    ).

open_label(?, decision).
open_label(Label, Kind) :-
    compound(Label),
    compound_name_arity(Label, Name, _),
    (   Name == t
    ->  Kind = learnable
    ;   distribution(Label)
    ->  Kind = distribution
    ).
