:- module(hybrid_attempts,
          [ attempt/5,                  % +Order, +Goal, +Call, +Traits, -Outcome
            give_up/3,                  % +Outcome, +Goal, +Home
            must_throw_in_every_world/4 % +Goal, +Recovery, +Module, +At
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(native).
:- use_module(output).
:- use_module(routes).
:- use_module(run).

/** <module> Trying a goal as plain Prolog first
*/

%!  attempt(+Order, +Goal, +Call, +Traits, -Outcome) is nondet.
%   Outcome is `proved` for each solution of Call, which binds Goal. If Call signals that it
%   needs the interpreter, Outcome is that signal instead. Unless only the first solutions are
%   wanted, a Call that signals has given none, and its side effects are undone.
attempt(Order, Goal, Call, Traits, Outcome) :-
    (   \+ memberchk(open, Traits),
        \+ memberchk(recursive, Traits)
    ->  call(Call),
        Outcome = proved
    ;   Order = ordered(first, _)
    ->  signalling(( b_setval(hybrid_order, first), Call ), Outcome)
    ;   term_variables(Goal, Variables),
        undoable(Traits, findall(Variables, ( b_setval(hybrid_order, Order), Call ), Found), All),
        once(signalling(All, Outcome)),
        (   Outcome \== proved
        ->  true
        ;   Order == set
        ->  sort(Found, Distinct),
            member(Variables, Distinct)
        ;   member(Variables, Found)
        )
    ).

signalling(Call, Outcome) :-
    catch(( ( Call ; not_escaped, fail ), not_escaped, Outcome = proved ),
          hybrid_signal(Signal),
          caught(Signal, Outcome)).

% A host's catch/3 may have swallowed the signal.
not_escaped :-
    (   run_field(escaped, false)
    ->  true
    ;   throw(hybrid_signal(uncertain))
    ).

caught(Signal, Signal) :-
    \+ \+ memberchk(Signal, [uncertain, loops(_), loops_in(_, _), repeats(_), thrown]),
    !,
    set_run_field(escaped, false).
caught(Signal, _) :-
    throw(hybrid_signal(Signal)).

undoable(Traits, Goal, Undoable) :-
    (   ( memberchk(prints, Traits) ; memberchk(open, Traits) )
    ->  Held = holding_output(Goal)
    ;   Held = Goal
    ),
    (   ( memberchk(state, Traits) ; memberchk(open, Traits) ),
        current_transaction(_)          % only a model is grounded in one
    ->  Undoable = transaction(Held)
    ;   Undoable = Held
    ).

%!  give_up(+Outcome, +Goal, +Home) is det.
%   Have Goal's predicate interpreted from now on, for the reason that attempt/5 gave.
give_up(loops_in(Home, Looping), _, _) :-
    promote(Looping, Home, loops).
give_up(uncertain, Goal, Home) :-
    promote(Goal, Home, uncertain).
give_up(repeats(_), Goal, Home) :-
    promote(Goal, Home, repeats).
give_up(loops(Looping), Goal, Home) :-
    promote(Looping, Home, loops),
    promote(Goal, Home, calls_looping).

%!  must_throw_in_every_world(+Goal, +Recovery, +Module, +At) is det.
%   Goal has thrown a ball that catch/3 catches. That ended the search in all worlds at once, which
%   is right only if plain Prolog gets as far. A sample has one world, and try_call/N gives up.
must_throw_in_every_world(_, Recovery, _, _) :-
    ( Recovery == '$give_up' ; run_option(draw(_)) ),
    !.
must_throw_in_every_world(Goal, _, Module, At) :-
    native_goal(Goal, Module, At, Call),
    Rehearsal = hybrid_native:guarded_catch(Call, _, throw(hybrid_signal(thrown))),
    once(attempt(set, [], Rehearsal, [open], Outcome)),
    ( Outcome == thrown ; Outcome \== uncertain, certain_traits(Goal, Module, _) ),
    !.
must_throw_in_every_world(Goal, _, _, At) :-
    throw(error(hybrid(uncertain_throw), hybrid_at(At, like(catch(Goal, _, _))))).
