:- module(hybrid_bridge, [serve/3]).
:- use_module(library(lists), [member/2]).
:- use_module(engine/draws, []).
:- use_module(engine/grounder).
:- use_module(engine/subqueries, []).
:- use_module(messages).
:- use_module(precompiled).
:- use_module(program/loader).
:- use_module(program/store).
:- use_module(program/turns).
:- use_module(syntax/positions).
:- use_module(syntax/questions).
:- use_module(syntax/sources).
:- use_module(syntax/values).

/** <module> What Python asks of Prolog

hybrid/bridge/prolog.py calls serve/3 and nothing else. Only plain data crosses, errors included.
*/

:- multifile request/2.

%!  serve(+Name, +Arguments, -Reply) is det.
%   Reply is [ok, Result], [error, Explanations] or [cancelled, []].
serve(Name, Arguments, Reply) :-
    Request =.. [Name|Arguments],
    ( Arguments = [Model|_], atom(Model) -> true ; Model = none ),
    catch(( in_turn(Model, request(Request, Result))
          ->  Reply = [ok, Result]
          ;   existence_error(answer, Name)
          ),
          Exception,
          refusal(Exception, Reply)).

refusal(hybrid_signal(cancelled), [cancelled, []]) :-
    !.
refusal(Exception, [error, Explanations]) :-
    (   Exception = error(Formal, _), subsumes_term(hybrid(syntax_errors(_)), Formal)
    ->  Formal = hybrid(syntax_errors(Errors))
    ;   Errors = [Exception]
    ),
    findall(Explanation, ( member(Error, Errors), explanation(Error, Explanation) ), Explanations).

%!  request(+Request, -Result) is det.
%   Hook: do what Python asks.
request(prepare_thread(StackBytes), Id) :-
    (   current_prolog_flag(table_space, Before), StackBytes < Before,
        statistics(table_space_used, Used), Used > 0
    ->  request(free_memory, _)         % what earlier jobs left would count against this limit
    ;   true
    ),
    set_prolog_flag(stack_limit, StackBytes),
    set_prolog_flag(table_space, StackBytes),
    set_prolog_flag(max_integer_size, 1_000_000),   % bytes; nothing can interrupt 9**9**9
    thread_self(Thread),
    thread_property(Thread, id(Id)).
request(free_memory, true) :-
    garbage_collect,
    room_for_reply,
    trim_stacks,
    garbage_collect_clauses,
    garbage_collect_atoms,
    trim_heap.
request(cancel(Id), true) :-
    catch(thread_signal(Id, throw(hybrid_signal(cancelled))), error(_, _), true).
request(create(Values), Model) :-
    value_term(Values, Settings),
    create_model(Settings, Model).
request(load_module(File), true) :-
    load_compiled(File).
request(drop(Model), true) :-
    drop_model(Model).
request(load(Model, Sources), Warnings) :-
    forall(member(Source, Sources), load_source(Source, Model)),
    findall(Path, member(file-Path, Sources), Paths),
    add_default_queries(Model, Paths),
    finish_loading(Model),
    misspelt_declarations(Model, Warnings).
request(add_clauses(Model, Values), true) :-
    forall(member(Value, Values), ( value_term(Value, Clause), add_unwritten(Model, Clause) )).
request(add_facts(Model, Name, Rows, Labels), true) :-
    add_facts(Rows, Labels, Name, Model),
    finish_loading(Model).
request(extend(Model, Sources), Warnings) :-
    transaction(request(load(Model, Sources), Warnings)).
request(position(At), Positions) :-
    findall(Position, position(At, clause, Position), Positions).
request(print_warning(Text), true) :-
    print_message(warning, format('~w', [Text])).
request(ground(Model, Settings, GivenQueries, GivenEvidence, Utilities), Data) :-
    value_term(Settings, Options),
    given_question(Model, GivenQueries, GivenEvidence, Queries, Evidence),
    grounding(Model, Options, ground_question(Model, Queries, Evidence, Utilities, _, Data)),
    room_for_reply.

% janus keeps two cells of the local stack for each list that it converts, and whenever that stack
% grows, the whole reply is moved. So it should grow only once.
room_for_reply :-
    statistics(globalused, Bytes),
    Cells is max(1024, Bytes//32),
    set_prolog_stack(local, min_free(Cells)).

add_unwritten(Model, Clause) :-
    unwritten_places(1, At),
    add_clause(Model, Clause, At).

% Labels is empty for certain facts.
add_facts([], _, _, _).
add_facts([Row|Rows], Labels, Name, Model) :-
    value_term(Row, Arguments),
    Fact =.. [Name|Arguments],
    (   Labels = [Label|More]
    ->  add_unwritten(Model, ::(Label, Fact))
    ;   add_unwritten(Model, Fact),
        More = []
    ),
    add_facts(Rows, More, Name, Model).

load_source(file-Path, Model) :-
    load_file(Model, Path).
load_source(library-Name, Model) :-
    add_library(Model, Name).
load_source(-(text, Name, Directory, Text), Model) :-
    load_text(Model, Name, Directory, Text).
