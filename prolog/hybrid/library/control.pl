% A goal to fall back on.

:- module(control, [on_fail/2]).

%!  on_fail(:Goal, :Otherwise) is nondet.
%   The answers of Goal, or those of Otherwise in the worlds where it has none.
on_fail(Goal, Otherwise) :-
    ( call(Goal) *-> true ; call(Otherwise) ).
