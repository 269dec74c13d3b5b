:- module(hybrid_code,
          [ with_code/3,                % +Module, +Options, :Goal
            code_module/1,              % -Space
            add_clause/3,               % +Head, ?Code, :Translate
            is_new/1,                   % +Part
            clause_count/1              % -Count
          ]).
:- autoload(library(modules), [in_temporary_module/3]).
:- use_module('../engine/explanations', [note/1, noted/1]).
:- use_module('../engine/grounder', [grounding/3]).
:- use_module('../engine/native', [assert_optimised/1]).
:- use_module('../engine/run').
:- use_module('../program/store', [is_model/1]).

/** <module> Where compiled code is kept
*/

:- meta_predicate
    with_code(+, +, 0),
    add_clause(+, ?, 0).

%!  with_code(+Module, +Options, :Goal) is semidet.
%   Run Goal in a grounding that may add code. That of a model goes into the model's own module,
%   and lasts as long as the snapshot of the grounding around this one.
with_code(Module, Options, Goal) :-
    Run = hybrid_grounder:grounding(Module, [code(Space, Counter)|Options], Goal),
    Counter = count(0),
    (   is_model(Module)
    ->  Space = Module,
        call(Run)
    ;   in_temporary_module(Space, true, Run)
    ).

%!  code_module(-Space) is det.
code_module(Space) :-
    run_option(code(Space, _)).

%!  add_clause(+Head, ?Code, :Translate) is det.
%   Translate binds Code. A clause that cannot be made matters only in a world that reaches it.
add_clause(Head, Code, Translate) :-
    run_option(code(Space, Counter)),
    arg(1, Counter, Before),
    Count is Before+1,
    nb_setarg(1, Counter, Count),
    (   catch(( Translate, assert_optimised(Space:(Head :- Code)) ),
              error(Formal, Where),
              ( Formal = resource_error(_), throw(error(Formal, Where)) ))
    ->  true
    ;   assertz(Space:(Head :- hybrid_memos:give_up))
    ).

%!  is_new(+Part) is semidet.
%   Part of the code has not been asked for before.
is_new(Part) :-
    \+ noted(compiled(Part)),
    note(compiled(Part)).

%!  clause_count(-Count) is det.
clause_count(Count) :-
    run_option(code(_, count(Count))).
