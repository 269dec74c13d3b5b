:- module(hybrid_inlining,
          [ arithmetic_code/2,          % +Goal, -Code
            choice_code/6,              % +Module, +Id, +Instance, +World, -Pick, -Code
            picked/5,                   % +Module, +Id, +Instance, +World, -Pick
            is_fact/3                   % +Body, +Head, +World
          ]).
:- use_module('../builtins/arithmetic').
:- use_module('../engine/choices', [weights/4]).
:- use_module('../engine/distributions').
:- use_module('../engine/plans', [conjunction/2]).
:- use_module('../program/clauses').
:- use_module(memos).
:- use_module(worlds).

/** <module> Code for the arithmetic and the choices of a sampled model

It need not say where an error is, as the interpreter will meet that again.
*/

:- set_prolog_flag(optimise, true).

%!  arithmetic_code(+Goal, -Code) is det.
%   Goal is is/2 or a comparison. Code has what it can of that in SWI-Prolog's own arithmetic.
arithmetic_code(Value is Expression, Code) :-
    !,
    numeric(Expression, Inline, Goals, [Number is Inline, Value = Number]),
    conjunction(Goals, Code).
arithmetic_code(Comparison, Code) :-
    Comparison =.. [Test, Left, Right],
    all_numeric([Left, Right], Sides, Goals, [Inline]),
    Inline =.. [Test|Sides],
    conjunction(Goals, Code).

% The list has the goals after which Inline has the value of the expression.
numeric(Number, Number) -->
    { number(Number) },
    !.
numeric(Expression, Inline) -->
    { compound(Expression), Expression \= [_|_] },
    !,
    { compound_name_arguments(Expression, Name, Arguments) },
    all_numeric(Arguments, Inlined),
    { compound_name_arguments(Function, Name, Inlined) },
    (   { same_function(Function, Same) }
    ->  { Inline = Same }
    ;   all_evaluated(Inlined, Numbers),
        { compound_name_arguments(Plain, Name, Numbers) },
        [hybrid_arithmetic:evaluate(Plain, Inline)]
    ).
numeric(Term, Number) -->
    [( number(Term) -> Number = Term ; hybrid_arithmetic:evaluate(Term, Number) )].

all_numeric([], []) --> [].
all_numeric([Expression|Expressions], [Inline|Inlined]) -->
    numeric(Expression, Inline),
    all_numeric(Expressions, Inlined).

all_evaluated([], []) --> [].
all_evaluated([Inline|Inlined], [Number|Numbers]) -->
    ( { compound(Inline) } -> [Number is Inline] ; { Number = Inline } ),
    all_evaluated(Inlined, Numbers).

% What SWI-Prolog computes as evaluate/2 does.
same_function(X/Y, float(X/Y)).
same_function(X**Y, X**Y) :- integer(Y), Y > 0.
same_function(X^Y, X**Y) :- integer(Y), Y > 0.
same_function(Function, Function) :-
    compound_name_arity(Function, Name, Arity),
    memberchk(Name/Arity, [ (+)/2, (-)/2, (*)/2, (-)/1, abs/1, sqrt/1, exp/1, log/1, sin/1, cos/1,
                            floor/1, ceiling/1, truncate/1, float/1 ]).

%!  choice_code(+Module, +Id, +Instance, +World, -Pick, -Code) is det.
%   Code does what picked/5 does.
choice_code(Module, Id, Instance, World, Pick, (Keyed, Code)) :-
    program_choice(Module, Id, Instance, Required, Labels, Heads),
    (   Instance == []
    ->  Keyed = true,
        Key = Id-[]
    ;   Keyed = ( ( ground(Required) -> true ; hybrid_memos:give_up ),
                  (   '$term_size'(Instance, 48, _)
                  ->  Key = Id-Instance
                  ;   hybrid_memos:world_key(World, Instance, Hash), Key = Id-Hash
                  ) )
    ),
    (   Labels = [Label], distribution(Label)
    ->  Heads = [Head],
        Pick = 0,
        Label =.. [Name|Parameters],
        phrase(( all_numeric(Parameters, Inlined), all_evaluated(Inlined, Numbers) ), Goals, Draw),
        Distribution =.. [Name|Numbers],
        drawing(Distribution, Value, Condition, Call),
        Draw = [ ( Condition -> Call ; hybrid_memos:give_up ),
                 hybrid_worlds:keep_value(World, Key, Head, Value) ],
        conjunction(Goals, Fresh),
        Code = ( hybrid_worlds:has_drawn(World, Key, Head, 0) -> true ; Fresh )
    ;   (   ground(Labels), weights(Labels, Heads, 0, Weights), \+ memberchk(open(_), Weights)
        ->  Fresh = hybrid_worlds:choose(World, Key, Weights, Heads, Pick)
        ;   Fresh = hybrid_inlining:weighed(World, Key, Labels, Heads, Pick)
        ),
        Code = ( World = world(Trie, _, _), ( trie_lookup(Trie, Key, Pick) -> true ; Fresh ) )
    ).

%!  picked(+Module, +Id, +Instance, +World, -Pick) is det.
%   That instance of the choice Id has the outcome Pick.
picked(Module, Id, Instance, World, Pick) :-
    world_key(World, Instance, Key),
    program_choice(Module, Id, Instance, Required, Labels, Heads),
    ( ground(Required) -> weighed(World, Id-Key, Labels, Heads, Pick) ; give_up ).

weighed(World, Key, Labels, Heads, Pick) :-
    weights(Labels, Heads, 0, Weights),
    outcome(World, Key, Weights, Heads, 0, Pick).

%!  is_fact(+Body, +Head, +World) is semidet.
%   Body is that of a fact, certain or not, which holds.
is_fact(true, _, _).
is_fact('$chance'(Id, Probability), Head, World) :-
    World = world(Trie, _, _),
    (   trie_lookup(Trie, Id, Pick)
    ->  true
    ;   float(Probability), Probability > 0, Probability =< 1
    ->  hybrid_worlds:choose(World, Id, [Probability], [Head], Pick)
    ;   weighed(World, Id, [Probability], [Head], Pick)
    ),
    Pick == 0.
