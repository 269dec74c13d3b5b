:- module(hybrid_catalogue,
          [ builtin/5,                  % +Head, +Model, ?At, -Call, -Traits
            swi_qualifier/1,            % +Name
            swi_defines/1               % +Head
          ]).
:- use_module('../program/store').
:- use_module(arithmetic).
:- use_module(allowed).
:- use_module(picks).
:- use_module(printing).
:- use_module(problog).

/** <module> What a model can call besides its own predicates

Every goal of a model is looked up here, whether it was written or built at run time. What is
not listed cannot be reached, unless the model is trusted.
*/

:- multifile provided/5.

%!  provided(+Head, +Model, ?At, -Call, -Traits) is semidet.
%   Hook: Head, whose arguments may all be unbound, is a builtin that Call runs for the clause of
%   Model at At. Call is qualified; if its predicate has a meta_predicate declaration, the goals
%   and closures among its arguments are taken as the model's. Traits is a sorted list out of
%   `prints`, `state` (it changes the program) and `safe` (it raises no error).

%!  builtin(+Head, +Model, ?At, -Call, -Traits) is semidet.
%   As provided/5, for all builtins.
builtin(Head, _, _, Call, []) :-
    arithmetic_goal(Head, Call),
    !.
builtin(Head, Model, _, hybrid_external:call_function(Model, Head), []) :-
    \+ \+ setting(Model, function(Head, _)),
    !.
builtin(Head, Model, At, Call, Traits) :-
    provided(Head, Model, At, Call, Traits),
    !.
builtin(Head, Model, _, Module:Head, Traits) :-
    allowed(Head, Model, Module, Traits),
    !.
builtin(Head, Model, _, hybrid_trusted:Head, [state]) :-
    setting(Model, trusted),
    Head \= _:_,
    swi_defines(Head).

%!  swi_qualifier(+Name) is semidet.
%   In a model, `Name:Goal` is the builtin Goal, and not a goal in a scope.
swi_qualifier(Name) :-
    atom(Name),
    ( Name == system -> true ; once(allowed_library(_, Name)) ).

%!  swi_defines(+Head) is semidet.
%   SWI-Prolog has such a predicate, whether or not a model may call it.
swi_defines(Head) :-
    predicate_property(hybrid_trusted:Head, visible).

:- set_module(hybrid_trusted:base(user)).
