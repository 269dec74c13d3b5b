:- module(hybrid_store,
          [ create_model/2,             % +Settings, -Model
            drop_model/1,               % +Model
            is_model/1,                 % +Module
            model_mutex/2,              % +Model, -Mutex
            setting/2,                  % +Model, ?Setting
            add_setting/2,              % +Model, +Setting
            add_cores/3,                % +Cores, +Model, +At
            add_core/4,                 % +Core, +End, +Model, +At
            expect_further_facts/2,     % +Cores, +Model
            add_further_fact/3,         % +Model, +Clause, +At
            add_similar/5,              % +Model, +At, +Head, +Body, :Generator
            add_generator/5,            % +Model, +At, +Head, +Body, +Generator
            spell_out/2,                % +Model, +Head
            declare/2,                  % +Model, +Head
            stored/5,                   % +Model, ?Head, ?At, ?Body, -Stored
            stored_has/3,               % +Model, +Head, ?Kind
            ends_in_choice/1,           % +Body
            stored_choice/6             % +Model, +Id, -Instance, -Required, -Labels, -Heads
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../python').
:- use_module('../syntax/operators').
:- use_module('../syntax/sources').

/** <module> Where a model's clauses live

Each model has a temporary module. A predicate p/2 is kept there as facts
`'p/2'(Arg1, Arg2, At, Body)`, so that SWI-Prolog indexes it, and so that no name in a model can
reach or clash with a real predicate.
*/

:- meta_predicate add_similar(+, +, +, +, 0).
:- dynamic model_mutex/2.

%!  create_model(+Settings, -Model) is det.
create_model(Settings, Model) :-
    flag(hybrid_models, Number, Number+1),
    atom_concat(hybrid_model_, Number, Model),
    syntax_module(Syntax),
    set_module(Model:class(temporary)),
    set_module(Model:base(Syntax)),
    dynamic([Model:predicate/4, Model:has/2, Model:choice/5, Model:setting/1,
             Model:deferred/3, Model:record/3, Model:further/4]),
    forall(member(Setting, Settings), add_setting(Model, Setting)),
    mutex_create(Mutex),
    assertz(model_mutex(Model, Mutex)).

%!  drop_model(+Model) is det.
drop_model(Model) :-
    retractall(model_mutex(Model, _)),
    drop_sources(Model),
    forall(setting(Model, python_object(Object)), release_python(Object)),
    '$destroy_module'(Model).           % as in_temporary_module/3 does; there is no public way

%!  is_model(+Module) is semidet.
%!  model_mutex(+Model, -Mutex) is semidet.
is_model(Module) :-
    model_mutex(Module, _).

%!  setting(+Model, ?Setting) is nondet.
%!  add_setting(+Model, +Setting) is det.
setting(Model, Setting) :-
    Model:setting(Setting).

add_setting(Model, Setting) :-
    assertz(Model:setting(Setting)).

%!  add_cores(+Cores, +Model, +At) is det.
%   Store what core_clauses/3 made of the clause at At.
add_cores([], _, _).
add_cores([Core|Cores], Model, At) :-
    add_core(Core, last, Model, At),
    add_cores(Cores, Model, At).

%!  add_core(+Core, +End, +Model, +At) is det.
%   End is `first` or `last`: where the clause goes in its predicate.
add_core(choice(Id, Instance, Required, Labels, Heads), _, Model, _) :-
    assertz(Model:choice(Id, Instance, Required, Labels, Heads)).
add_core(clause(Head, Body), End, Model, At) :-
    (   Model:predicate(Head, At, Body, Stored)
    ->  true
    ;   declare(Model, Head),
        Model:predicate(Head, At, Body, Stored)
    ->  true
    ),
    (   End == last
    ->  assertz(Model:Stored)
    ;   asserta(Model:Stored)
    ),
    note_kind(Body, Model, Head).

%!  expect_further_facts(+Cores, +Model) is det.
%!  add_further_fact(+Model, +Clause, +At) is semidet.
%   A large file is nearly all facts. Once one has been checked and rewritten to Cores, others of
%   its predicate and kind are stored by its pattern.
expect_further_facts(Cores, Model) :-
    (   Cores = [clause(Head, Body)],
        compound(Head),
        Head \= _:_,
        (   Body == true
        ->  Kind-Like = certain-true
        ;   Body = '$chance'(_, _),
            Kind-Like = chance(Label)-'$chance'(At, Label)
        ),
        functor(Head, Name, Arity),
        functor(General, Name, Arity),
        \+ Model:further(General, Kind, _, _)
    ->  once(stored(Model, General, At, Like, _:Stored)),
        assertz(Model:further(General, Kind, At, Stored))
    ;   true
    ).

add_further_fact(Model, Clause, At) :-
    nonvar(Clause),
    (   Clause = ::(Label, Head)
    ->  float(Label),
        ground(Head),
        Model:further(Head, chance(Label), At, Stored)
    ;   Model:further(Clause, certain, At, Stored)
    ),
    !,
    assertz(Model:Stored).

%!  add_similar(+Model, +At, +Head, +Body, :Generator) is det.
%   Store the core clause Head :- Body once for each solution of Generator.
add_similar(Model, At, Head, Body, Generator) :-
    declare(Model, Head),
    once(stored(Model, Head, At, Body, Stored)),
    forall(Generator, assertz(Stored)),
    note_kind(Body, Model, Head).

%!  add_generator(+Model, +At, +Head, +Body, +Generator) is det.
%   As add_similar/5, but Generator runs in Model whenever those clauses are wanted.
add_generator(Model, At, Head, Body, Generator) :-
    declare(Model, Head),
    once(stored(Model, Head, At, Body, _:Stored)),
    assertz(Model:(Stored :- Generator)),
    functor(Head, Name, Arity),
    add_setting(Model, generated(Name/Arity)),
    note_kind(Body, Model, Head).

%!  spell_out(+Model, +Head) is det.
%   Store each clause of Head's predicate by itself, so that it can be erased.
spell_out(Model, Head) :-
    functor(Head, Name, Arity),
    (   setting(Model, generated(Name/Arity))
    ->  functor(General, Name, Arity),
        once(stored(Model, General, _, _, Stored)),
        findall(Stored, Stored, Clauses),
        retractall(Stored),
        forall(member(Clause, Clauses), assertz(Clause)),
        retractall(Model:setting(generated(Name/Arity)))
    ;   true
    ).

note_kind(true, _, _) :-
    !.
note_kind('$chance'(_, _), Model, Head) :-
    !,
    note(Model, Head, chances).
note_kind(Body, Model, Head) :-
    note(Model, Head, rules),
    ( ends_in_choice(Body) -> note(Model, Head, choices) ; true ).

%!  ends_in_choice(+Body) is semidet.
%   Body is that of a probabilistic clause.
ends_in_choice('$chance'(_, _)).
ends_in_choice('$choose'(_, _, _)).
ends_in_choice((_, Last)) :- subsumes_term('$choose'(_, _, _), Last).

note(Model, Head, Kind) :-
    (   Model:has(Head, Kind)
    ->  true
    ;   functor(Head, Name, Arity),
        functor(General, Name, Arity),
        assertz(Model:has(General, Kind))
    ).

%!  declare(+Model, +Head) is det.
%   Head's predicate exists, with or without clauses.
declare(Model, Head) :-
    Model:predicate(Head, _, _, _),
    !.
declare(Model, Head) :-
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    General =.. [_|Arguments],
    atomic_list_concat([Name, Arity], /, Key),
    append(Arguments, [At, Body], Columns),
    Stored =.. [Key|Columns],
    Width is Arity+2,
    dynamic(Model:Key/Width),
    ( sub_atom(Key, 0, _, _, \+) -> add_setting(Model, has_inhibitors) ; true ),
    assertz(Model:predicate(General, At, Body, Stored)).

%!  stored(+Model, ?Head, ?At, ?Body, -Stored) is nondet.
%   Head's predicate exists, and calling Stored gives its clauses.
stored(Model, Head, At, Body, Model:Stored) :-
    Model:predicate(Head, At, Body, Stored).

%!  stored_has(+Model, +Head, ?Kind) is nondet.
%   Besides plain facts, Head's predicate has `chances` (ground probabilistic facts) or `rules`,
%   and among those `choices`.
stored_has(Model, Head, Kind) :-
    Model:has(Head, Kind).

%!  stored_choice(+Model, +Id, -Instance, -Required, -Labels, -Heads) is semidet.
stored_choice(Model, Id, Instance, Required, Labels, Heads) :-
    Model:choice(Id, Instance, Required, Labels, Heads),
    !.
