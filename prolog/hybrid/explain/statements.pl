:- module(hybrid_statements, []).
:- use_module(library(lists), [member/2]).
:- use_module('../syntax/reader').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').

/** <module> The requests of hybrid/api/statements.py, which serves the shell
*/

:- multifile hybrid_bridge:request/2.

hybrid_bridge:request(statement(Model, Text), Value) :-
    read_goal(Model, Text, Term, Bindings),
    named(Bindings, Named),
    term_value([Term, Named], Value).
hybrid_bridge:request(texts(Values), Texts) :-
    findall(Text, ( member(Value, Values), value_term(Value, Term), term_text(Term, Text) ), Texts).

named([], []).
named([Name=Variable|Bindings], [[Name, Variable]|Named]) :-
    named(Bindings, Named).
