% Where ProbLog's library(apply) differs from SWI-Prolog's, which supplies the rest.

:- module(apply, [foldl_noinit/3, scanl/4, scanl/5, scanl/6, scanl/7]).

%!  foldl_noinit(:Goal, +List, -Result) is nondet.
%   As foldl/4, starting from the first member.
foldl_noinit(Goal, [First|Rest], Result) :-
    apply:foldl(Goal, Rest, First, Result).

%!  scanl(:Goal, +List..., +Start, -Steps) is nondet.
%   Steps has the value after each member, and not Start itself.
scanl(Goal, A, Start, Steps) :- apply:scanl(Goal, A, Start, [_|Steps]).
scanl(Goal, A, B, Start, Steps) :- apply:scanl(Goal, A, B, Start, [_|Steps]).
scanl(Goal, A, B, C, Start, Steps) :- apply:scanl(Goal, A, B, C, Start, [_|Steps]).
scanl(Goal, A, B, C, D, Start, Steps) :- apply:scanl(Goal, A, B, C, D, Start, [_|Steps]).
