:- module(hybrid_database, []).
:- autoload(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../engine/native').
:- use_module('../engine/routes').
:- use_module('../program/loader').
:- use_module('../program/rewrite').
:- use_module('../program/store').
:- use_module('../syntax/sources').

/** <module> Builtins that read and change the program

A change lasts until the end of the grounding that made it. As in ProbLog, it holds in every
world, even if an uncertain goal came before it.
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided(Head, Model, At, hybrid_database:Call, Traits) :-
    (   reads(Head, Model, Call)
    ->  Traits = []
    ;   changes(Head, Model, At, Call),
        Traits = [open, state]          % what it adds may be uncertain
    ).

reads(clause(Head, Body), Model, written_clause(Model, Head, Body, _)).
reads(clause(Head, Body, Label), Model, written_clause(Model, Head, Body, Label)).
reads(current_predicate(Indicator), Model, defined(Model, Indicator)).
reads(recorded(Key, Term), Model, record(Model, Key, Term, _)).
reads(recorded(Key, Term, Id), Model, record(Model, Key, Term, Id)).
reads(instance(Id, Term), Model, record(Model, _, Term, Id)).
reads(current_key(Key), Model, record_key(Model, Key)).

changes(assert(Clause), Model, At, add(Model, At, last, Clause)).
changes(assertz(Clause), Model, At, add(Model, At, last, Clause)).
changes(asserta(Clause), Model, At, add(Model, At, first, Clause)).
changes(retract(Clause), Model, _, remove(Model, Clause)).
changes(retractall(Head), Model, _, remove_all(Model, Head)).
changes(recorda(Key, Term), Model, _, add_record(Model, asserta, Key, Term, _)).
changes(recorda(Key, Term, Id), Model, _, add_record(Model, asserta, Key, Term, Id)).
changes(recordz(Key, Term), Model, _, add_record(Model, assertz, Key, Term, _)).
changes(recordz(Key, Term, Id), Model, _, add_record(Model, assertz, Key, Term, Id)).
changes(seq(Number), Model, _, next_number(Model, Number)).
changes(erase(Id), Model, _, erase_record(Model, Id)).
changes(Directive, Model, At, obey_late(Model, At, Directive)) :-
    functor(Directive, Name, Arity),
    memberchk(Name/Arity, [ consult/1, ensure_loaded/1, use_module/1, use_module/2, unknown/1,
                            (dynamic)/1, csv_load/2, csv_load/3, sqlite_load/1 ]).

:- public written_clause/4, defined/2, record/4, record_key/2, add/4, remove/2, remove_all/2,
          add_record/5, erase_record/2, next_number/2, obey_late/3.

written_clause(Model, Head, Body, Label) :-
    ( var(Head) -> true ; must_be(callable, Head) ),
    stored(Model, Head, _, Core, Stored),
    call(Stored),
    is_written(Core, Model, Body, Label).

is_written(Core, Model, Body, Label) :-
    written_body(Core, Model, Written, Found),
    Body-Label = Written-Found.

written_body('$chance'(_, Label), _, true, Label) :-
    !.
written_body(Core, Model, Body, Label) :-
    ( Core = (Body, Choose) ; Core = Choose, Body = true ),
    Choose = '$choose'(Id, Pick, Instance),
    !,
    stored_choice(Model, Id, Instance, _, Labels, _),
    nth0(Pick, Labels, Label).
written_body(Body, _, Body, 1.0).

defined(Model, Name/Arity) :-
    stored(Model, Head, _, _, _),
    functor(Head, Name, Arity).

add(Model, At, End, Clause) :-
    must_be(callable, Clause),
    (   Clause = (:- _)
    ->  throw(error(hybrid(not_a_head(Clause)), _))
    ;   unwritten_places(1, Id),
        core_clauses(Clause, Id, Cores)
    ),
    (   Cores = [clause(Head, true)]
    ->  change_to(Model, Head, Change)
    ;   Change = rules
    ),
    forall(member(Core, Cores), add_core(Core, End, Model, At)),
    program_changed(Change).

% A predicate of plain facts is called where it is stored, so nothing has to be compiled again.
change_to(Model, Head, Change) :-
    (   \+ \+ stored(Model, Head, _, _, _),
        \+ stored_has(Model, Head, _)
    ->  Change = facts
    ;   Change = rules
    ).

remove(Model, Clause) :-
    must_be(callable, Clause),
    ( Clause = (Labelled :- Body) -> true ; Labelled = Clause, Body = true ),
    ( subsumes_term(::(_, _), Labelled) -> Labelled = ::(Label, Head) ; Head = Labelled ),
    must_be(callable, Head),
    change_to(Model, Head, Change),
    spell_out(Model, Head),
    stored(Model, Head, _, Core, Stored),
    clause(Stored, true, Reference),
    is_written(Core, Model, Body, Label),
    erase(Reference),
    program_changed(Change).

remove_all(Model, Head) :-
    must_be(callable, Head),
    change_to(Model, Head, Change),
    declare(Model, Head),
    spell_out(Model, Head),
    stored(Model, Head, _, _, Stored),
    retractall(Stored),
    program_changed(Change).

record(Model, Key, Term, Id) :-
    Model:record(Key, Term, Id).

record_key(Model, Key) :-
    setof(Known, Term^Id^record(Model, Known, Term, Id), Keys),
    member(Key, Keys).

add_record(Model, Assert, Key, Term, Id) :-
    must_be(nonvar, Key),
    flag(hybrid_records, Id, Id+1),
    call(Assert, Model:record(Key, Term, Id)),
    program_changed(facts).

erase_record(Model, Id) :-
    must_be(integer, Id),
    retract(Model:record(_, _, Id)),
    !,
    program_changed(facts).

next_number(Model, Number) :-
    ( retract(Model:setting(sequence(Last))) -> true ; Last = 0 ),
    Next is Last+1,
    add_setting(Model, sequence(Next)),
    Number = Next.

% The goals that a file runs at its start are due at once, since the grounding has begun.
obey_late(Model, At, Directive) :-
    findall(Place-Goal, setting(Model, start(Place, Goal)), Before),
    add_clause(Model, (:- Directive), At),
    finish_loading(Model),
    program_changed(rules),
    findall(Place-Goal, setting(Model, start(Place, Goal)), After),
    append(Before, New, After),
    forall(member(Place-Goal, New),
           ( native_goal(Goal, Model, Place, Call), forall(Call, true) )).
