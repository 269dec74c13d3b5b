:- module(hybrid_grounder,
          [ grounding/3,                % +Module, +Options, :Goal
            ground_question/6,          % +Module, +Queries, +Evidence, +Utilities, -Terms, -Data
            query/3,                    % +Query, +Module, -Roots
            query_roots/4,              % +Goal, +Module, +At, -Roots
            evidence_roots/5,           % +Goal, +Value, +Module, +At, -Roots
            declared/3,                 % +Module, ?Declaration, -At
            root_data/2,                % +Roots, -Data
            ground_program/1            % -Program
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../builtins/arithmetic').
:- use_module('../builtins/database', []).
:- use_module('../builtins/external', []).
:- use_module('../messages', [warn/1]).
:- use_module('../program/clauses').
:- use_module('../program/rewrite', [helper_head/1]).
:- use_module('../program/store').
:- use_module('../program/turns').
:- use_module('../syntax/positions').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').
:- use_module(choices).
:- use_module(decisions).
:- use_module(explanations).
:- use_module(interpreter).
:- use_module(limits).
:- use_module(routes).
:- use_module(run).
:- use_module(tables).

/** <module> One grounding: from queries and evidence to the ground program

    ?- grounding(Model, [], ( query_roots(path(a,_), Model, 0, Roots),
                              ground_program(Program) )).

A root is root(Term, Literal, At): Literal holds in the worlds where Term does.
*/

:- meta_predicate grounding(+, +, 0).

default_options([max_rules(10_000_000), semantics(instance), names(false), open([])]).

%!  grounding(+Module, +Options, :Goal) is semidet.
%   Run Goal, which grounds parts of Module, and then free all that this took. Whatever a model
%   asserts is undone. Options:
%
%     - max_rules(Count);
%     - semantics(S): one coin for each `instance` of a clause, or for each `clause`;
%     - names(Bool): whether ground_program/1 names the atoms and the heads of choices;
%     - open(Kinds): which labels that are not numbers are accepted, out of `decision`,
%       `learnable` and `distribution`;
%     - draw(Closure): settle each choice at once, by Closure(+Key, +Weights, +Heads, +At, -Pick);
%     - elsewhere(Closure): with draw/1, how to learn of the other worlds; see hybrid_elsewhere.
grounding(Module, Given, Goal) :-
    in_turn(Module, grounding_now(Module, Given, Goal)).

grounding_now(Module, Given, Goal) :-
    default_options(Defaults),
    findall(Option, ( member(Option, Defaults), functor(Option, Name, 1), functor(Any, Name, 1),
                      \+ memberchk(Any, Given) ), Rest),
    append(Given, Rest, Options),
    (   in_run, run_option(module(Module))
    ->  in_own_run([module(Module)|Options], whole(Goal))
    ;   ( in_run -> Why = changed ; Why = done ),
        (   is_model(Module)
        ->  Run = snapshot(whole(( start(Module), Goal )))
        ;   Run = whole(Goal)
        ),
        call_cleanup(in_own_run([module(Module)|Options], Run), forget_routes(Why))
    ).

% Tables that are abolished within a snapshot never free their answers.
in_own_run(Options, Goal) :-
    with_run(Options,
             call_cleanup(catch(Goal, error(resource_error(What), _), exhausted(What)),
                          abolish_run_tables)).

exhausted(What) :-
    (   subsumes_term(tripwire(max_integer_size, _), What)
    ->  runaway(integer_size)
    ;   runaway(memory)
    ).

% An uncertain predicate may have been called from where the interpreter cannot follow.
whole(Goal) :-
    b_setval(hybrid_order, set),
    catch(once(Goal), hybrid_signal(uncertain), set_run_field(escaped, true)),
    (   run_field(escaped, false)
    ->  true
    ;   throw(error(hybrid(hidden_uncertain_call), _))
    ).

% As in ProbLog, a directive runs for all its solutions, and need not have one.
start(Model) :-
    forall(setting(Model, start(At, Goal)),
           (   answers(Goal, Model, At, [_|_])
           ->  true
           ;   warn(error(hybrid(directive_failed(Goal)), hybrid_at(At, clause)))
           )).

%!  ground_question(+Module, +Queries, +Evidence, +Utilities, -Terms, -Data) is det.
%   Queries lists goal(Goal) terms and Evidence seen(Goal, Value) terms; in both, `declared`
%   stands for what Module itself declares. Utilities is `declared` or `none`. Terms are the
%   answers to the queries, and Data is all that hybrid/bridge/decoding.py needs.
ground_question(Module, Queries, Evidence, Utilities, Terms, [Program, Asked, Observed, Valued]) :-
    (   Utilities == declared
    ->  declare_decisions(Module),
        warn_of_uncertain_utilities(Module)
    ;   true
    ),
    findall(Root, ( member(Seen, Evidence), evidence(Seen, Module, Roots), member(Root, Roots) ),
            EvidenceRoots),
    findall(Root, ( member(Query, Queries), query(Query, Module, Roots), member(Root, Roots) ),
            QueryRoots),
    findall([Data, Value], ( Utilities == declared, utility(Module, Data, Value) ), Valued),
    findall(Term, member(root(Term, _, _), QueryRoots), Terms),
    root_data(EvidenceRoots, Observed),
    root_data(QueryRoots, Asked),
    ground_program(Program).

%!  query(+Query, +Module, -Roots) is nondet.
%   Query is `declared`, declared(Goal, At) for one such query, or goal(Goal).
query(declared, Module, Roots) :-
    declared(Module, query(Goal), At),
    literal_roots(Goal, Module, At, Roots).
query(declared(Goal, At), Module, Roots) :-
    literal_roots(Goal, Module, At, Roots).
query(goal(Goal), Module, Roots) :-
    query_roots(Goal, Module, 0, Roots).

evidence(declared, Module, Roots) :-
    (   declared(Module, evidence(Goal), At), Value = true
    ;   declared(Module, evidence(Goal, Value), At)
    ),
    evidence_roots(Goal, Value, Module, At, Roots).
evidence(seen(Goal, Value), Module, Roots) :-
    evidence_roots(Goal, Value, Module, 0, Roots).

% A declaration about a negated goal that has variables is about each instance of that goal.
literal_roots(Goal, Module, At, Roots) :-
    (   nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) ), compound(Inner), \+ ground(Inner)
    ->  evidence_roots(Inner, false, Module, At, Roots)
    ;   query_roots(Goal, Module, At, Roots)
    ).

