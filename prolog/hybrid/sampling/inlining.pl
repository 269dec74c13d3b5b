:- module(hybrid_inlining,
          [ arithmetic_code/2,          % +Goal, -Code
            choice_code/6,              % +Module, +Id, +Instance, +World, -Pick, -Code
            value_code/5,               % +Goal, -Value, +Prove, +World, -Code
            fact_code/5,                % +Shape, +Home, +Goal, +World, -Code
            if_ground/4,                % +Goal, +Then, +Else, -Code
            is_fact/3                   % +Body, +Head, +World
          ]).
:- use_module('../builtins/arithmetic').
:- use_module('../engine/choices', [weights/4]).
:- use_module('../engine/distributions').
:- use_module('../engine/plans', [conjunction/2]).
:- use_module('../program/clauses').
:- use_module(code).
:- use_module(memos).
:- use_module(worlds).

/** <module> Code for the goals that call no clause: arithmetic, choices, values and facts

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
%   Code gives the outcome of that instance of the choice Id.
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
        distribution_code(Distribution, Value, Condition, Call),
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

% The same for a choice that is made up at run time.
:- public picked/5, weighed/5.
picked(Module, Id, Instance, World, Pick) :-
    world_key(World, Instance, Key),
    program_choice(Module, Id, Instance, Required, Labels, Heads),
    ( ground(Required) -> weighed(World, Id-Key, Labels, Heads, Pick) ; give_up ).

weighed(World, Key, Labels, Heads, Pick) :-
    weights(Labels, Heads, 0, Weights),
    outcome(World, Key, Weights, Heads, 0, Pick).

%!  value_code(+Goal, -Value, +Prove, +World, -Code) is det.
%   Code runs value/2, given the code that proves Goal.
value_code(Goal, Value, Prove, World, (Find, Value = Number)) :-
    open_part(Goal, Open),
    Drawn = hybrid_worlds:drawn_value(World, Goal, Number),
    Find = ( ground(Open), Drawn -> true ; Prove, ( Drawn -> true ; hybrid_memos:give_up ) ).

% All proofs of a goal that has a value are tried, as a second value is an error.
:- public drawing/4.
drawing(Goal, Prove, World, Floor) :-
    (   ground(Goal)
    ->  ( call(Prove, World, Floor), \+ drawn_value(World, Goal, _) -> true
        ; drawn_value(World, Goal, _)
        )
    ;   call(Prove, World, Floor)
    ).

%!  if_ground(+Goal, +Then, +Else, -Code) is det.
if_ground(Goal, Then, Else, Code) :-
    open_part(Goal, Open),
    ( Open == [] -> Code = (true, Then) ; Code = ( ground(Open) -> Then ; Else ) ).

open_part(Goal, Open) :-
    term_variables(Goal, Variables),
    ( Variables = [Only] -> Open = Only ; Open = Variables ).

%!  fact_code(+Shape, +Home, +Goal, +World, -Code) is det.
%   Facts are read where the model stores them.
fact_code(Shape, Home, Goal, World, Code) :-
    clause_source(Home, Goal, _, Body, Source),
    ( code_module(Home) -> Source = Home:Call ; Call = ( Match = Source, call(Match) ) ),
    (   Shape == certain
    ->  Body = true,
        Code = Call
    ;   Code = ( Call, hybrid_inlining:is_fact(Body, Goal, World) )
    ).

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
