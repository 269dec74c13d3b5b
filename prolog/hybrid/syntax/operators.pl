:- module(hybrid_operators, [syntax_module/1]).

/** <module> The operators of model files

They live in a module of their own, so that no other code is read with them.
*/

%!  syntax_module(-Module) is det.
%   Module holds the operators, for the module/1 option of read_term/2 and write_term/2.
syntax_module(hybrid_model_syntax).

operator(1200, xfx, [(<-)]).
operator(1000, xfx, [(::), (~)]).
operator(1000, xfy, [&]).
operator(900, fy, [not]).
operator(700, yfx, [(=>)]).
operator(700, xfx, [~=, ~==, ~=/=, ~<, ~=<, ~>, ~>=]).
operator(500, yfx, [#, ><, xor]).
% To ProbLog these are ordinary names, as in `0.5::table`. The reader lets directives use them.
operator(0, fx, [ (dynamic), (discontiguous), (initialization), (meta_predicate),
                  (module_transparent), (multifile), (public), (table), (thread_local),
                  (thread_initialization), (volatile), ($) ]).
operator(0, fy, [tnot]).

declare :-
    syntax_module(Module),
    set_module(Module:base(system)),
    forall(operator(Priority, Type, Names), op(Priority, Type, Module:Names)).

:- initialization(declare, now).