utility(Module, Data, Value) :-
    declared(Module, utility(Goal, Expression), At),
    literal_roots(Goal, Module, At, Roots),
    member(Root, Roots),
    ignore(arg(1, Root, Goal)),
    root_data([Root], [Data]),
    catch(( evaluate(Expression, Number), Value is float(Number) ),
          error(Formal, _),
          throw(error(Formal, hybrid_at(At, clause)))).

%!  declared(+Module, ?Declaration, -At) is nondet.
%   The clause at At declares Declaration, such as query(_), in some world.
declared(Module, Declaration, At) :-
    definition(Module, Declaration, Home, _),
    clause_source(Home, Declaration, At, Body, Clauses),
    findall(At-Declaration-Body, Clauses, Found),
    member(At-Declaration-Body, Found),
    (   Body == true
    ->  true
    ;   Body = '$chance'(_, _)
    ->  true
    ;   answers(Body, Home, At, Answers),
        member(Body-_, Answers)
    ).

%!  query_roots(+Goal, +Module, +At, -Roots) is det.
%   A root for each answer. A goal that has none is its own root, and false.
query_roots(Goal, Module, At, Roots) :-
    instances(Goal, query, Module, At, Answers),
    (   Answers == []
    ->  Roots = [root(Goal, -1, At)]
    ;   findall(root(Answer, Literal, At), member(Answer-Literal, Answers), Roots)
    ).

%!  evidence_roots(+Goal, +Value, +Module, +At, -Roots) is det.
%   Roots all hold where each instance of Goal is seen to be Value.
evidence_roots(Goal, Value, Module, At, Roots) :-
    (   \+ ( atom(Value), memberchk(Value, [true, false, none]) )
    ->  throw(error(hybrid(evidence_value(Goal, Value)), hybrid_at(At, like(Value))))
    ;   Value == none
    ->  Roots = []
    ;   nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) )
    ->  ( Value == true -> Opposite = false ; Opposite = true ),
        evidence_roots(Inner, Opposite, Module, At, Roots)
    ;   instances(Goal, evidence, Module, At, Found),
        ( Found == [] -> Answers = [Goal-(-1)] ; Answers = Found ),
        findall(Root, ( member(Answer, Answers), observed(Value, Answer, At, Root) ), Roots)
    ).

