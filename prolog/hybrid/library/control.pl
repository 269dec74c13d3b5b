% A goal to fall back on, and the ordered rules of library(cut).

:- module(control, [on_fail/2]).
:- use_module(library(cut)).

%!  on_fail(:Goal, :Otherwise) is nondet.
%   The answers of Goal, or those of Otherwise in the worlds where it has none.
on_fail(Goal, Otherwise) :-
    ( call(Goal) *-> true ; call(Otherwise) ).
