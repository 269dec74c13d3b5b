:- module(hybrid_shapes,
          [ shape/3,                    % +Home, +Goal, -Shape
            is_compiled/2,              % +Home, +Head
            has_one_clause/2            % +Home, +Goal
          ]).
:- use_module('../engine/analysis', [predicate_traits/4]).
:- use_module('../engine/distributions', [distribution/1]).
:- use_module('../engine/explanations', [note/1, noted/1]).
:- use_module('../program/clauses').
:- use_module('../program/store').

/** <module> What kind of code a predicate needs in a sample
*/

most_clauses(2000).

%!  shape(+Home, +Goal, -Shape) is det.
%   Shape is `certain` or `chances` if Goal's predicate is a model's ground facts, `choices` for
%   other facts, `helper` for rules that are neither uncertain nor recursive, and otherwise `rules`;
%   or valued(Shape) if a label may be a distribution.
shape(Home, Goal, Shape) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    (   noted(shape(Home, Name, Arity, Known))
    ->  Shape = Known
    ;   (   is_inhibited(Home, Head)
        ->  Shape = rules
        ;   is_model(Home), \+ stored_has(Home, Head, rules)
        ->  ( stored_has(Home, Head, chances) -> Shape = chances ; Shape = certain )
        ;   \+ is_compiled(Home, Head)
        ->  Shape = valued(rules)
        ;   predicate_traits(Home, Head, [], _)
        ->  Shape = helper
        ;   ( rule_body(Home, Head, Body), \+ is_choice(Body) -> Plain = rules ; Plain = choices ),
            ( may_draw_value(Home, Head) -> Shape = valued(Plain) ; Shape = Plain )
        ),
        note(shape(Home, Name, Arity, Shape))
    ).

is_choice('$chance'(_, _)).
is_choice('$choose'(_, _, _)).

may_draw_value(Home, Head) :-
    rule_body(Home, Head, Body),
    ( Body = (_, Last) -> true ; Last = Body ),
    subsumes_term('$choose'(_, 0, _), Last),
    arg(1, Last, Id),
    program_choice(Home, Id, _, _, [Label], _),
    ( var(Label) ; distribution(Label) ),
    !.

%!  is_compiled(+Home, +Head) is semidet.
%   The clauses of Head's predicate are compiled beforehand. Where they are many, or may change,
%   each is translated when it matches.
is_compiled(Home, Head) :-
    (   is_model(Home)
    ->  \+ ( stored(Home, Head, _, _, Stored), is_long(Stored) ),
        functor(Head, Name, Arity),
        \+ setting(Home, generated(Name/Arity))
    ;   \+ predicate_property(Home:Head, ssu),
        \+ predicate_property(Home:Head, dynamic),
        \+ is_long(Home:Head)
    ).

is_long(Head) :-
    most_clauses(Most),
    predicate_property(Head, number_of_clauses(Count)),
    Count > Most.

%!  has_one_clause(+Home, +Goal) is semidet.
%   No other clause of a compiled predicate can match Goal.
has_one_clause(Home, Goal) :-
    clause_source(Home, Goal, _, _, Source),
    findall(x, Source, [_]).
