:- module(hybrid_writer, [term_text/2]).
:- use_module(operators).

/** <module> From terms to text, spaced as ProbLog spaces it

    ?- term_text(p([1,2], 'A', (a,b;c), X), Text).
    Text = "p([1, 2],'A',(a, b); c,X1)".

The text reads back as the same term, except that the goal `not G` is written `\+G`.
*/

:- set_prolog_flag(optimise, true).

%!  term_text(@Term, -Text:string) is det.
term_text(Term, Text) :-
    (   nonvar(Term), Term = not(Goal)
    ->  term_text(\+ Goal, Text)
    ;   flat(Term)
    ->  format(string(Text), '~q', [Term])
    ;   cyclic_term(Term)
    ->  type_error(acyclic_term, Term)
    ;   copy_term_nat(Term, Copy),
        term_variables(Copy, Variables),
        name_variables(Variables, 1),
        pieces(Copy, Pieces, []),
        atomics_to_string(Pieces, Text)
    ).

% Nearly all answers are like this, and SWI-Prolog writes them as ProbLog does.
flat(Term) :-
    compound(Term),
    compound_name_arity(Term, Name, _),
    \+ special_name(Name),
    \+ current_op(_, _, Name),
    \+ ( arg(_, Term, Argument),
         ( float(Argument) -> has_exponent(Argument) ; \+ atomic(Argument) ) ).

term_expansion(special_names, Clauses) :-
    syntax_module(Module),
    findall(special_name(Name),
            ( current_op(_, _, Module:Name) ; Name = '[|]' ; Name = '$VAR' ),
            Clauses).

special_names.

has_exponent(Number) :-
    float(Number),
    float_class(Number, normal),
    ( abs(Number) < 1.0e-4 ; abs(Number) >= 1.0e15 ),
    !.

name_variables([], _).
name_variables(['$variable'(Index)|Variables], Index) :-
    Next is Index+1,
    name_variables(Variables, Next).

pieces(Number) -->
    { has_exponent(Number),
      format(string(Text), '~q', [Number]),
      split_string(Text, "e", "", [Digits, Power]) },
    !,
    exponential(Digits, Power).
pieces(Term) -->
    { \+ compound(Term) },
    !,
    quoted(Term).
pieces('$variable'(Index)) -->
    !,
    ['X', Index].
pieces([Head|Tail]) -->
    !,
    ['['], argument(Head), tail(Tail), [']'].
pieces((Left, Right)) -->
    !,
    operand(Left, 999), [', '], operand(Right, 1000).
pieces((Left; Right)) -->
    !,
    alternative(Left, 1099), ['; '], alternative(Right, 1100).
pieces({Term}) -->
    !,
    ['{'], pieces(Term), ['}'].
pieces(Term) -->
    { infix(Term, Name, _, LeftMax, RightMax), Term =.. [_, Left, Right] },
    !,
    { phrase(operand(Left, LeftMax), Before), phrase(operand(Right, RightMax), After) },
    joined(Before, Name, After).
pieces(Term) -->
    { prefix(Term, Name, _, Max), arg(1, Term, Operand) },
    !,
    { phrase(operand(Operand, Max), After), After = [First|_] },
    [Name], gap_after_prefix(Name, First), list(After).
pieces(Term) -->
    { compound_name_arguments(Term, Name, Arguments) },
    quoted(Name), ['('], arguments(Arguments), [')'].

% As Python writes it: 1e-07, not 1.0e-7.
exponential(Digits, Power) -->
    {   number_string(Exponent, Power),
        ( string_concat(Short, ".0", Digits) -> true ; Short = Digits ),
        ( Exponent < 0 -> Sign = (-) ; Sign = (+) ),
        Size is abs(Exponent),
        format(string(Text), '~we~w~|~`0t~d~2+', [Short, Sign, Size])
    },
    [Text].

quoted(Atomic) -->
    { format(string(Text), '~q', [Atomic]) },
    [Text].

list([]) --> [].
list([Piece|Pieces]) --> [Piece], list(Pieces).

arguments([]) --> [].
arguments([Last]) --> !, argument(Last).
arguments([First|Rest]) --> argument(First), [','], arguments(Rest).

argument(Term) --> { Term = (_;_) ; atom(Term) }, !, pieces(Term).
argument(Term) --> operand(Term, 999).

tail([]) --> !.
tail([Head|Tail]) --> !, [', '], argument(Head), tail(Tail).
tail(Term) --> [' | '], argument(Term).

alternative(Term, _) --> { Term = (_,_) }, !, ['('], pieces(Term), [')'].
alternative(Term, Max) --> operand(Term, Max).

operand(Term, Max) -->
    { priority(Term, Priority), Priority > Max },
    !,
    ['('], pieces(Term), [')'].
operand(Term, _) -->
    pieces(Term).

priority(Term, Priority) :- infix(Term, _, Priority, _, _), !.
priority(Term, Priority) :- prefix(Term, _, Priority, _), !.
priority(Term, 1201) :- atom(Term), syntax_module(Module), current_op(_, _, Module:Term).

infix(Term, Name, Priority, LeftMax, RightMax) :-
    operator(Term, 2, Name, Priority, Type),
    Below is Priority-1,
    memberchk(Type-LeftMax-RightMax, [xfx-Below-Below, xfy-Below-Priority, yfx-Priority-Below]).

prefix(Term, Name, Priority, Max) :-
    operator(Term, 1, Name, Priority, Type),
    \+ ( arg(1, Term, Operand), number(Operand) ),      % -(1) is not -1
    Below is Priority-1,
    memberchk(Type-Max, [fx-Below, fy-Priority]).

operator(Term, Arity, Name, Priority, Type) :-
    compound(Term),
    compound_name_arity(Term, Name, Arity),
    atom(Name),
    Name \== '.',
    syntax_module(Module),
    current_op(Priority, Type, Module:Name).

% Blanks go only where two tokens would fuse.
joined(Before, Name, After) -->
    { After = [First|_] },
    list(Before),
    (   { starts_with(csymf, Name) ; starts_with(prolog_symbol, First) }
    ->  [' ', Name, ' ']
    ;   [Name]
    ),
    list(After).

gap_after_prefix(Name, First) -->
    (   { starts_with(csymf, Name) ; \+ starts_with(csymf, First), First \== '[' }
    ->  [' ']
    ;   []
    ).

starts_with(Type, Text) :-
    sub_atom(Text, 0, 1, _, Char),
    char_type(Char, Type).
