:- module(hybrid_native,
          [ native_goal/4,              % +Goal, +Module, +At, -Call
            forget_native/1,            % +Why
            handed_over/5,              % +Meaning, +Goal, +Module, +At, -Call
            assert_optimised/1,         % +Clause
            catches/2,                  % ?Catcher, +Ball
            located/4                   % +Formal, +Context, +At, +Goal
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(apply), [maplist/3, maplist/4]).
:- autoload('../suggestions', [needs_trust/2, unscoped/3]).
:- use_module('../builtins/arithmetic').
:- use_module('../builtins/forms').
:- use_module('../program/clauses').
:- use_module('../program/store').
:- use_module(analysis).
:- use_module(passing).
:- use_module(watch).

/** <module> Running a model's certain predicates as plain Prolog

A predicate is compiled when a grounding first needs it. Its goals are replaced by what they mean
in the model, so the compiled code can reach nothing else. If it meets an uncertain goal after
all, through a goal built at run time, it throws hybrid_signal(uncertain).
*/

:- thread_local
    compiled/3,                         % Head, Model, Watch-Call
    generation/1.

%!  forget_native(+Why) is det.
%   Why is `changed` if the program has, or `done` after a grounding. Code that is running stays
%   as it is, so after a change new code takes new names, and the old names lead to it.
forget_native(Why) :-
    forall(( Why == changed, compiled(Head, Model, _-(_:Old)) ),
           asserta(Model:(Old :- !, hybrid_native:call_model(Model, 0, Head)))),
    retractall(compiled(_, _, _)),
    once(retract(generation(Old)) ; Old = 0),
    (   Why == changed
    ->  New is Old+1,
        assertz(generation(New))
    ;   true
    ).

%!  native_goal(+Goal, +Module, +At, -Call) is det.
%   Call runs Goal, which stands in the clause of Module at At, without the interpreter.
native_goal(Goal, Module, At, Call) :-
    translate(Goal, clause(Module, At, none, _), inner, Translated),
    (   callable(Goal), \+ control(Goal, _, _, _),
        subsumes_term((_, (_ == true -> _ ; _)), Translated)
    ->  Translated = (Call, (true == _ -> _ ; _))       % no rule can come before this call
    ;   Call = Translated
    ).

% The context is clause(Module, At, Component, Watch), and Place is `last` or `inner`.
translate(Goal, clause(Module, _, _, _), _, Module:Goal) :-
    \+ is_model(Module),
    !.
translate(Goal, Context, Place, Call) :-
    nonvar(Goal),
    control(Goal, Parts, Call, Calls),
    !,
    translate_parts(Parts, Goal, Context, Place, Calls).
translate(Goal, clause(_, At, _, _), _, hybrid_native:not_callable(Goal, At)) :-
    nonvar(Goal),
    \+ callable(Goal),
    !.
translate(Goal, Context, Place, Call) :-
    arg(1, Context, Module),
    meaning(Goal, Module, Meaning),
    translate(Meaning, Goal, Context, Place, Call).

translate_parts([], _, _, _, []).
translate_parts([Only], _, Context, _, [Call]) :-
    !,
    translate(Only, Context, inner, Call).
translate_parts([Left, Right], Goal, Context, Place, [First, Second]) :-
    ( Goal = (_ ; _) -> LeftPlace = Place ; LeftPlace = inner ),
    translate(Left, Context, LeftPlace, First),
    translate(Right, Context, Place, Second).

translate(open, Goal, clause(Model, At, _, _), _, hybrid_native:call_model(Model, At, Goal)).
translate(choice, _, _, _, throw(hybrid_signal(uncertain))).
translate(undefined, Goal, clause(Model, At, _, _), _, hybrid_native:undefined(Model, At, Goal)).
translate(in(Module, Goal), _, clause(_, At, Component, Watch), Place, Call) :-
    translate(Goal, clause(Module, At, Component, Watch), Place, Inner),
    (   ( Inner = (_ -> _) ; Inner = (_ *-> _) )
    ->  Call = (Inner ; fail)           % or it would take a disjunction around it for its else
    ;   Call = Inner
    ).
translate(builtin(At, Builtin, Traits), Goal, Context, _, Call) :-
    Context = clause(Model, At, _, _),
    pass_goals(Builtin, passed_goal(Context), hybrid_native:call_model(Model, At), Passed),
    (   Traits == [safe]
    ->  ( Passed = system:Inline -> Call = Inline ; Call = Passed )
    ;   Passed \== Builtin
    ->  Call = Passed
    ;   Guarded = catch(Builtin, error(Formal, Where), hybrid_native:located(Formal, Where, At, Goal)),
        (   Builtin = hybrid_arithmetic:_,
            fast_arithmetic(Goal, Guard, Fast)
        ->  Call = ( Guard -> Fast ; Guarded )
        ;   Call = Guarded
        )
    ).
translate(defined(Model, _), Goal, clause(_, At, Caller, Watch), Place, Call) :-
    predicate_traits(Model, Goal, Traits, Component),
    (   memberchk(uncertain, Traits)
    ->  Call = throw(hybrid_signal(uncertain))
    ;   native_predicate(Model, Goal, Component, Used, Plain),
        (   Component == none
        ->  Call = Plain
        ;   Component \== Caller
        ->  Call = ( hybrid_watch:new_watch(Traits, Used), Plain )
        ;   Entered = ( hybrid_watch:watch_call(Watch, Goal, At, Used), Plain ),
            (   Place == last
            ->  Call = Entered
            ;   Call = ( Entered, hybrid_watch:watch_exit(Watch, Goal, At) )
            )
        )
    ).

passed_goal(Context, Goal, hybrid_native:Call) :-
    translate(Goal, Context, inner, Call).

%!  handed_over(+Meaning, +Goal, +Module, +At, -Call) is det.
%   Call is the meta-call Goal as its own module sees it, so that its clauses can be interpreted.
handed_over(Meaning, Goal, Module, At, Home:Passed) :-
    (   Meaning = builtin(_, Library:Called, _)
    ->  true
    ;   Meaning = defined(Library, _),
        Called = Goal
    ),
    definition(Library, Called, Home, Kind),
    ( Kind == host ; Kind == library, memberchk(Home, [apply, lists, dcg_high_order]) ),
    meta_spec(Home:Called, Spec),
    !,
    Called =.. [Name|Arguments],
    Spec =.. [_|Modes],
    maplist(qualified(Module, At), Modes, Arguments, New),
    Passed =.. [Name|New].
handed_over(_, Goal, _, At, _) :-
    throw(error(hybrid(cannot_interpret(Goal)), hybrid_at(At, like(Goal)))).

qualified(Module, At, Mode, Argument, Qualified) :-
    (   \+ ( integer(Mode) ; memberchk(Mode, [^, //, :]) )
    ->  Qualified = Argument
    ;   \+ is_model(Module)
    ->  ( subsumes_term(_:_, Argument) -> Qualified = Argument ; Qualified = Module:Argument )
    ;   wrapped_argument(Mode, hybrid_native:call_model(Module, At), Argument, Qualified)
    ).

% Call runs Goal's predicate. A recursive one takes Watch, which the others ignore.
native_predicate(Model, Goal, _, _, (Facts, ( Body == true -> true ; Asserted ))) :-
    \+ stored_has(Model, Goal, rules),
    !,
    clause_source(Model, Goal, At, Body, Facts),
    Asserted = hybrid_native:call_model(Model, At, Body).
native_predicate(Model, Goal, _, Watch, Call) :-
    compiled(Goal, Model, Watch-Call),
    !.
native_predicate(Model, Goal, Component, Watch, Call) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    Head =.. [_|Arguments],
    code_name(Name, Key),
    append(Arguments, [Own], Columns),
    Compiled =.. [Key|Columns],
    Width is Arity+1,
    dynamic(Model:Key/Width),
    assertz(compiled(Head, Model, Own-(Model:Compiled))),
    clause_source(Model, Head, At, Body, Clauses),
    forall(Clauses, compile_clause(Model, Compiled, Body, clause(Model, At, Component, Own))),
    Head-Own-(Model:Compiled) = Goal-Watch-Call.

% Code is asserted within the grounding's snapshot, so no other grounding ever sees it.
code_name(Name, Key) :-
    once(generation(Generation) ; Generation = 0),
    atomic_list_concat([Name, code, Generation], ' ', Key).

compile_clause(Model, Head, Body, Context) :-
    translate(Body, Context, last, Qualified),
    unqualified(Model, Qualified, Call),
    assert_optimised(Model:(Head :- Call)).

%!  assert_optimised(+Clause) is det.
%   Clause is qualified. Its arithmetic is compiled inline.
assert_optimised(Clause) :-
    current_prolog_flag(optimise, Old),
    setup_call_cleanup(set_prolog_flag(optimise, true), assertz(Clause),
                       set_prolog_flag(optimise, Old)).

% A clause may not name a temporary module, not even its own.
unqualified(Model, Qualified, Call) :-
    (   control(Qualified, Parts, Call, Calls)
    ->  maplist(unqualified(Model), Parts, Calls)
    ;   Qualified = Model:Local
    ->  Call = Local
    ;   Call = Qualified
    ).

:- public arithmetic/2, call_model/3, undefined/3, not_callable/2.

arithmetic(Goal, At) :-
    (   is_plain_arithmetic(Goal)
    ->  call(Goal)
    ;   arithmetic_goal(Goal, Call),
        catch(Call, error(Formal, Where), located(Formal, Where, At, Goal))
    ).

% call_model(+Model, +At, +Closure, ?Argument...) calls a goal that was built at run time.
call_model(Model, At, Goal) :-
    (   \+ \+ ( var(Goal) ; \+ control(Goal, _, _, _), callable(Goal), meaning(Goal, Model, open) )
    ->  throw(error(hybrid(unbound_goal(Goal)), hybrid_at(At, clause)))
    ;   native_goal(Goal, Model, At, Call),
        call(Call)
    ).

term_expansion(call_model_with_arguments, Clauses) :-
    findall((Head :- call_model(Model, At, Goal)),
            ( between(1, 7, Count),
              length(Arguments, Count),
              Head =.. [call_model, Model, At, Closure|Arguments],
              Goal =.. [call, Closure|Arguments] ),
            Clauses).

call_model_with_arguments.

not_callable(Goal, At) :-
    throw(error(hybrid(not_a_goal(Goal)), hybrid_at(At, clause))).

% The predicate may have been asserted since the caller was compiled. A builtin that needs trust
% must neither fail nor be caught, as the answer would then depend on the trust.
undefined(Model, At, Goal) :-
    (   \+ meaning(Goal, Model, undefined)
    ->  call_model(Model, At, Goal)
    ;   unscoped(Model, Goal, Inner),
        needs_trust(Model, Inner)
    ->  throw(error(hybrid(forbidden(Model, Inner)), hybrid_at(At, like(Goal))))
    ;   \+ setting(Model, unknown(fail)),
        throw(error(hybrid(undefined(Model, Goal)), hybrid_at(At, like(Goal))))
    ).

%!  located(+Formal, +Context, +At, +Goal).
%   Raise an error again, at Goal in the clause at At unless it has a place already.
located(Formal, Context, At, Goal) :-
    (   ( subsumes_term(hybrid_at(_, _), Context) ; Formal = resource_error(_) )
    ->  throw(error(Formal, Context))
    ;   throw(error(Formal, hybrid_at(At, like(Goal))))
    ).

%!  catches(?Catcher, +Ball) is semidet.
%   A program catches Ball with Catcher. It may not catch a limit, a refusal or a cancellation:
%   going on would give a wrong answer.
catches(Catcher, Ball) :-
    recoverable(Ball),
    (   Ball = Catcher
    ->  true
    ;   Ball = error(hybrid(undefined(_, Goal)), _),
        functor(Goal, Name, Arity),
        Catcher = error(existence_error(procedure, Name/Arity), _)
    ).

recoverable(Ball) :-
    \+ ( member(Fatal, [ hybrid_signal(_), time_limit_exceeded, time_limit_exceeded(_),
                         unwind(_), '$aborted', error(resource_error(_), _) ]),
         subsumes_term(Fatal, Ball) ),
    (   subsumes_term(error(hybrid(_), _), Ball)
    ->  Ball = error(hybrid(Fault), _),
        functor(Fault, Name, _),
        memberchk(Name, [undefined, unbound_goal, not_a_goal, raised, python])
    ;   true
    ).

:- multifile hybrid_catalogue:provided/5.
hybrid_catalogue:provided(catch(Goal, Catcher, Recovery), _, _,
                          hybrid_native:guarded_catch(Goal, Catcher, Recovery), []).

% Of a certain goal, the possible answers are its answers.
hybrid_catalogue:provided(possible(Goal), _, _, system:call(Goal), []).

:- meta_predicate guarded_catch(0, ?, 0).
guarded_catch(Goal, Catcher, Recovery) :-
    catch(Goal, Ball, ( catches(Catcher, Ball) -> Recovery ; throw(Ball) )).
