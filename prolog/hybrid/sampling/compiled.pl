:- module(hybrid_compiled,
          [ compiled_question/2,        % +Question, -Code
            compiled_try/4              % +Code, +Places, +World, -Result
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../engine/run').
:- use_module('../program/clauses', [definition/4, is_probabilistic/2]).
:- use_module(compiler).
:- use_module(memos).
:- use_module(results).

/** <module> A question in one world, answered by compiled code
*/

%!  compiled_question(+Question, -Code) is det.
%   Each part of Code is Closure-Goal, or declared(Closure, Declaration) for what each world
%   declares itself.
compiled_question(question(Module, _, Queries, Evidence), code(Module, Checks, Asks)) :-
    findall(Check, ( member(Seen, Evidence), check(Seen, Module, Check) ), Checks),
    findall(Ask, ( member(Query, Queries), ask(Query, Module, Ask) ), Asks).

check(declared, Module, Check) :-
    !,
    member(Declaration, [evidence(_), evidence(_, _)]),
    declarations(Declaration, Module, Check).
check(Seen, Module, Closure-Test) :-
    arg(1, Seen, Goal),
    arg(2, Seen, Value),
    ( test(Goal, Value, Test) -> compiled_goal(Test, Module, Closure) ; Closure = unusual ).

ask(declared, Module, Ask) :-
    !,
    declarations(query(_), Module, Ask).
ask(Query, Module, Closure-Goal) :-
    arg(1, Query, Goal),
    ( is_usual(Goal) -> compiled_goal(Goal, Module, Closure) ; Closure = unusual ).

declarations(Declaration, Module, declared(Closure, Declaration)) :-
    definition(Module, Declaration, Home, _),
    (   is_probabilistic(Home, Declaration)
    ->  Closure = unusual
    ;   compiled_goal(Declaration, Module, Closure)
    ).

% Test holds where Goal is seen to be Value. Fails for what the interpreter must judge.
test(Goal, Value, Test) :-
    callable(Goal),
    (   Value == none
    ->  Test = true
    ;   ( Goal = (\+ Inner) ; Goal = not(Inner) )
    ->  ( Value == true -> test(Inner, false, Test) ; Value == false, test(Inner, true, Test) )
    ;   Value == false
    ->  Test = (\+ Goal)
    ;   Value == true, ground(Goal),
        Test = Goal
    ).

is_usual(Goal) :-
    callable(Goal),
    ( ground(Goal) -> true ; Goal \= (\+ _), Goal \= not(_) ).

:- public unusual/2.
unusual(_, _) :-
    give_up.

%!  compiled_try(+Code, +Places, +World, -Result) is semidet.
%   Result is as from result/5, or [] if the evidence fails. This fails if World is left to the
%   interpreter.
compiled_try(Code, Places, World, Result) :-
    b_setval(hybrid_world, World),
    catch(answered(Code, Places, World, Result), Ball, recover(Ball, World)),
    ( run_field(escaped, false) -> true ; recover(hybrid_signal(uncertain), World) ).

recover(Ball, World) :-
    (   member(Limit, [resource_error(_), hybrid(runaway(_, _))]),
        subsumes_term(error(Limit, _), Ball)
    ->  exhaust(World)
    ;   subsumes_term(error(_, _), Ball)
    ->  true
    ;   subsumes_term(hybrid_signal(_), Ball), Ball \== hybrid_signal(cancelled)
    ->  true
    ;   throw(Ball)
    ),
    set_run_field(escaped, false),
    fail.

answered(code(Module, Checks, Asks), Places, World, Result) :-
    (   passes(Checks, Module, World)
    ->  truths(Asks, Module, World, Truths),
        result(Truths, Places, World, truth(Module, World), Result)
    ;   Result = []
    ).

passes([], _, _).
passes([Check|Checks], Module, World) :-
    (   Check = Closure-Test
    ->  \+ \+ call(Closure, Test, World)
    ;   Check = declared(Closure, Declaration),
        forall(call(Closure, Declaration, World), is_seen(Declaration, Module, World))
    ),
    passes(Checks, Module, World).

is_seen(Declaration, Module, World) :-
    ( Declaration = evidence(Goal, Value) -> true ; Declaration = evidence(Goal), Value = true ),
    ( test(Goal, Value, Test) -> solve(Test, Module, World) ; give_up ).

truths([], _, _, []).
truths([Ask|Asks], Module, World, Truths) :-
    (   Ask = Closure-Goal, ground(Goal)
    ->  ( call(Closure, Goal, World) -> Holds = true ; Holds = false ),
        Truths = [query(Goal)-Holds|More]
    ;   findall(query(Answer)-Holds,
                ( answer(Ask, Module, World, Answer, Holds), ( ground(Answer) -> true ; give_up ) ),
                Truths, More)
    ),
    truths(Asks, Module, World, More).

answer(Closure-Goal, _, World, Goal, true) :-
    call(Closure, Goal, World).
answer(declared(Closure, _), Module, World, Goal, Holds) :-
    call(Closure, query(Goal), World),
    (   \+ is_usual(Goal)
    ->  give_up
    ;   ground(Goal)
    ->  truth(Module, World, Goal, Holds)
    ;   solve(Goal, Module, World),
        Holds = true
    ).

truth(Module, World, Goal, Holds) :-
    ( solve(Goal, Module, World) -> Holds = true ; Holds = false ).
