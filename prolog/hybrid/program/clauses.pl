:- module(hybrid_clauses,
          [ definition/4,               % +Module, +Head, -Home, -Kind
            clause_source/5,            % +Home, +Head, -At, -Body, -Call
            rule_body/3,                % +Home, +Head, -Body
            qualified_body/3,           % +Module, +Body, -Qualified
            is_probabilistic/2,         % +Home, +Head
            is_inhibited/2,             % +Home, +Head
            program_choice/6            % +Module, +Id, -Instance, -Required, -Labels, -Heads
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/3]).
:- use_module('../builtins/forms', [control/4]).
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
    !,
    predicate_property(Module:Head, implementation_module(Home)),
    (   ( predicate_property(Home:Head, foreign) ; module_property(Home, class(system)) )
    ->  Kind = opaque
    ;   ( module_property(Home, class(library)) ; is_ours(Home) )
    ->  Kind = library
    ;   Kind = host
    ).
definition(Module, Head, Home, host) :-
    default_module(Module, Home),
    \+ \+ asserted(Home, Head, _),
    !.

is_ours(Module) :-
    sub_atom(Module, 0, _, _, hybrid),
    module_property(Module, file(File)),
    module_property(hybrid_clauses, file(Here)),
    atom_concat(Stem, '/program/clauses.pl', Here),
    sub_atom(File, 0, _, _, Stem).

%!  clause_source(+Home, +Head, -At, -Body, -Call) is det.
%   Call gives the place and the core body of each clause that matches Head.
clause_source(Home, Head, At, Body, Call) :-
    (   \+ is_model(Home)
    ->  host_source(Home, Head, At, Body, Source),
        Call = hybrid_clauses:Source
    ;   stored(Home, Head, At, Body, Stored)
    ->  Call = Stored
    ;   Call = fail
    ).

host_source(Home, Head, _, _, _) :-
    is_moded(Home, Head),
    !,
    functor(Head, Name, Arity),
    Advice = 'its best answer differs between worlds: leave out the modes, and use aggregate_all/3',
    throw(error(permission_error(table, uncertain_predicate, Home:Name/Arity), context(_, Advice))).
host_source(Home, Head, At, Body, matching_rule(Home, Head, At, Body)) :-
    predicate_property(Home:Head, ssu),
    !.
host_source(Home, Head, At, Body, host_clause(Home, Holders, Head, At, Body)) :-
    findall(Holder, holder(Home, Head, Holder), Holders).

is_moded(Home, Head) :-
    predicate_property(Home:Head, tabled),
    functor(Head, _, Arity),
    \+ \+ ( Home:'$table_mode'(Head, Key, _), \+ functor(Key, _, Arity) ).

:- public host_clause/5, matching_rule/4.
host_clause(Home, _, Head, Reference, Body) :-
    clause(Home:Head, Written, Reference),
    host_body(Written, Body).
host_clause(Home, Holders, Head, Reference, Body) :-
    member(Holder, Holders),
    copy_term(Head, Pattern),
    held(Holder, Home, Pattern, Reference),
    asserted_cores(Reference, Cores),
    memberchk(clause(Head, Core), Cores),
    Holder = Module-_,
    ( Module == Home -> Body = Core ; qualified_body(Module, Core, Body) ).

% A `=>` rule commits as soon as its head subsumes the goal and its guard holds.
matching_rule(Home, Goal, Reference, Body) :-
    functor(Goal, Name, Arity),
    functor(General, Name, Arity),
    (   rule(Home:General, Rule, Reference),
        strip_module(Rule, _, (Left => Body)),
        ( Left = (Head, Guard) -> true ; Head = Left, Guard = true ),
        subsumes_term(Head, Goal),
        Head = Goal,
        call(Home:Guard)
    ->  true
    ;   throw(error(existence_error(matching_rule, Home:Goal), _))
    ).

%!  qualified_body(+Module, +Body, -Qualified) is det.
%   Qualified runs Body in Module, and still shows its cuts.
qualified_body(Module, Body, Qualified) :-
    (   nonvar(Body),
        control(Body, Parts, Qualified, QualifiedParts)
    ->  maplist(qualified_body(Module), Parts, QualifiedParts)
    ;   Qualified = Module:Body
    ).

asserted(Home, Head, Reference) :-
    holder(Home, Head, Holder),
    held(Holder, Home, Head, Reference).

% An asserted `P::Head` belongs to the predicate that an asserted Head would, so its clause of
% (::)/2 may be in a module that imports that predicate, or that names Home.
holder(Home, Head, Module-Spelling) :-
    current_predicate(Module:(::)/2),
    predicate_property(Module:'::'(_, _), implementation_module(Module)),
    \+ is_model(Module),
    (   owner(Module, Head, Home),
        Spelling = plain
    ;   Spelling = qualified
    ).

owner(Module, Head, Owner) :-
    (   predicate_property(Module:Head, imported_from(Exporter)),
        Exporter \== user,
        module_property(Exporter, class(user))
    ->  Owner = Exporter
    ;   Owner = Module
    ).

held(Module-plain, _, Head, Reference) :-
    clause(Module:'::'(_, Head), _, Reference).
held(Module-qualified, Home, Head, Reference) :-
    clause(Module:'::'(_, Home:Head), _, Reference).

asserted_cores(Reference, Cores) :-
    clause(Qualified, Body, Reference),
    strip_module(Qualified, _, '::'(Label, Written)),
    strip_module(Written, _, Head),
    core_clauses(('::'(Label, Head) :- Body), Reference, Cores).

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
rule_body(Home, Head, Body) :-
    \+ is_model(Home),
    functor(Head, Name, Arity),
    functor(General, Name, Arity),
    asserted(Home, General, Reference),
    clause(_, Body, Reference),
    Body \== true.

%!  is_probabilistic(+Home, +Head) is semidet.
%   Head's predicate has a probabilistic clause.
is_probabilistic(Home, Head) :-
    (   is_model(Home)
    ->  \+ \+ ( stored_has(Home, Head, Kind), Kind \== rules )
    ;   \+ \+ asserted(Home, Head, _)
    ;   rule_body(Home, Head, Body), ends_in_choice(Body)
    ),
    !.

%!  is_inhibited(+Home, +Head) is semidet.
%   Head's predicate has clauses with a negated head.
is_inhibited(Home, Head) :-
    (   is_model(Home)
    ->  once(setting(Home, has_inhibitors)),
        inhibitor(Head, Inhibitor),
        \+ \+ stored(Home, Inhibitor, _, _, _)
    ;   inhibitor(Head, Inhibitor),
        functor(Inhibitor, Name, Arity),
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
