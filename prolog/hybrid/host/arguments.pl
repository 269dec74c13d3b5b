:- module(hybrid_arguments,
          [ check_options/2,            % +Options, +Known
            check_module/1,             % @Module
            check_goal/2,               % +Module, @Goal
            as_list/2                   % +Given, -List
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/3]).
:- use_module('../builtins/forms', [control/4]).
:- use_module('../program/store').

/** <module> Checks on what the predicates of library(hybrid) are given
*/

%!  check_options(+Options, +Known) is det.
%   Known has each option with the types of its arguments, as in seed(integer).
check_options(Options, Known) :-
    must_be(list, Options),
    forall(member(Option, Options), check_option(Known, Option)).

check_option(Known, Option) :-
    must_be(nonvar, Option),
    Option =.. [Name|Values],
    member(Typed, Known),
    Typed =.. [Name|Types],
    maplist(must_be, Types, Values),
    !.
check_option(Known, Option) :-
    findall(Name/Arity, ( member(Typed, Known), functor(Typed, Name, Arity) ), Names),
    format(atom(Advice), 'the options are ~q', [Names]),
    refuse(domain_error(option, Option), Advice).

%!  check_module(@Module) is det.
%   Prolog would make an unloaded model's module anew, and look for its goals in `user`.
check_module(Module) :-
    (   var(Module)
    ->  refuse(instantiation_error,
               'the model is unbound; at the top level, $Model is the one from an earlier query')
    ;   sub_atom(Module, 0, _, _, hybrid_model_),
        \+ is_model(Module)
    ->  refuse(existence_error(model, Module), 'it has been unloaded')
    ;   true
    ).

%!  check_goal(+Module, @Goal) is det.
%   Refuse a query or an observation that Prolog would run, but not as it was meant.
check_goal(_, Goal) :-
    subsumes_term('|'(_, _), Goal),
    !,
    refuse(domain_error(goal, Goal), 'for A given B, ask prob(A, B, P); for either, write (A ; B)').
check_goal(Module, Goal) :-
    ( is_model(Module) -> true ; check_parts(Goal) ).

check_parts(Goal) :-
    var(Goal),
    !.
check_parts([Head|Tail]) :-            % Prolog would consult its members
    !,
    refuse(type_error(callable, [Head|Tail]),
           'a list is not a goal; for a conjunction, write (A, B)').
check_parts(Module:Goal) :-
    !,
    check_module(Module),
    (   is_model(Module),
        has_own_conditions(Module)
    ->  refuse(permission_error(call, model, Module:Goal),
               'its evidence and semantics count only if it qualifies all of the first argument, \c
                as in Model:(a, b) or Model:[a, b]')
    ;   check_goal(Module, Goal)
    ).
check_parts(Goal) :-
    forall(( control(Goal, Parts, _, _), member(Part, Parts) ), check_parts(Part)).

has_own_conditions(Model) :-
    (   member(Head, [evidence(_), evidence(_, _)]),
        stored(Model, Head, _, _, _)
    ;   setting(Model, option(semantics(clause)))
    ).

refuse(Formal, Advice) :-
    throw(error(Formal, context(_, Advice))).

%!  as_list(+Given, -List) is det.
%   Given is a list, or a lone member.
as_list(Given, List) :-
    ( is_list(Given) -> List = Given ; List = [Given] ).
