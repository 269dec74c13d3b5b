:- module(hybrid_problog, []).
:- autoload(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- autoload(library(terms), [mapsubterms/3]).
:- autoload(library(varnumbers), [varnumbers/2]).
:- use_module('../engine/limits').
:- use_module('../engine/run').
:- use_module('../program/store').
:- use_module(arithmetic).

/** <module> Builtins that SWI-Prolog lacks, defines otherwise than ProbLog, or runs unguarded
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided(Head, Model, At, hybrid_problog:Call, Traits) :-
    (   total(Head, Call)
    ->  Traits = [safe]
    ;   partial(Head, Model, At, Call),
        Traits = []
    ).

total(atom(Term), atom_or_nil(Term)).
total(is_list(Term), list_or_partial(Term)).
total(simple(Term), simple(Term)).
total(primitive(Term), primitive(Term)).
total(dbreference(_), never).
total('$give_up', never).
total(nocache(_, _), always).
total(trace, always).
total(notrace, always).

partial(Generator, _, At, generate(Generator, At)) :- generator(Generator, _).
partial(cmd_args(Arguments), Model, _, setting(Model, arguments(Arguments))).
partial(numbervars(Term, Numbered), _, _, numbered(Term, 0, Numbered)).
partial(numbervars(Term, First, Numbered), _, _, numbered(Term, First, Numbered)).
partial(varnumbers(Numbered, Term), _, _, unnumbered(Numbered, Term)).
partial(sum_list(List, Sum), _, _, sum_of(List, Sum)).
partial(sumlist(List, Sum), _, _, sum_of(List, Sum)).
partial(max_member(A, B), _, _, either_way(max_member, A, B)).
partial(min_member(A, B), _, _, either_way(min_member, A, B)).
partial(term_to_atom(Term, Text), Model, _, term_and_text(Model, atom, Term, Text)).
partial(term_string(Term, Text), Model, _, term_and_text(Model, string, Term, Text)).
partial(atom_to_term(Text, Term, Bindings), Model, _, parsed(Model, Text, Term, Bindings)).
partial(throw(Ball), Model, _, throw_own(Model, Ball)).

:- public atom_or_nil/1, list_or_partial/1, simple/1, primitive/1, never/0, always/0, generate/2,
          numbered/3, unnumbered/2, sum_of/2, either_way/3,
          term_and_text/4, throw_own/2.

atom_or_nil(Term) :-
    ( atom(Term) -> true ; Term == [] ).

list_or_partial(List) :-
    '$skip_list'(_, List, Tail),
    ( var(Tail) -> true ; Tail == [] ).

simple(Term) :-
    \+ compound(Term).

primitive(Term) :-
    atomic(Term).

never :- fail.
always.

% These have no end of solutions if their condition holds, and record no rule on the way.
generator(repeat, true).
generator(between(Low, High, Value), ( var(Value), \+ short_range(Low, High) )).
generator(length(List, Length), ( var(Length), \+ is_list(List) )).
generator(member(_, List), var(List)).
generator(append(Front, _, List), ( var(Front), var(List) )).
generator(select(_, List, Rest), ( var(List), var(Rest) )).
generator(nth0(Index, List, _), ( var(Index), var(List) )).
generator(nth1(Index, List, _), ( var(Index), var(List) )).
generator(last(List, _), var(List)).

short_range(Low, High) :-
    integer(Low),
    integer(High),
    ( High-Low < 100_000 -> true ; run_option(max_rules(Max)), High-Low < 10*Max ).

term_expansion(generate_clauses, Clauses) :-
    findall(( generate(Goal, At) :- ( Endless -> counted(lists:Goal, At) ; lists:Goal ) ),
            generator(Goal, Endless),
            Clauses).

generate_clauses.

counted(Module:Goal, At) :-
    run_option(max_rules(Max)),
    Solutions = count(0),
    Module:Goal,
    arg(1, Solutions, Before),
    (   Before < Max
    ->  Count is Before+1,
        nb_setarg(1, Solutions, Count)
    ;   runaway(steps(Max), Goal, At)
    ).

numbered(Term, First, Numbered) :-
    copy_term_nat(Term, Copy),
    term_variables(Copy, Variables),
    foldl(number_variable, Variables, First, _),
    Numbered = Copy.

number_variable('$Var'(Number), Number, Next) :-
    succ(Number, Next).

unnumbered(Numbered, Term) :-
    mapsubterms(standard_variable, Numbered, Standard),
    varnumbers(Standard, Term).

standard_variable('$Var'(Number), '$VAR'(Number)).

sum_of(List, Sum) :-
    must_be(list, List),
    foldl(add, List, 0, Total),
    Sum = Total.

add(Value, Sum0, Sum) :-
    evaluate(Sum0+Value, Sum).

% ProbLog takes the list first, and SWI-Prolog last.
either_way(Extreme, First, Second) :-
    (   is_list(First), \+ is_list(Second)
    ->  call(lists:Extreme, Second, First)
    ;   call(lists:Extreme, First, Second)
    ).

term_and_text(Model, Type, Term, Text) :-
    (   var(Text)
    ->  Sink =.. [Type, Text],
        format(Sink, '~W', [Term, [quoted(true), numbervars(true), module(Model)]])
    ;   parsed(Model, Text, Term, _)
    ).

% Left to itself, the reader would run the parser that a quasi quotation names.
parsed(Model, Text, Term, Bindings) :-
    term_string(Read, Text, [module(Model), variable_names(Names), quasi_quotations(Quoted)]),
    (   Quoted == []
    ->  Term-Bindings = Read-Names
    ;   syntax_error(quasi_quotation)
    ).

% These balls steer the engine or end the process. A model's own are only reported, unless it
% passes on an error that it has caught.
throw_own(Model, Ball) :-
    (   nonvar(Ball),
        \+ ( Ball = error(hybrid(undefined(Owner, Goal)), _), Owner == Model, callable(Goal) ),
        \+ subsumes_term(error(hybrid(raised(_)), _), Ball),
        member(Reserved, [ hybrid_signal(_), unwind(_), '$aborted', time_limit_exceeded,
                           time_limit_exceeded(_), error(hybrid(_), _) ]),
        subsumes_term(Reserved, Ball)
    ->  throw(error(hybrid(thrown(Ball)), _))
    ;   throw(Ball)
    ).
