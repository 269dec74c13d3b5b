:- module(hybrid_compiler,
          [ with_compiler/3,            % +Module, +Options, :Goal
            compiled_goal/3,            % +Goal, +Module, -Closure
            solve/3                     % +Goal, +Module, +World
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../builtins/forms').
:- use_module('../engine/aggregates', [aggregated/5, aggregation/4]).
:- use_module('../engine/analysis').
:- use_module('../engine/native', [native_goal/4]).
:- use_module('../engine/passing').
:- use_module('../engine/plans').
:- use_module('../engine/routes', [answers_once/2, certain_traits/3]).
:- use_module('../engine/run').
:- use_module('../engine/watch', [new_ancestry/1]).
:- use_module('../program/clauses').
:- use_module('../program/rewrite', [inhibitor/2]).
:- use_module('../program/store').
:- use_module(code).
:- use_module(elsewhere, []).
:- use_module(inlining).
:- use_module(memos).
:- use_module(shapes).

/** <module> A program as plain Prolog that proves goals in one random world

What this code cannot do, such as a side effect or a negation within a loop, it gives up on when
it gets there. The interpreter then takes that world over, as it does after any error.

The context is in(Module, Order, World, Floor, Ancestry). As in the interpreter, Order is `set`
where only the set of answers matters, and there goals are tabled. It is `first` in a condition or
before a cut and `all` in a collection, which get their proofs in Prolog's order.

Code is wrapped as (true, Code) where a bare if-then might turn a disjunction into an if-then-else.
*/

:- meta_predicate with_compiler(+, +, 0).

%!  with_compiler(+Module, +Options, :Goal) is semidet.
%   As with_code/3, for a Goal that compiles and runs goals of Module.
with_compiler(Module, Options, Goal) :-
    with_code(Module, [values(hybrid_compiler:value_in_world), open([distribution])|Options], Goal).

%!  compiled_goal(+Goal, +Module, -Closure) is det.
%   call(Closure, Goal, World) gives the answers of Goal, some of them maybe twice.
compiled_goal(Goal, Module, Space:'$goal'(Number)) :-
    code_module(Space),
    clause_count(Number),
    add_clause('$goal'(Number, Goal, World), Code,
               body(Goal, Goal, in(Module, set, World, 0, _), Code)).

%!  solve(+Goal, +Module, +World) is nondet.
%   For a goal that is known only at run time.
solve(Goal, Module, World) :-
    closure(in(Module, set, World, 0, _), Goal).

% Each predicate gets a clause of '$solve'/6, so that it is translated only once.
:- public closure/2, value_in_world/3.
closure(In, Goal) :-
    In = in(Module, Order, World, Floor, Ancestry),
    code_module(Space),
    (   callable(Goal), \+ control(Goal, _, _, _), is_plain_call(Goal, Module)
    ->  functor(Goal, Name, Arity),
        (   is_new(solve(Name, Arity, Module, Order))
        ->  functor(Head, Name, Arity),
            add_clause('$solve'(Head, Module, Order, W, F, A), Code,
                       goal(Head, in(Module, Order, W, F, A), Code))
        ;   true
        ),
        Space:'$solve'(Goal, Module, Order, World, Floor, Ancestry)
    ;   ( var(Goal) ; callable(Goal), \+ control(Goal, _, _, _), meaning(Goal, Module, open) )
    ->  give_up
    ;   body(Goal, Goal, In, Code),
        call(Space:Code)
    ).

is_plain_call(Goal, Module) :-
    Goal \= _:_,
    meaning(Goal, Module, defined(Home, Kind)),
    ( Kind == model -> true ; Kind == host, \+ meta_spec(Home:Goal, _) ).

term_expansion(closure_with_arguments, Clauses) :-
    findall((Head :- ( extend(Closure, Arguments, Goal) -> closure(In, Goal) ; give_up )),
            ( between(1, 7, Count),
              length(Arguments, Count),
              Head =.. [closure, In, Closure|Arguments] ),
            Clauses).

closure_with_arguments.

% Code that is not ours has called value/2. It might catch what we throw, and leave a table open.
value_in_world(Goal, Value, Module) :-
    b_getval(hybrid_world, World),
    floor(World, Floor),
    value_code(Goal, Value, closure(in(Module, set, World, Floor, _), Goal), World, Code),
    catch(Code, Ball, ( set_run_field(escaped, true), throw(Ball) )).

		 /*******************************
		 *            BODIES            *
		 *******************************/

body(Body, Head, In, Code) :-
    (   nonvar(Body), needs_plan(Body)
    ->  plan(Body, Head, Guard, Rest),
        committing(Guard, In, Committed),
        goal(Rest, In, After),
        Code = (Committed, After)
    ;   goal(Body, In, Code)
    ).

committing(Goal, In, Code) :-
    ( arg(2, In, all) -> Order = all ; Order = first ),
    apart(Goal, Order, In, Code).

% Goal needs whole tables.
apart(Goal, Order, In, (Start, Code)) :-
    inner(Order, In, Inner, Start),
    goal(Goal, Inner, Code).

inner(Order, in(Module, Outer, World, _, Ancestry0), in(Module, Order, World, Floor, Ancestry),
      World = Pattern) :-
    floor(Pattern, Floor),
    ( Outer == set -> new_ancestry(Ancestry) ; Ancestry = Ancestry0 ).

goal(Goal, In, hybrid_compiler:closure(In, Goal)) :-
    var(Goal),
    !.
goal((If -> Then), In, Code) :-
    !,
    apart(call(If), first, In, First),
    goal(Then, In, After),
    (   doubt(If, In, Doubt)
    ->  uncertain_condition(Doubt, If, In, First, Test),
        Code = (Test *-> After)
    ;   Code = (First -> After)
    ).
goal((If *-> Then), In, (Test *-> Code)) :-
    !,
    apart(call(If), all, In, Test),
    goal(Then, In, Code).
goal(\+ Goal, In, \+ Code) :-
    !,
    apart(call(Goal), set, In, Code).
goal(call(Goal), In, Code) :-
    !,
    body(Goal, Goal, In, Inner),
    ( nonvar(Goal), needs_plan(Goal) -> Code = call(Inner) ; Code = (true, Inner) ).
goal(Goal, In, Code) :-
    control(Goal, Parts, Code, Codes),
    !,
    goals(Parts, In, Codes).
goal('$shared'(Goal), In, ( findall(Variables, Code, Found), sort(Found, Distinct),
                            lists:member(Variables, Distinct) )) :-
    arg(2, In, set),
    !,
    term_variables(Goal, Variables),
    goal(Goal, In, Code).
goal(Goal, In, Code) :-
    arg(1, In, Module),
    (   callable(Goal), meaning(Goal, Module, Meaning), meant(Meaning, Goal, In, Meant)
    ->  Code = Meant
    ;   Code = hybrid_memos:give_up
    ).

doubt(If, in(Module, _, _, _, _), Doubt) :-
    (   certain_traits(If, Module, Traits)
    ->  memberchk(open, Traits),
        Doubt = open
    ;   Doubt = uncertain
    ).

uncertain_condition(Doubt, If, In, First, Test) :-
    In = in(Module, Outer, _, _, _),
    ( Outer == set -> Order = set ; Order = all ),
    apart(call(If), Order, In, Every),
    code_module(Space),
    General = hybrid_elsewhere:condition(Doubt, If, Module, Order, Space:First, Space:Every),
    (   Outer == all
    ->  Test = General
    ;   if_ground(If, (First -> true), General, Test)
    ).

goals([], _, []).
goals([Goal|Goals], In, [Code|Codes]) :-
    goal(Goal, In, Code),
    goals(Goals, In, Codes).

% Fails for what is left to the interpreter.
meant(open, Goal, In, hybrid_compiler:closure(In, Goal)).
meant(in(Module, Goal), _, in(_, Order, World, Floor, Ancestry), (true, Code)) :-
    goal(Goal, in(Module, Order, World, Floor, Ancestry), Code).
meant(undefined, _, in(Module, _, _, _, _), fail) :-
    is_model(Module),
    setting(Module, unknown(fail)).
meant(choice, '$chance'(Id, Probability), in(_, _, World, _, _),
      hybrid_inlining:is_fact('$chance'(Id, Probability), [], World)).
meant(choice, '$choose'(Id, Pick, Instance), in(Module, _, World, _, _), (Code, Drawn == Pick)) :-
    (   ground(Id)
    ->  (   is_new(choice(Id))
        ->  add_clause('$picked'(Id, Variables, W, P), Picking,
                       choice_code(Module, Id, Variables, W, P, Picking))
        ;   true
        ),
        Code = '$picked'(Id, Instance, World, Drawn)
    ;   Code = hybrid_inlining:picked(Module, Id, Instance, World, Drawn)
    ).
meant(builtin(0, Call, Traits), Goal, In, Code) :-
    \+ has_effects(Traits),
    (   Call = hybrid_arithmetic:_
    ->  arithmetic_code(Goal, Code)
    ;   Call = hybrid_draws:value(Valued, Value, _, _)
    ->  value_call(Valued, Value, In, Code)
    ;   Call = hybrid_aggregates:_, Goal = aggregate(_, _, _, Each, _)
    ->  inner(all, In, Inner, Start),
        passed_goal(Inner, Each, Collect),
        Code = ( Start, hybrid_compiler:aggregate(Goal, Collect, In) )
    ;   library_call(Call, Goal, In, Code)
    ).
meant(defined(Home, Kind), Goal, In, Code) :-
    (   Kind == model
    ->  predicate_call(Home, Goal, In, Code)
    ;   Home:Goal = hybrid_approximation:sampled_value(Valued, Value)
    ->  value_call(Valued, Value, In, Code)
    ;   Kind == host, \+ meta_spec(Home:Goal, _),
        predicate_traits(Home, Goal, Traits, _), memberchk(uncertain, Traits)
    ->  predicate_call(Home, Goal, In, Code)
    ;   library_call(Home:Goal, Goal, In, Code)
    ).

has_effects(Traits) :-
    ( memberchk(prints, Traits) ; memberchk(state, Traits) ).

value_call(Goal, Value, In, Code) :-
    apart(Goal, set, In, Prove),
    arg(3, In, World),
    value_code(Goal, Value, Prove, World, Code).

:- public aggregate/3.
aggregate(Aggregate, Collect, In) :-
    aggregation(Aggregate, Template, Library:distinct(Variables, _), Aggregation),
    findall(Template-[], Library:distinct(Variables, Collect), Items),
    arg(1, In, Module),
    aggregated(Aggregation, Items, Module, _, After),
    closure(In, After).

% Call is what Goal means: a builtin, or a host's predicate that is certain or takes goals.
library_call(Library:Call, Goal, In, Code) :-
    arg(1, In, Module),
    (   \+ meta_spec(Library:Call, _)
    ->  ( Library == system -> Code = Call ; Code = Library:Call )
    ;   predicate_property(Library:Call, implementation_module(Home)),
        memberchk(Home, ['$bags', aggregate, apply, lists, solution_sequences]),
        \+ reads_variables(Call)        % the world would count as a part of the goal
    ->  inner(all, In, Inner, Start),
        pass_goals(Library:Call, passed_goal(Inner), hybrid_compiler:closure(Inner), Passed),
        Code = (Start, Passed)
    ;   certain_traits(Goal, Module, Traits),
        \+ has_effects(Traits),
        \+ memberchk(open, Traits),
        native_goal(Goal, Module, 0, Native),
        Code = ( Runs = Native, call(Runs) )        % a clause may not name a temporary module
    ).

passed_goal(In, Goal, Space:Code) :-
    code_module(Space),
    body(Goal, Goal, In, Code).

		 /*******************************
		 *          PREDICATES          *
		 *******************************/

predicate_call(Home, Goal, in(_, Order, World, Floor, Ancestry), Code) :-
    In = in(Home, Order, World, Floor, Ancestry),
    shape(Home, Goal, Shape),
    (   Order == set
    ->  set_call(Shape, Goal, In, Call)
    ;   \+ answers_once(Goal, Home),
        ordered_call(Shape, Goal, In, Call)
    ),
    (   run_option(names(true)), is_probabilistic(Home, Goal)
    ->  Note = hybrid_worlds:note_call(World, Goal),
        Code = (Note, Call, Note)
    ;   Code = Call
    ).

% Only rules are worth a table, unless all that they reach is to be listed.
set_call(certain, Goal, in(Home, _, World, _, _), Code) :-
    !,
    fact_code(certain, Home, Goal, World, Code).
set_call(Shape, Goal, In, hybrid_memos:tabled(Key, Prove, World, Floor)) :-
    ( Shape = rules ; Shape = valued(rules) ; Shape \== helper, run_option(names(true)) ),
    !,
    In = in(_, _, World, Floor, _),
    code_module(Space),
    proving(Goal, In, Key),
    ( Shape = valued(_) -> Prove = hybrid_inlining:drawing(Goal, Space:Key) ; Prove = Space:Key ).
set_call(chances, Goal, in(Home, _, World, _, _), Code) :-
    !,
    fact_code(chances, Home, Goal, World, Call),
    if_ground(Goal, (Call -> true), Call, Code).
set_call(Shape, Goal, In, Code) :-
    In = in(Home, _, World, Floor, _),
    proving(Goal, In, Key),
    extend(Key, [World, Floor], Call),
    (   Shape \== helper, has_one_clause(Home, Goal)
    ->  Code = Call
    ;   atom(Shape)
    ->  if_ground(Goal, (Call -> true), Call, Code)
    ;   code_module(Space),
        Code = hybrid_inlining:drawing(Goal, Space:Key, World, Floor)
    ).

ordered_call(Shape, Goal, In, Code) :-
    In = in(Home, Order, World, Floor, Ancestry),
    (   memberchk(Shape, [certain, chances])
    ->  fact_code(Shape, Home, Goal, World, Code)
    ;   proving(Goal, In, Key),
        extend(Key, [World, Floor, Below], Call),
        Ordered = ( hybrid_memos:step(World, _), hybrid_watch:descend(Ancestry, Key, 0, Below),
                    Call ),
        (   Order == first
        ->  set_call(Shape, Goal, in(Home, set, World, Floor, _), Once),
            if_ground(Goal, Once, Ordered, Code)
        ;   Code = Ordered
        )
    ).

% Key runs the clauses for Goal, given the world, the floor and, if in order, the ancestry. They
% are compiled when they are first called.
proving(Goal, in(Home, Order, _, _, _), Key) :-
    Goal =.. [Name|Arguments],
    format(atom(Own), '~q:~q ~w', [Home, Name, Order]),
    Key =.. [Own|Arguments],
    functor(Goal, _, Arity),
    (   is_new(predicate(Own, Arity))
    ->  functor(Head, Name, Arity),
        compiled_head(Head, Own, in(Home, Order, _, _, _), Compiled),
        Compile = hybrid_compiler:compile(Name/Arity, Own, Home, Order),
        add_clause(Compiled, (Compile, Compiled), true)
    ;   true
    ).

compiled_head(Head, Own, in(_, Order, World, Floor, Ancestry), Compiled) :-
    ( Order == set -> Context = [World, Floor] ; Context = [World, Floor, Ancestry] ),
    Head =.. [_|Arguments],
    append(Arguments, Context, Columns),
    Compiled =.. [Own|Columns].

:- public compile/4.
compile(Name/Arity, Own, Home, Order) :-
    functor(Head, Name, Arity),
    In = in(Home, Order, _, _, _),
    compiled_head(Head, Own, In, Compiled),
    code_module(Space),
    retractall(Space:Compiled),
    ( is_inhibited(Home, Head) -> inhibitor(Head, Veto), Last = (\+ Veto) ; Last = true ),
    clause_source(Home, Head, _, Body, Source),
    (   is_compiled(Home, Head)
    ->  Translate = ( clause_code(Body, Head, In, Code), goal(Last, In, End) ),
        forall(Source, add_clause(Compiled, (Code, End), Translate))
    ;   Run = hybrid_compiler:clause_body(Body, Head, In),
        add_clause(Compiled, (Match = Source, call(Match), Run, End), goal(Last, In, End))
    ).

clause_code(Body, Head, In, Code) :-
    (   Body = '$chance'(_, _)
    ->  arg(3, In, World),
        Code = hybrid_inlining:is_fact(Body, Head, World)
    ;   body(Body, Head, In, Code)
    ).

:- public clause_body/3.
% A cut in a body that is translated this late could not reach the other clauses.
clause_body(Body, Head, In) :-
    (   ( Body == true ; Body = '$chance'(_, _) )
    ->  arg(3, In, World),
        is_fact(Body, Head, World)
    ;   needs_plan(Body), plan(Body, Head, Guard, _), Guard \== true
    ->  give_up
    ;   closure(In, Body)
    ).
