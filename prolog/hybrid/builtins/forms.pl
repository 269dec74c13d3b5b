:- module(hybrid_forms,
          [ control/4,                  % ?Goal, -Parts, -Rebuilt, -NewParts
            shorthand/3,                % +Goal, +Module, -Expansion
            extend/3,                   % +Closure, +Arguments, -Goal
            lambda_goal/3               % +Lambda, +Arguments, -Goal
          ]).
:- use_module(library(lists), [append/3]).
:- use_module('../program/store').

/** <module> Control constructs, and the builtins that are shorthand for them

The analysis, the compiler of certain code and the interpreter all read a body through these.
*/

%!  control(?Goal, -Parts, -Rebuilt, -NewParts) is semidet.
%   Goal is a control construct over the goals Parts. Rebuilt is the same one over NewParts.
control((A, B), [A, B], (C, D), [C, D]).
control((A ; B), [A, B], (C ; D), [C, D]).
control((A -> B), [A, B], (C -> D), [C, D]).
control((A *-> B), [A, B], (C *-> D), [C, D]).
control(\+ A, [A], \+ C, [C]).
control(call(A), [A], call(C), [C]).
control(!, [], !, []).
control(true, [], true, []).

%!  shorthand(+Goal, +Module, -Expansion) is semidet.
%   Goal means Expansion, unless the program defines Goal's predicate itself.
shorthand(not(Goal), _, \+ Goal) :- !.
shorthand(once(Goal), _, (call(Goal) -> true)) :- !.
shorthand(ignore(Goal), _, (call(Goal) -> true ; true)) :- !.
shorthand(forall(Goal, Test), _, \+ (call(Goal), \+ Test)) :- !.
shorthand(_^Goal, _, call(Goal)) :- !.
shorthand('|'(Either, Or), Module, (Either ; Or)) :- !, \+ is_model(Module).
shorthand('$reduce'(Findall, Rest), _, (Findall, Rest)) :- !.
shorthand('$sorted'(Sort, Rest), _, (Sort, Rest)) :- !.
shorthand('$shared'(Goal), _, Goal) :- !.
shorthand(phrase(Body, List), _, phrase(Body, List, [])) :- !.
shorthand(phrase(Body, List, Rest), _, call((Start = List, End = Rest, Goal))) :-
    !,
    nonvar(Body),
    dcg_translate_rule((phrase --> Body), (phrase(Start, End) :- Goal)).
shorthand(apply(Closure, Arguments), _, call(Goal)) :-
    !,
    is_list(Arguments),
    extend(Closure, Arguments, Goal).
shorthand(Goal, Module, Expansion) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [First|Rest]),
    (   spread(Name, First, Rest, Spread)
    ->  Expansion = Spread
    ;   is_model(Module),
        model_shorthand(Goal, Name, First, Rest, Expansion)
    ->  true
    ).

spread(call, Closure, Arguments, call(Goal)) :-
    Arguments = [_|_],
    extend(Closure, Arguments, Goal).
spread(>>, Parameters, [Body|Arguments],
       ('$lambda'(Parameters>>Body, Arguments, Goal), call(Goal))).

model_shorthand(all(Template, Goal, List), _, _, _,
                (all_or_none(Template, Goal, List), List = [_|_])).
model_shorthand(all_or_none(Template, Goal, List), _, _, _,
                ( system:term_variables(Goal, Variables),
                  findall(Template, solution_sequences:distinct(Variables, Goal), List) )).
model_shorthand('$pick'(Choice, Index), _, _, _, '$choose'(Choice, Index, [])).
model_shorthand(sample_uniform1(Key, Values, Value), _, _, _,
                ( '$offer'(Key, equal, Values, Choice, Index),
                  lists:nth0(Index, Values, Value),
                  '$pick'(Choice, Index) )).
model_shorthand(_, \+, First, Rest, \+ Goal) :-
    conjunction(Rest, First, Goal).
model_shorthand(_, not, First, Rest, \+ Goal) :-
    conjunction(Rest, First, Goal).
model_shorthand(_, call_nc, Closure, Arguments, Call) :-
    Call =.. [call, Closure|Arguments].
model_shorthand(_, try_call, Closure, Arguments, catch(Call, error(_, _), '$give_up')) :-
    Call =.. [call, Closure|Arguments].

conjunction([], Last, Last).
conjunction([Next|Rest], First, (First, Goal)) :-
    conjunction(Rest, Next, Goal).

%!  extend(+Closure, +Arguments, -Goal) is semidet.
%   Goal is Closure with more Arguments. Fails if Closure is not yet callable.
extend(Closure, Arguments, Goal) :-
    callable(Closure),
    (   Closure = Module:Inner
    ->  extend(Inner, Arguments, Extended),
        Goal = Module:Extended
    ;   Closure =.. Parts,
        append(Parts, Arguments, All),
        Goal =.. All
    ).

%!  lambda_goal(+Lambda, +Arguments, -Goal) is det.
%   Goal is a copy of the body of Lambda, applied to Arguments, as in library(yall).
lambda_goal(Lambda, Arguments, Goal) :-
    Lambda = (Head >> _),
    must_be(nonvar, Head),
    (   Head = Free/_
    ->  copy_term_nat(Lambda, (Free/Parameters) >> Body)
    ;   copy_term_nat(Lambda, Parameters >> Body)
    ),
    bind(Parameters, Arguments, Extra),
    Goal =.. [call, Body|Extra].

bind([Parameter|Parameters], [Argument|Arguments], Extra) :-
    !,
    Parameter = Argument,
    bind(Parameters, Arguments, Extra).
bind(_, Extra, Extra).
