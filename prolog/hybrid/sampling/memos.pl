:- module(hybrid_memos,
          [ tabled/4,                   % +Goal, +Prove, +World, +Floor
            floor/2,                    % +World, -Floor
            step/2,                     % +World, -Number
            world_key/3,                % +World, +Term, -Key
            give_up/0,
            exhaust/1,                  % +World
            is_exhausted/1              % +World
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(terms), [term_size/2]).
:- use_module('../engine/limits').
:- use_module('../engine/run').

/** <module> Tables that last for one world

SWI-Prolog's tables cost more to make and to abolish than a small world does to prove. These are
entries in the world's trie. A goal that meets itself gets the answers so far, and the oldest goal
of such a loop is proved again until nothing grows.

Each call has a number. The entry of a goal is one of:

  - its answers: a list, or `true` for a ground goal that holds;
  - open(Call, Answers), while it waits for the call with that number; just Call without answers;
  - stale(Answers), which hold but may not be all.

A world's effort is effort(Steps, MostSteps, Awaited, Waiting, Growth). Awaited is the oldest open
call that the current one has used, or `none`. Waiting counts the goals that were left open, and
Growth how often a goal in a loop has gained answers.
*/

:- set_prolog_flag(optimise, true).

most_rounds(50).                        % beyond this the interpreter is faster

%!  give_up.
%   Leave this world to the interpreter.
give_up :-
    throw(hybrid_signal(uncertain)).

%!  step(+World, -Number) is det.
%   Count a call.
step(world(_, _, Effort), Number) :-
    Effort = effort(Before, Most, _, _, _),
    Number is Before+1,
    ( Number < Most -> nb_setarg(1, Effort, Number) ; give_up ).

%!  exhaust(+World) is det.
%!  is_exhausted(+World) is semidet.
%   World is too large for compiled code.
exhaust(world(_, _, Effort)) :-
    arg(2, Effort, Most),
    nb_setarg(1, Effort, Most).

is_exhausted(world(_, _, effort(Steps, Most, _, _, _))) :-
    Steps+1 >= Most.

%!  floor(+World, -Floor) is det.
%   A negation, a condition or a collection needs all answers, so it may not use a call that is
%   open when it starts. Floor tells those from the calls within it.
floor(world(_, _, effort(Floor, _, _, _, _)), Floor).

%!  world_key(+World, +Term, -Key) is det.
%   As term_key/4, with the work charged to World.
world_key(world(_, _, Effort), Term, Key) :-
    term_size(Term, Size),
    arg(1, Effort, Before),
    After is Before + Size//64,
    nb_setarg(1, Effort, After),
    set_run_field(cells, 0),
    term_key(Term, Term, 0, Key).

%!  tabled(+Goal, +Prove, +World, +Floor) is nondet.
%   Each distinct answer that call(Prove, World, Floor) gives to Goal.
tabled(Goal, Prove, World, Floor) :-
    ( '$term_size'(Goal, 48, _) -> Key = Goal ; world_key(World, Goal, Key) ),
    term_variables(Goal, Variables),
    World = world(Trie, _, Effort),
    (   trie_lookup(Trie, Key, Entry)
    ->  (   ( atom(Entry) ; Entry == [] ; Entry = [_|_] )
        ->  Answers = Entry
        ;   Entry = stale(Some)
        ->  fill(Key, Variables, Prove, World, Floor, Some, 1, Answers)
        ;   ( Entry = open(Call, Answers) -> true ; Call = Entry, Answers = [] ),
            ( Call > Floor -> await(Effort, Call) ; give_up )
        )
    ;   fill(Key, Variables, Prove, World, Floor, [], 1, Answers)
    ),
    ( Answers == true -> true ; member(Variables, Answers) ).

await(Effort, Call) :-
    arg(3, Effort, Awaited),
    ( Awaited @< Call -> true ; nb_setarg(3, Effort, Call) ).      % `none` follows all numbers

% One round of proofs for a goal that has the Old answers. Outer is what its caller awaits.
fill(Key, Variables, Prove, World, Floor, Old, Round, Answers) :-
    World = world(Trie, _, Effort),
    Effort = effort(_, _, Outer, Waiting, Growth),
    step(World, Call),
    ( Old == [] -> trie_update(Trie, Key, Call) ; replace(Trie, Key, open(Call, Old)) ),
    ( Outer == none -> true ; nb_setarg(3, Effort, none) ),
    (   Variables == []
    ->  ( call(Prove, World, Floor) -> New = true ; New = [] )
    ;   findall(Variables, call(Prove, World, Floor), Found, Old),
        sort(Found, New)
    ),
    Effort = effort(_, _, Awaited, _, _),
    (   Awaited == none, Outer == none, Old == []
    ->  trie_update(Trie, Key, New),
        Answers = New
    ;   nb_setarg(3, Effort, Outer),
        note_growth(Effort, Old, New),
        (   Awaited @< Call
        ->  await(Effort, Awaited),
            leave_open(World, Key, Awaited, New),
            Answers = New
        ;   ( Awaited == none ; arg(5, Effort, Growth) )
        ->  release(World, Waiting, complete),
            replace(Trie, Key, New),
            Answers = New
        ;   release(World, Waiting, stale),
            (   New == true
            ->  trie_update(Trie, Key, true),
                Answers = true
            ;   most_rounds(Round)
            ->  give_up
            ;   Next is Round+1,
                fill(Key, Variables, Prove, World, Floor, New, Next, Answers)
            )
        )
    ).

% Where one compound replaces another, SWI-Prolog 9.2.9 miscounts the references to their atoms,
% and later frees one that is in use. So a number goes in between.
replace(Trie, Key, Entry) :-
    trie_update(Trie, Key, 0),
    trie_update(Trie, Key, Entry).

note_growth(Effort, Old, New) :-
    (   Old =@= New
    ->  true
    ;   arg(5, Effort, Before),
        After is Before+1,
        nb_setarg(5, Effort, After)
    ).

leave_open(world(Trie, _, _), Key, _, true) :-
    !,
    trie_update(Trie, Key, true).
leave_open(world(Trie, _, Effort), Key, Awaited, Answers) :-
    replace(Trie, Key, open(Awaited, Answers)),
    arg(4, Effort, Before),
    Count is Before+1,
    nb_setarg(4, Effort, Count),
    replace(Trie, '$waiting'(Count), Key-Answers).

% A round is over for the goals that were left open after the first Kept.
release(world(Trie, _, Effort), Kept, State) :-
    arg(4, Effort, Last),
    First is Kept+1,
    (   between(First, Last, Number),
        trie_lookup(Trie, '$waiting'(Number), Key-Answers),
        ( State == complete -> Entry = Answers ; Entry = stale(Answers) ),
        replace(Trie, Key, Entry),
        fail
    ;   nb_setarg(4, Effort, Kept)
    ).
