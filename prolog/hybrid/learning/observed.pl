:- module(hybrid_observed,
          [ ground_observed/5           % +Module, +Options, +Givens, +Leaks, -Data
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../syntax/questions').
:- use_module('../engine/grounder').
:- use_module('../messages').
:- use_module('../program/clauses').
:- use_module('../program/loader').
:- use_module('../program/store').
:- use_module('../syntax/reader').
:- use_module('../syntax/sources').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').
:- use_module(weights).

/** <module> Reading what examples observe, and one grounding for all of it
*/

:- multifile hybrid_bridge:request/2.

hybrid_bridge:request(read_evidence(Module, Texts), Facts) :-
    maplist(evidence_fact(Module), Texts, Facts).
hybrid_bridge:request(is_defined(Module, Text), Answer) :-
    (   catch(( read_goal(Module, Text, Goal, _), callable(Goal), definition(Module, Goal, _, _) ),
              error(_, _), fail)
    ->  Answer = yes
    ;   Answer = no
    ).
hybrid_bridge:request(run_example(Model), [Seen, Strays]) :-
    grounding(Model, [], findall(Fact, example_evidence(Model, Fact), Seen)),
    findall(At, stray_fact(Model, At), Strays).
hybrid_bridge:request(ground_observed(Model, Settings, Givens, Leaks), Data) :-
    value_term(Settings, Options),
    ground_observed(Model, Options, Givens, Leaks, Data).

% Fact is `other` unless Text is just one evidence fact.
evidence_fact(Module, Text, Fact) :-
    (   catch(( read_goal(Module, Text, Term, _), nonvar(Term), sighting(Term, 0, Fact) ),
              error(_, _), fail)
    ->  true
    ;   Fact = other
    ).

example_evidence(Model, [At, Fact]) :-
    member(Term, [evidence(_), evidence(_, _), observe(_)]),
    declared(Model, Term, At),
    sighting(Term, At, Fact).

sighting(observe(Goal), At, Fact) :-
    sighting(evidence(Goal, true), At, Fact).
sighting(evidence(Goal), At, Fact) :-
    sighting(evidence(Goal, true), At, Fact).
sighting(evidence(Goal, Value), At, Fact) :-
    (   atom(Value), memberchk(Value-Sign, [true-1, false-(-1), none-0])
    ->  signed(Goal, Sign, Fact)
    ;   throw(error(hybrid(evidence_value(Goal, Value)), hybrid_at(At, like(Value))))
    ).

signed(Goal, Sign, Fact) :-
    (   nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) )
    ->  Opposite is -Sign,
        signed(Inner, Opposite, Fact)
    ;   term_text(Goal, Text),
        Fact = [Text, Sign]
    ).

% Other clauses in an example can serve only the bodies of its evidence.
stray_fact(Model, At) :-
    \+ ( member(Head, [evidence(_), evidence(_, _), observe(_)]), stored_has(Model, Head, rules) ),
    stored(Model, Head, At, _, Stored),
    \+ member(Head, [evidence(_), evidence(_, _), observe(_), query(_)]),
    call(Stored).

%!  ground_observed(+Module, +Options, +Givens, +Leaks, -Data) is det.
%   Ground each goal of Givens (see given_goal/3). Leaks lists Number-Probability: that goal gets
%   a probabilistic fact for the time of the grounding. Data is [Program, Roots, Weights], with a
%   list of roots for each goal; or Number-Explanation, if the fault lies with that goal.
ground_observed(Module, Options, Givens, Leaks, Data) :-
    catch(( findall(Goal, ( nth0(Number, Givens, Given),
                            blaming(Number, given_goal(Given, Module, Goal)) ), Goals),
            with_leaks(Leaks, Goals, Module,
                       grounding(Module, [open([learnable])|Options],
                                 ground_goals(Goals, Module, Data))) ),
          hybrid_goal_fault(Culprit, Explanation),
          Data = Culprit-Explanation).

% In a fixed order, so that no digit depends on the order of a file's lines or columns.
ground_goals(Goals, Module, [Program, Roots, Weights]) :-
    findall(Goal-Number, nth0(Number, Goals, Goal), Numbered),
    keysort(Numbered, Sorted),
    findall(Number-Data,
            ( member(Goal-Number, Sorted),
              blaming(Number, evidence_roots(Goal, true, Module, 0, Found)),
              findall([Text, Literal],
                      ( member(root(Term, Literal, _), Found), term_text(Term, Text) ), Data) ),
            Shuffled),
    keysort(Shuffled, Restored),
    pairs_values(Restored, Roots),
    learnt_weights(Module, Weights),
    ground_program(Program).

% A fault that has no place in the model has one among the examples.
blaming(Number, Goal) :-
    catch(Goal, error(hybrid(Fault), Context), blame(error(hybrid(Fault), Context), Number)).

blame(Error, Number) :-
    (   explanation(Error, Explanation), arg(3, Explanation, [])
    ->  throw(hybrid_goal_fault(Number, Explanation))
    ;   throw(Error)
    ).

with_leaks([], _, _, Goal) :-
    !,
    call(Goal).
with_leaks(Leaks, Goals, Module, Goal) :-
    Table =.. [goals|Goals],
    findall(Probability-Atom,
            ( member(Number-Probability, Leaks), Place is Number+1, arg(Place, Table, Atom) ),
            Found),
    sort(Found, Facts),
    ( is_model(Module) -> true ; dynamic(Module:(::)/2) ),
    snapshot(( forall(member(Probability-Atom, Facts), add_leak(Module, Probability, Atom)),
               call(Goal) )).

add_leak(Module, Probability, Atom) :-
    (   is_model(Module)
    ->  unwritten_places(1, At),
        add_clause(Module, '::'(Probability, Atom), At)
    ;   assertz(Module:'::'(Probability, Atom))
    ).
