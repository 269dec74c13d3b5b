:- module(hybrid_run,
          [ with_run/2,                 % +Options, :Goal
            run_option/1,               % ?Option
            in_run/0,
            run_field/2,                % +Name, -Value
            set_run_field/2,            % +Name, +Value
            next_in_run/3,              % +Name, +Step, -Old
            goal_expansion/2            % +Goal, -Body
          ]).

/** <module> The state of one grounding

Tabling copies whatever a suspended goal refers to, so this state cannot be an argument. It is
one term in a global variable, which dies with the call to with_run/2. Runs nest, as in a subquery.
*/

:- meta_predicate with_run(+, 0).
:- set_prolog_flag(optimise, true).

field(options, 1).
field(id, 2).
field(epoch, 3).        % counts changes to the program; tables of another epoch are not used
field(atoms, 4).        % the next free number
field(steps, 5).        % rules and calls so far
field(cells, 6).        % the total size of the large terms among them
field(largest, 7).
field(recent, 8).       % a sample of the latest goals, which tells what grows
field(escaped, 9).      % whether plain Prolog has run into an uncertain predicate
field(rules, 10).       % the rest are tries
field(answers, 11).
field(names, 12).
field(choices, 13).
field(notes, 14).

%!  with_run(+Options, :Goal) is semidet.
with_run(Options, Goal) :-
    flag(hybrid_runs, Id, Id+1),
    Tries = [Rules, Answers, Names, Choices, Notes],
    Run = run(Options, Id, 0, 2, 0, 0, 0, [], false, Rules, Answers, Names, Choices, Notes),
    (   nb_current(hybrid_run, Outer) -> true ; Outer = [] ),
    setup_call_cleanup(
        new_tries(Tries),
        ( b_setval(hybrid_run, Run), once(Goal) ),
        destroy_tries(Tries)),
    b_setval(hybrid_run, Outer).

new_tries([]).
new_tries([Trie|Tries]) :- trie_new(Trie), new_tries(Tries).

destroy_tries([]).
destroy_tries([Trie|Tries]) :- trie_destroy(Trie), destroy_tries(Tries).

%!  in_run is semidet.
in_run :-
    nb_current(hybrid_run, Run),
    Run \== [].

%!  run_option(?Option) is semidet.
run_option(Option) :-
    run_field(options, Options),
    memberchk(Option, Options).

%!  run_field(+Name, -Value) is det.
run_field(Name, Value) :-
    field(Name, Index),
    b_getval(hybrid_run, Run),
    arg(Index, Run, Value).

%!  set_run_field(+Name, +Value) is det.
%   The value survives backtracking.
set_run_field(Name, Value) :-
    field(Name, Index),
    b_getval(hybrid_run, Run),
    nb_setarg(Index, Run, Value).

%!  next_in_run(+Name, +Step, -Old) is det.
%   Add Step to a counter.
next_in_run(Name, Step, Old) :-
    field(Name, Index),
    b_getval(hybrid_run, Run),
    arg(Index, Run, Old),
    New is Old+Step,
    nb_setarg(Index, Run, New).

%!  goal_expansion(+Goal, -Body) is semidet.
%   These run several times for each rule, so modules that import this one have them inlined.
goal_expansion(Goal, Body) :-
    (   Goal = run_option(_)
    ->  clause(Goal, Body)
    ;   ( Goal = run_field(Name, _) ; Goal = next_in_run(Name, _, _) ),
        atom(Name),
        clause(Goal, (Lookup, Body)),
        call(Lookup)
    ).
