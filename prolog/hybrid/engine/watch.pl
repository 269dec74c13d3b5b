:- module(hybrid_watch,
          [ new_watch/2,                % +Traits, -Watch
            watch_call/4,               % +Watch0, +Goal, +At, -Watch
            watch_exit/3,               % +Watch, +Goal, +At
            new_ancestry/1,             % -Ancestry
            descend/4                   % +Ancestry0, +Goal, +At, -Ancestry
          ]).
:- autoload(library(terms), [term_size/2]).
:- use_module(limits).
:- use_module(run).

/** <module> Telling when plain Prolog will not do

ProbLog tables everything, so its users write left recursion and naive Fibonacci. But tabling
loses the order and the duplicates of answers, and is slow. So a certain recursion runs as plain
Prolog under a watch, which throws hybrid_signal(Why) to hand it to the interpreter:

  - loops(Goal): Goal called a variant of itself, so Prolog would never end;
  - repeats(Goal): Goal is proved over and over. This is thrown only where order does not matter.

Both use Brent's method: keep a copy of one goal, compare the next ones with it, and take a new
copy each time the count has doubled.
*/

:- set_prolog_flag(optimise, true).

%!  new_watch(+Traits, -Watch) is det.
%   A recursion that changes the program may well meet the same goal again, and is only counted.
new_watch(Traits, watch(Ancestry, calls(0, First, 0, none, 0))) :-
    (   memberchk(state, Traits)
    ->  Ancestry = counted,
        First = -1
    ;   new_ancestry(Ancestry),
        First = 512
    ).

%!  watch_call(+Watch0, +Goal, +At, -Watch) is det.
watch_call(watch(Ancestry0, Calls), Goal, At, watch(Ancestry, Calls)) :-
    descend(Ancestry0, Goal, At, Ancestry),
    count(Calls, Goal, Goal, At).

%!  watch_exit(+Watch, +Goal, +At) is det.
%   A few calls can have exponentially many proofs of the same answers.
watch_exit(watch(_, Calls), Goal, At) :-
    count(Calls, exit(Goal), Goal, At).

%!  new_ancestry(-Ancestry) is det.
new_ancestry(ancestry(0, mark(2, 0, none))).

%!  descend(+Ancestry0, +Goal, +At, -Ancestry) is det.
%   Goal is called one level deeper.
descend(counted, _, _, counted).
descend(ancestry(Above, Mark0), Goal, At, ancestry(Depth, Mark)) :-
    Depth is Above+1,
    Mark0 = mark(Next, Until, Kept),
    (   Depth =:= Next, Depth < 32
    ->  Later is 2*Depth,
        (   is_small(Goal)
        ->  copy_term_nat(Goal, Copy),
            statistics(inferences, Now),
            Mark = mark(Later, Later, shallow(Copy, Now))
        ;   Mark = mark(Later, 0, none)
        )
    ;   Depth =:= Next
    ->  run_option(max_rules(Max)),
        (   Depth > Max
        ->  runaway(steps(Max), Goal, At)
        ;   keep(Goal, Depth, Later, End, Copy),
            Mark = mark(Later, End, deep(Copy))
        )
    ;   Depth < Until,
        loops(Kept, Goal)
    ->  throw(hybrid_signal(loops(Goal)))
    ;   Mark = Mark0
    ).

% A shallow loop may be a generator that a cut is about to stop, so it goes on while it is cheap.
% A left recursion on a dense graph would take for ever to get deep.
loops(deep(Kept), Goal) :-
    Goal =@= Kept.
loops(shallow(Kept, Then), Goal) :-
    Goal =@= Kept,
    statistics(inferences, Now),
    Now-Then > 50_000.

count(Calls, Event, Goal, At) :-
    Calls = calls(Before, Next, Until, Kept, Hits),
    Count is Before+1,
    nb_setarg(1, Calls, Count),
    (   Count /\ 0xffff =:= 0
    ->  check_length(Count, Goal, At)
    ;   true
    ),
    (   Count =:= Next
    ->  keep(Event, Count, Later, End, Copy),
        nb_setarg(2, Calls, Later),
        nb_setarg(3, Calls, End),
        nb_setarg(4, Calls, Copy),
        nb_setarg(5, Calls, 0)
    ;   Count < Until,
        Event =@= Kept
    ->  More is Hits+1,
        nb_setarg(5, Calls, More),
        (   More =:= 4,
            b_getval(hybrid_order, set)
        ->  throw(hybrid_signal(repeats(Goal)))
        ;   true
        )
    ;   true
    ).

check_length(Count, Goal, At) :-
    note_recent(Goal, At),
    run_option(max_rules(Max)),
    (   Count > 3*Max
    ->  runaway(steps(Max), Goal, At)
    ;   true
    ).

% A large goal is compared for a shorter while, which keeps the watch's cost linear.
keep(Goal, Count, Next, Until, Copy) :-
    copy_term_nat(Goal, Copy),
    term_size(Copy, Size),
    Next is 2*Count,
    Until is Count + max(8, 32*Count // (Size+1)).
