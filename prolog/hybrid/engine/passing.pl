:- module(hybrid_passing,
          [ pass_goals/4,               % +Call, :Translate, +Caller, -Passed
            wrapped_argument/4,         % +Mode, +Caller, +Argument, -Passed
            reads_variables/1           % +Call
          ]).
:- use_module('../builtins/forms', [extend/3]).
:- use_module(analysis, [meta_spec/2]).

/** <module> Handing a program's goals to a meta-predicate, in compiled code

A goal is translated in place where that is safe. Anything else is wrapped in Caller, a closure that
takes a goal, or a closure and its arguments, and translates it at run time.
*/

:- meta_predicate pass_goals(+, 2, +, -).

%!  pass_goals(+Call, :Translate, +Caller, -Passed) is det.
%   Call is qualified. Passed is the same call with code for its goals and closures.
pass_goals(Module:Call, Translate, Caller, Module:Passed) :-
    (   meta_spec(Module:Call, Spec)
    ->  Call =.. [Name|Arguments],
        Spec =.. [_|Modes],
        ( reads_variables(Call) -> How = wrapped_argument(0, Caller) ; How = Translate ),
        pass_arguments(Modes, Arguments, How, Caller, New),
        Passed =.. [Name|New]
    ;   Passed = Call
    ).

pass_arguments([], [], _, _, []).
pass_arguments([Mode|Modes], [Argument|Arguments], Translate, Caller, [Passed|More]) :-
    (   Mode == 0
    ->  call(Translate, Argument, Passed)
    ;   wrapped_argument(Mode, Caller, Argument, Passed)
    ),
    pass_arguments(Modes, Arguments, Translate, Caller, More).

%!  reads_variables(+Call) is semidet.
%   The answers of Call depend on which variables its goal has, and translating adds some. So do
%   those of a call with a `^` argument, which is always wrapped.
reads_variables(foreach(_, _)).
reads_variables(distinct(_)).
reads_variables(reduced(_)).

%!  wrapped_argument(+Mode, +Caller, +Argument, -Passed) is det.
%   Mode is that of Argument in a meta_predicate declaration.
wrapped_argument(Mode, Caller, Argument, Passed) :-
    (   Mode == (^), nonvar(Argument), Argument = Variables^Goal
    ->  Passed = Variables^Call,
        wrapped_argument(^, Caller, Goal, Call)
    ;   Mode == (//)
    ->  extend(Caller, [phrase(Argument)], Passed)
    ;   ( Mode == (^) ; integer(Mode) )
    ->  extend(Caller, [Argument], Passed)
    ;   Passed = Argument
    ).
