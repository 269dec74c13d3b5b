:- module(hybrid_bridge, [serve/3]).
:- use_module(library(lists), [member/2]).
:- use_module(engine/grounder).
:- use_module(engine/subqueries, []).
:- use_module(builtins/arithmetic).
:- use_module(messages).
:- use_module(program/loader).
:- use_module(program/store).
:- use_module(syntax/positions).
:- use_module(syntax/reader).
:- use_module(syntax/values).

/** <module> What Python asks of Prolog

hybrid/bridge/prolog.py calls serve/3 and nothing else. Only plain data crosses, errors included.
*/

:- multifile request/2.

%!  serve(+Name, +Arguments, -Reply) is det.
%   Reply is ok-Result, error-Explanations or cancelled-[].
serve(Name, Arguments, Reply) :-
    Request =.. [Name|Arguments],
    catch(( request(Request, Result)
          ->  Reply = ok-Result
          ;   existence_error(answer, Name)
          ),
          Exception,
          refusal(Exception, Reply)).

refusal(hybrid_signal(cancelled), cancelled-[]) :-
    !.
refusal(Exception, error-Explanations) :-
    (   Exception = error(Formal, _), subsumes_term(hybrid(syntax_errors(_)), Formal)
    ->  Formal = hybrid(syntax_errors(Errors))
    ;   Errors = [Exception]
    ),
    findall(Explanation, ( member(Error, Errors), explanation(Error, Explanation) ), Explanations).

%!  request(+Request, -Result) is det.
%   Hook: do what Python asks.
request(prepare_thread(StackBytes), Id) :-
    set_prolog_flag(stack_limit, StackBytes),
    set_prolog_flag(table_space, StackBytes),
    thread_self(Thread),
    thread_property(Thread, id(Id)).
request(cancel(Id), true) :-
    catch(thread_signal(Id, throw(hybrid_signal(cancelled))), error(_, _), true).
request(create(Values), Model) :-
    value_term(Values, Settings),
    create_model(Settings, Model).
request(drop(Model), true) :-
    drop_model(Model).
request(load(Model, Sources), Warnings) :-
    forall(member(Source, Sources), load_source(Source, Model)),
    load_libraries(Model),
    misspelt_declarations(Model, Warnings).
request(add_clauses(Model, Values), true) :-
    forall(member(Value, Values), ( value_term(Value, Clause), add_clause(Model, Clause, 0) )).
request(position(At), Positions) :-
    findall(Position, position(At, clause, Position), Positions).
request(ground(Model, Settings, Queries, Evidence, Utilities), Result) :-
    value_term(Settings, Options),
    grounding(Model, Options, ground_question(Model, Queries, Evidence, Utilities, Result)).

load_source(file-Path, Model) :-
    load_file(Model, Path).
load_source(library-Name, Model) :-
    load_spec(Model, 0, library(Name)).
load_source(-(text, Name, Directory, Text), Model) :-
    load_text(Model, Name, Directory, Text).

% Queries and Evidence list goals, and `declared` stands for those of the model itself.
ground_question(Model, Queries, Evidence, Utilities, -(Program, Asked, Observed, Valued)) :-
    findall(Root, ( member(Seen, Evidence), evidence(Seen, Model, Roots), member(Root, Roots) ),
            EvidenceRoots),
    findall(Root, ( member(Query, Queries), query(Query, Model, Roots), member(Root, Roots) ),
            QueryRoots),
    findall(Data-Value, ( Utilities == declared, utility(Model, Data, Value) ), Valued),
    root_data(EvidenceRoots, Observed),
    root_data(QueryRoots, Asked),
    ground_program(Program).

query(declared, Model, Roots) :-
    !,
    declared(Model, query(Goal), At),
    query_roots(Goal, Model, At, Roots).
query(Given, Model, Roots) :-
    given_goal(Given, Model, Goal),
    query_roots(Goal, Model, 0, Roots).

evidence(declared, Model, Roots) :-
    !,
    (   declared(Model, evidence(Goal), At), Value = true
    ;   declared(Model, evidence(Goal, Value), At)
    ),
    evidence_roots(Goal, Value, Model, At, Roots).
evidence(Given-Value, Model, Roots) :-
    given_goal(Given, Model, Goal),
    evidence_roots(Goal, Value, Model, 0, Roots).

% A utility on a negated goal that has variables is one for each instance of that goal.
utility(Model, Data, Value) :-
    declared(Model, utility(Goal, Expression), At),
    (   nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) )
    ->  evidence_roots(Inner, false, Model, At, Roots)
    ;   query_roots(Goal, Model, At, Roots)
    ),
    member(Root, Roots),
    ignore(arg(1, Root, Goal)),
    root_data([Root], [Data]),
    catch(( evaluate(Expression, Number), Value is float(Number) ),
          error(Formal, _),
          throw(error(Formal, hybrid_at(At, clause)))).

%!  given_goal(+Given, +Model, -Goal) is det.
%   Given is term-Value, or text-(Text-Parameters) with a Name-Value for some of its variables.
:- public given_goal/3.
given_goal(term-Value, _, Goal) :-
    value_term(Value, Goal).
given_goal(text-(Text-Parameters), Model, Goal) :-
    read_goal(Model, Text, Goal, Bindings),
    bind_parameters(Parameters, Bindings).

bind_parameters([], _).
bind_parameters([Name-Value|Parameters], Bindings) :-
    (   memberchk(Name=Variable, Bindings)
    ->  value_term(Value, Variable)
    ;   true
    ),
    bind_parameters(Parameters, Bindings).
