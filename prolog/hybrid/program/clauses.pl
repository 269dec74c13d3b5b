:- module(hybrid_clauses,
          [ definition/4,               % +Module, +Head, -Home, -Kind
            clause_source/5,            % +Home, +Head, -At, -Body, -Call
            rule_body/3,                % +Home, +Head, -Body
            has_chances/2,              % +Home, +Head
            is_inhibited/2,             % +Home, +Head
            program_choice/6            % +Module, +Id, -Instance, -Required, -Labels, -Heads
          ]).
:- use_module(rewrite).
:- use_module(store).

/** <module> The clauses of a predicate, in a model or in the host's own code

A module is either a model (see hybrid_store) or a real Prolog module, called a host here. In a
host, library(hybrid) compiles a probabilistic clause to `Head :- hybrid_host:uncertain(Head,
Body)`, and its choice to a clause of host_choice/5. One that is asserted is a clause of (::)/2.
*/

:- multifile host_choice/5.             % Id, Instance, Required, Labels, Heads

%!  definition(+Module, +Head, -Home, -Kind) is semidet.
%   A call of Head in Module runs a predicate of Home. Kind is `model`, `host`, `library` (a
%   host's, from SWI-Prolog's library) or `opaque` (without clauses to read). Fails for a
%   builtin of a model, and if there is no such predicate.
definition(Module, Head, Module, model) :-
    is_model(Module),
    !,
    (   \+ \+ stored(Module, Head, _, _, _)
    ->  true
    ;   is_inhibited(Module, Head)
    ).
definition(Module, Head, Module, host) :-
    \+ \+ asserted(Module, Head, _),
    !.
definition(Module, Head, Home, Kind) :-
    predicate_property(Module:Head, defined),
    predicate_property(Module:Head, implementation_module(Home)),
    (   ( predicate_property(Home:Head, foreign) ; module_property(Home, class(system)) )
    ->  Kind = opaque
    ;   ( module_property(Home, class(library)) ; sub_atom(Home, 0, _, _, hybrid_) ; Home == hybrid )
    ->  Kind = library
    ;   Kind = host
    ).

%!  clause_source(+Home, +Head, -At, -Body, -Call) is det.
%   Call gives the place and the core body of each clause that matches Head.
clause_source(Home, Head, At, Body, Call) :-
    (   \+ is_model(Home)
    ->  Call = hybrid_clauses:host_clause(Home, Head, At, Body)
    ;   stored(Home, Head, At, Body, Stored)
    ->  Call = Stored
    ;   Call = fail
    ).

:- public host_clause/4.
host_clause(Home, Head, Reference, Body) :-
    (   predicate_property(Home:Head, ssu)
    ->  throw(error(hybrid(cannot_interpret(Head)), _))
    ;   clause(Home:Head, Written, Reference),
        host_body(Written, Body)
    ;   copy_term(Head, Pattern),
        asserted(Home, Pattern, Reference),
        asserted_cores(Reference, Cores),
        memberchk(clause(Head, Body), Cores)
    ).

asserted(Home, Head, Reference) :-
    current_predicate(Home:(::)/2),
    clause(Home:'::'(_, Head), _, Reference).

asserted_cores(Reference, Cores) :-
    clause(Qualified, Body, Reference),
    strip_module(Qualified, _, Head),
    core_clauses((Head :- Body), Reference, Cores).

host_body(Written, Body) :-
    (   Written = hybrid_host:uncertain(_, Core)
    ->  Body = Core
    ;   Body = Written
    ).

%!  rule_body(+Home, +Head, -Body) is nondet.
%   Body belongs to a clause of Head's predicate that is not a fact.
rule_body(Home, Head, Body) :-
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    (   is_model(Home)
    ->  stored_has(Home, General, rules),
        stored(Home, General, _, Body, Stored),
        call(Stored)
    ;   predicate_property(Home:General, number_of_rules(Rules)),
        Rules > 0,
        catch(clause(Home:General, Written), error(permission_error(_, _, _), _), fail),
        host_body(Written, Body)
    ),
    Body \== true.

%!  has_chances(+Home, +Head) is semidet.
%   Head's predicate is known, without a look at its clauses, to have probabilistic facts.
has_chances(Home, Head) :-
    (   is_model(Home)
    ->  once(stored_has(Home, Head, chances))
    ;   \+ \+ asserted(Home, Head, _)
    ).

%!  is_inhibited(+Home, +Head) is semidet.
%   Head's predicate has clauses with a negated head.
is_inhibited(Home, Head) :-
    inhibitor(Head, Inhibitor),
    (   is_model(Home)
    ->  \+ \+ stored(Home, Inhibitor, _, _, _)
    ;   functor(Inhibitor, Name, Arity),
        current_predicate(Home:Name/Arity)
    ).

%!  program_choice(+Module, +Id, -Instance, -Required, -Labels, -Heads) is semidet.
program_choice(Module, Id, Instance, Required, Labels, Heads) :-
    (   is_model(Module)
    ->  stored_choice(Module, Id, Instance, Required, Labels, Heads)
    ;   blob(Id, clause)
    ->  asserted_cores(Id, Cores),
        memberchk(choice(Id, Instance, Required, Labels, Heads), Cores)
    ;   once(host_choice(Id, Instance, Required, Labels, Heads))
    ).