observed(true, Term-Literal, At, root(Term, Literal, At)).
observed(false, Term-Literal, At, root(\+ Term, Negation, At)) :-
    Negation is -Literal.

instances(Goal, Use, _, At, _) :-
    ( var(Goal) ; Goal = (\+ Inner), var(Inner) ),
    !,
    throw(error(hybrid(unbound_root(Use)), hybrid_at(At, clause))).
instances(Goal, Use, Module, At, Answers) :-
    answers(Goal, Module, At, Unordered),
    forall(member(Term-_, Unordered), must_be_finite(Term, At)),
    keysort(Unordered, Found),
    (   ground(Found)
    ->  Answers = Found
    ;   findall(Answer, ( member(One, Found), instance(One, Use, Module, At, Answer) ), Answers)
    ).

% An answer with variables covers others, whose own proofs are then not the whole story.
instance(Term-Literal, Use, Module, At, Answer) :-
    (   ground(Term)
    ->  answers(Term, Module, At, [Answer])
    ;   ( add_literal(Literal, [], []) ; \+ has_free_variable(Term) )
    ->  Answer = Term-Literal
    ;   throw(error(hybrid(unbound_answer(Use, Term)), hybrid_at(At, clause)))
    ).

% A variable that only a negation or a collection mentions is local to it.
has_free_variable(Term) :-
    (   nonvar(Term), ( Term = (Left, Right) ; Term = (Left ; Right) )
    ->  ( has_free_variable(Left) ; has_free_variable(Right) )
    ;   nonvar(Term), ( Term = findall(_, _, List) ; Term = aggregate_all(_, _, List) )
    ->  \+ ground(List)
    ;   \+ ground(Term),
        \+ ( member(Local, [\+ _, not(_), forall(_, _)]), subsumes_term(Local, Term) )
    ).

%!  ground_program(-Program) is det.
%   Program is all that this grounding has found, as data for hybrid/bridge/decoding.py:
%   [AtomCount, Rules, Choices, Variants, Names, Negations].
ground_program([Count, Rules, Choices, Variants, Names, Negations]) :-
    run_field(atoms, Count),
    run_field(rules, RuleTrie),
    findall(Literals, ( trie_gen(RuleTrie, Rule), Rule =.. [_|Literals] ), Rules),
    findall(Choice, ( found_choice(Found), choice_data(Found, Choice) ), Choices),
    findall([Atom, First], noted(variant(Atom, First)), Variants),
    (   ( run_option(names(true)) ; noted(negated(_, _)) )      % a cycle's message needs them
    ->  run_field(names, NameTrie),
        findall([Atom, Text],
                ( trie_gen(NameTrie, _:Term, Atom), \+ helper_head(Term), term_text(Term, Text) ),
                Names),
        findall([Literal, Place], ( noted(negated(Literal, At)), place(At, Place) ), Negations)
    ;   Names = [],
        Negations = []
    ).

choice_data(choice(First, Id, At, Weights, Heads), [First, Weighted, Place, Clause, Texts]) :-
    ( integer(At) -> Place = At ; Place = 0 ),
    ( integer(Id) -> Clause = Id ; format(atom(Clause), '~w', [Id]) ),
    weights_data(Weights, Weighted),
    head_texts(Heads, Texts).

head_texts([], []).
head_texts([Head|Heads], [Text|Texts]) :-
    term_text(Head, Text),
    head_texts(Heads, Texts).

weights_data([], []).
weights_data([Weight|Weights], [Data|More]) :-
    ( Weight = open(Label) -> term_value(Label, Value), Data = [Value] ; Data = Weight ),
    weights_data(Weights, More).

%!  root_data(+Roots, -Data) is det.
%   Data has [Text, Literal, Place, Value] for each root.
root_data(Roots, Data) :-
    findall([Text, Literal, Place, Value],
            ( member(root(Term, Literal, At), Roots),
              term_text(Term, Text),
              place(At, Place),
              term_value(Term, Value) ),
            Data).

% A model's At is looked up only if a message needs it. A clause reference cannot cross.
place(At, Place) :-
    (   integer(At)
    ->  Place = At
    ;   position(At, clause, Position)
    ->  Position =.. [_|Place]
    ;   Place = 0
    ).
