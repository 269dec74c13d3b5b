:- module(hybrid_host, []).
:- use_module(library(lists), [member/2]).
:- autoload(library(occurs), [sub_term/2]).
:- use_module('../engine/run').
:- use_module('../program/clauses', [qualified_body/3]).
:- use_module('../program/rewrite').
:- use_module(ask, [with_iso_errors/1]).

/** <module> Probabilistic clauses in a source file that loads library(hybrid)

Each becomes a real clause of its predicate, so that it keeps its place among the others and
goes when its file is reloaded:

    fault(X) :- hybrid_host:uncertain(fault(X), (part(X), '$choose'(Id, 0, [X]))).

The interpreter reads the body. Prolog itself gets only as far as uncertain/2.
*/

:- public uncertain/2.

uncertain(Head, _) :-
    (   in_run
    ->  set_run_field(escaped, true),   % in case the host catches everything
        throw(hybrid_signal(uncertain))
    ;   functor(Head, Name, Arity),
        format(atom(Advice), 'it holds only with a probability: ask prob/2, as in prob(~q, P)',
               [Head]),
        throw(error(permission_error(call, uncertain_predicate, Name/Arity), context(_, Advice)))
    ).

expansion(Clause, Clauses) :-
    clause_head(Clause, Head),
    uncertain_head(Head),
    prolog_load_context(module, Module),
    imports_hybrid(Module),
    source_location(File, _),
    prolog_load_context(term_position, Position),
    flag(hybrid_host_clauses, Count, Count+1),
    variant_sha1(File-Position-Count, Id),
    checked_cores(Clause, Head, Id, Cores),
    findall(Compiled, ( member(Core, Cores), compiled(Core, Module, Compiled) ), Clauses).

clause_head(Clause, Head) :-
    nonvar(Clause),
    ( ( Clause = (Head :- _) ; Clause = (Head --> _) ) -> true ; Head = Clause ),
    nonvar(Head).

uncertain_head(~(_, _)).
uncertain_head(\+ _).
uncertain_head(Number:_) :- number(Number).     % a colon too few, which is refused with a hint
uncertain_head(Head) :- probabilistic_head(Head).
uncertain_head(Head) :- cplint_head(Head).

cplint_head(Head) :-
    ( Head = (First ; _) -> true ; First = Head ),
    subsumes_term(_:_, First),
    First = _:Label,
    ( number(Label) -> true ; subsumes_term(_/_, Label) ).

% SWI-Prolog would print a syntax error without the clause's place.
checked_cores(Clause, Head, Id, Cores) :-
    (   cplint_head(Head)
    ->  refuse(Head, 'write `a:0.3; b:0.7` as `0.3::a; 0.7::b`')
    ;   without_dict_calls(Clause, Plain),
        catch(with_iso_errors(core_clauses(Plain, Id, Cores)),
              error(syntax_error(_), context(_, Message)),
              refuse(Head, Message))
    ).

refuse(Head, Message) :-
    throw(error(domain_error(probabilistic_clause, Head), context(_, Message))).

% Other bodies stay as written, since the variables that an expansion adds would multiply coins.
without_dict_calls(Clause, Plain) :-
    (   Clause = (Head :- Body),
        sub_term(Call, Body),
        compound(Call),
        compound_name_arity(Call, '.', 2)
    ->  expand_goal(Body, Expanded),
        Plain = (Head :- Expanded)
    ;   Plain = Clause
    ).

imports_hybrid(Module) :-
    member(Door, [hybrid, hybrid_pack]),        % `hybrid install-pack` writes the second
    module_property(Door, file(Library)),
    source_file_property(Library, load_context(Module, _, _)),
    !.

compiled(choice(Id, Instance, Required, Labels, Heads), _,
         hybrid_clauses:host_choice(Id, Instance, Required, Labels, Heads)).
compiled(clause(Head, _), Default, (:- discontiguous(Module:Name/Arity))) :-  % for a disjunction
    strip_module(Default:Head, Module, Plain),
    functor(Plain, Name, Arity).
compiled(clause(Head, Body), Module, Clause) :-
    (   helper_head(Head)
    ->  Clause = (Head :- Body)
    ;   Head = _:_
    ->  strip_module(Head, Home, Plain),
        qualified_body(Module, Body, Qualified),
        Clause = Home:(Plain :- hybrid_host:uncertain(Plain, Qualified))
    ;   Clause = (Head :- hybrid_host:uncertain(Head, Body))
    ).

:- multifile system:term_expansion/2.
system:term_expansion(Clause, Clauses) :-
    expansion(Clause, Clauses),
    !.
