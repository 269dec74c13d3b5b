:- module(hybrid_external, []).
:- autoload(library(lists), [member/2]).
:- use_module('../program/loader').
:- use_module('../program/paths').
:- use_module('../program/rows').
:- use_module('../program/store').
:- use_module('../program/turns').
:- use_module('../python').
:- use_module('../syntax/operators').
:- use_module('../syntax/reader').
:- use_module('../syntax/values').
:- use_module(arithmetic).

/** <module> Facts from tables, and predicates written in Python

hybrid/formats/facts.py, hybrid/bridge/functions.py and hybrid/extern/ are the other ends.
*/

:- multifile hybrid_loader:directive/3, hybrid_bridge:request/2.

hybrid_loader:directive(csv_load(File, Name), Model, At) :-
    hybrid_loader:directive(csv_load(File, Name, []), Model, At).
hybrid_loader:directive(csv_load(File, Given, Options), Model, At) :-
    must_be(ground, File-Given-Options),
    must_be(text, Given),
    atom_string(Name, Given),
    model_path(Model, At, File, Path),
    term_value(Options, Value),
    python('hybrid.formats.facts:csv_facts'(Path, Name, Value), Table),
    add_table(Model, At, Table).
hybrid_loader:directive(sqlite_load(File), Model, At) :-
    must_be(ground, File),
    model_path(Model, At, File, Path),
    python('hybrid.formats.facts:sqlite_facts'(Path), Tables),
    forall(member(Table, Tables), add_table(Model, At, Table)).
hybrid_loader:directive('$load'(Path), Model, _) :-
    file_name_extension(_, py, Path),
    (   \+ setting(Model, trusted)
    ->  throw(error(hybrid(untrusted(Path)), _))
    ;   first_load(Model, Path)
    ->  python('hybrid.extern.loading:load_module'(Path), Functions),
        forall(member(Function, Functions), add_function(Model, Function))
    ;   true
    ).

hybrid_bridge:request(add_functions(Model, Functions), true) :-
    forall(member(Function, Functions), add_function(Model, Function)).
hybrid_bridge:request(defines(Model, Name, Arity), Answer) :-
    functor(Head, Name, Arity),
    ( stored(Model, Head, _, _, _) -> Answer = yes ; Answer = no ).
hybrid_bridge:request(parse(Text), Value) :-
    syntax_module(Module),
    read_goal(Module, Text, Term, _),
    term_value(Term, Value).
hybrid_bridge:request(evaluate(Value), Number) :-
    value_term(Value, Expression),
    evaluate(Expression, Number).

add_function(Model, -(Name, Arity, Function)) :-
    functor(Head, Name, Arity),
    retractall(Model:setting(function(Head, _))),
    add_setting(Model, function(Head, Function)).

:- public call_function/2.
call_function(Model, Goal) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    once(setting(Model, function(Head, Function))),
    Goal =.. [_|Arguments],
    term_value(Arguments, Values),
    out_of_turn(Model, python('hybrid.bridge.functions:answers'(Function, Values), Answers)),
    member(Answer, Answers),
    value_term(Answer, Found),
    Arguments = Found.
