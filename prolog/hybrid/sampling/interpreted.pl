:- module(hybrid_interpreted,
          [ interpreted_try/6,          % +Question, +Places, +World, -Result, -Steps, -Changed
            observation/5               % +Seen, +Module, -Goal, -Value, -At
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../engine/explanations').
:- use_module('../engine/grounder').
:- use_module('../engine/run').
:- use_module('../program/store', [is_model/1]).
:- use_module('../python').
:- use_module(elsewhere, []).
:- use_module(results).
:- use_module(worlds).

/** <module> A question in one world, answered by the interpreter

That is a grounding in which each choice is settled as it is met.
*/

:- multifile hybrid_messages:fault/4.

%!  interpreted_try(+Question, +Places, +World, -Result, -Steps, -Changed) is det.
%   Result is as from result/5, or [] if the evidence fails. Changed is `true` if that has changed
%   a model's clauses. With the option thorough(true), it goes on past evidence that fails.
interpreted_try(Question, Places, World, Result, Steps, Changed) :-
    Question = question(Module, Options, _, _),
    run_field(answers, Memo),
    Run = grounding(Module, [ draw(hybrid_interpreted:draw(World)), open([distribution]),
                              elsewhere(hybrid_elsewhere:in_all_worlds(Memo))
                            | Options ],
                    ( interpreted_result(Question, Places, World, Result),
                      run_field(steps, Steps),
                      run_field(epoch, Epoch) )),
    catch(findall(Result-Steps-Epoch, Run, [Result-Steps-Epoch]),
          error(hybrid(runaway(Limit, Growing)), Where),
          throw(error(hybrid(endless_sample(Limit, Growing)), Where))),
    ( is_model(Module), Epoch > 0 -> Changed = true ; Changed = false ).

:- public draw/6.
draw(World, Key, Weights, Heads, At, Pick) :-
    outcome(World, Key, Weights, Heads, At, Pick),
    (   Weights = [open(_)], Heads = [Head]
    ->  drawn_value(World, Head, Value),
        note(value(Head, Value))
    ;   true
    ).

interpreted_result(question(Module, _, Queries, Evidence), Places, World, Result) :-
    (   agrees(Evidence, Module)
    ->  findall(query(Term)-Truth,
                ( member(Query, Queries), truth(Query, Module, Term, Truth) ), Found),
        run_field(names, Names),
        forall(( run_option(names(true)), trie_gen(Names, _:Goal, _) ), note_call(World, Goal)),
        result(Found, Places, World, head_truth(Module), Result)
    ;   Result = []
    ).

agrees(Evidence, Module) :-
    Fails = ( member(Seen, Evidence), observed(Seen, Module, Root), \+ holds(Root) ),
    (   run_option(thorough(true))
    ->  findall(x, Fails, [])
    ;   \+ Fails
    ).

%!  observation(+Seen, +Module, -Goal, -Value, -At) is nondet.
observation(seen(Goal, Value), _, Goal, Value, 0).
observation(seen(Goal, Value, At), _, Goal, Value, At).
observation(declared, Module, Goal, Value, At) :-
    (   declared(Module, evidence(Goal), At), Value = true
    ;   declared(Module, evidence(Goal, Value), At)
    ).

% Evidence with variables is about all instances, and a sample finds only those that hold.
observed(Seen, Module, Root) :-
    observation(Seen, Module, Goal, Value, At),
    evidence_roots(Goal, Value, Module, At, Roots),
    (   \+ ground(Goal), member(root(Term, _, _), Roots), Term \= (\+ _)
    ->  throw(error(hybrid(open_evidence(Goal)), hybrid_at(At, clause)))
    ;   member(Root, Roots)
    ).

% A query with variables and without an answer has nothing to show.
truth(declared(Goal, At), _, _, _) :-
    nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) ), compound(Inner), \+ ground(Inner),
    throw(error(hybrid(open_negation(Goal)), hybrid_at(At, clause))).
truth(Query, Module, Term, Truth) :-
    query(Query, Module, Roots),
    member(Root, Roots),
    arg(1, Root, Term),
    ( holds(Root) -> Truth = true ; ground(Term), Truth = false ).

head_truth(Module, Head, Truth) :-
    truth(goal(Head), Module, _, Truth).

% A literal is left open only by a negation inside a recursion. The engines settle that.
holds(root(Term, Literal, At)) :-
    add_literal(Literal, [], Open),
    (   Open == []
    ->  true
    ;   ground_program(Program),
        root_data([root(Term, Literal, At)], Data),
        python('hybrid.host.marginals:probabilities'([Program, Data, [], []]), [Probability]),
        Probability > 0.5
    ).

hybrid_messages:fault(endless_sample(Limit, Growing), 'LimitError', Message,
    "the recursion must end in each world, through its choices; if it does, raise --max-rules") :-
    hybrid_messages:fault(runaway(Limit, Growing), _, Message, _).
hybrid_messages:fault(open_negation(Goal), 'ModelError',
    "the query ~w has variables, and a sample finds only the instances that hold"-[term(Goal)],
    "name the instances, as in `query(\\+p(X)) :- item(X).`").
hybrid_messages:fault(open_evidence(Goal), 'ModelError',
    "the evidence on ~w has variables, and this model is sampled without finding all its \c
     instances"-[term(Goal)],
    "state the evidence for each instance").
