:- module(hybrid_host, []).
:- use_module(library(lists), [member/2]).
:- use_module('../engine/run').
:- use_module('../program/clauses', []).
:- use_module('../program/rewrite').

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
    core_clauses(Clause, Id, Cores),
    findall(Compiled, ( member(Core, Cores), compiled(Core, Compiled) ), Clauses).

clause_head(Clause, Head) :-
    nonvar(Clause),
    ( ( Clause = (Head :- _) ; Clause = (Head --> _) ) -> true ; Head = Clause ),
    nonvar(Head).

uncertain_head(~(_, _)).
uncertain_head(\+ _).
uncertain_head(Head) :- probabilistic_head(Head).

imports_hybrid(Module) :-
    member(Door, [hybrid, hybrid_pack]),        % `hybrid install-pack` writes the second
    module_property(Door, file(Library)),
    source_file_property(Library, load_context(Module, _, _)),
    !.

compiled(choice(Id, Instance, Required, Labels, Heads),
         hybrid_clauses:host_choice(Id, Instance, Required, Labels, Heads)).
compiled(clause(Head, _), (:- discontiguous(Module:Name/Arity))) :-  % heads of one disjunction
    prolog_load_context(module, Default),
    strip_module(Default:Head, Module, Plain),
    functor(Plain, Name, Arity).
compiled(clause(Head, Body), (Head :- Compiled)) :-
    ( helper_head(Head) -> Compiled = Body ; Compiled = hybrid_host:uncertain(Head, Body) ).

:- multifile system:term_expansion/2.
system:term_expansion(Clause, Clauses) :-
    expansion(Clause, Clauses),
    !.
