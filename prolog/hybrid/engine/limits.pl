:- module(hybrid_limits,
          [ count_step/2,               % +Goal, +At
            note_recent/2,              % +Goal, +At
            term_key/4,                 % +Term, +Goal, +At, -Key
            is_small/1,                 % @Term
            must_be_finite/2,           % +Answer, +At
            runaway/1,                  % +Limit
            runaway/3                   % +Limit, +Goal, +At
          ]).
:- autoload(library(lists), [clumped/2, member/2]).
:- autoload(library(terms), [term_size/2]).
:- use_module('../python').
:- use_module(run).

/** <module> Stopping a grounding that does not end, and saying what grows
*/

:- set_prolog_flag(optimise, true).

max_term_depth(100_000).                % the tail of a list does not count
max_term_nodes(10_000_000).
cells_per_rule(20).                     % the work on large terms that one allowed rule buys

%!  count_step(+Goal, +At) is det.
%   Count a rule or a call of Goal against the option max_rules(Max).
count_step(Goal, At) :-
    next_in_run(steps, 1, Steps),
    (   Steps mod 61 =\= 60             % a prime, so that samples do not fall in step with a loop
    ->  true
    ;   note_recent(Goal, At),
        run_option(max_rules(Max)),
        (   Steps > 2*Max
        ->  runaway(rules(Max))
        ;   run_field(rules, Rules),
            trie_property(Rules, value_count(Count)),
            Count > Max
        ->  runaway(rules(Max))
        ;   Steps mod (61*1024) =:= 61*1024-1
        ->  show_progress(Steps)
        ;   true
        )
    ).

% The limit is far off, so this is how a user first learns of a recursion without an end.
show_progress(Steps) :-
    (   growing([Predicate|_])
    ->  format(string(Message), "grounding: ~D steps, now mostly of ~q", [Steps, Predicate]),
        python('hybrid.job:progress'(Message), _)
    ;   true
    ).

%!  note_recent(+Goal, +At) is det.
note_recent(Goal, At) :-
    functor(Goal, Name, Arity),
    run_field(recent, Recent),
    (   Recent = [A,B,C,D,E,F,G,H,_]
    ->  Kept = [A,B,C,D,E,F,G,H]
    ;   Kept = Recent
    ),
    set_run_field(recent, [Name/Arity-At|Kept]).

%!  runaway(+Limit).
%!  runaway(+Limit, +Goal, +At).
%   Raise the error for Limit, against Goal or else against the goals that ran last.
runaway(Limit) :-
    run_field(recent, Recent),
    growing(Growing),
    (   Growing = [First|_], member(First-At, Recent), At \== 0
    ->  true
    ;   At = 0
    ),
    throw(error(hybrid(runaway(Limit, Growing)), hybrid_at(At, clause))).

runaway(Limit, Goal, At) :-
    functor(Goal, Name, Arity),
    throw(error(hybrid(runaway(Limit, [Name/Arity])), hybrid_at(At, clause))).

growing(Growing) :-
    run_field(recent, Recent),
    findall(Predicate, ( member(Predicate-_, Recent), Predicate \= '$any'/_ ), Predicates),
    msort(Predicates, Sorted),
    clumped(Sorted, Counts),
    sort(2, @>=, Counts, Ranked),
    findall(Predicate, member(Predicate-_, Ranked), Growing).

%!  term_key(+Term, +Goal, +At, -Key) is det.
%   Key stands for Term, a part of Goal, in a table. A large term is replaced by its hash, or a
%   walk down a list would store each of its tails.
term_key(Term, _, _, Key) :-
    is_small(Term),
    !,
    Key = Term.
term_key(Term, Goal, At, '$hash'(Hash)) :-
    term_size(Term, Size),
    check_growth(Term, Size, Goal, At),
    variant_sha1(Term, Hash).

%!  is_small(@Term) is semidet.
is_small(Term) :-
    '$term_size'(Term, 48, _),          % term_size/2 that gives up early
    acyclic_term(Term).

%!  must_be_finite(+Answer, +At) is det.
%   Answer can be written out.
must_be_finite(Answer, At) :-
    (   is_small(Answer)
    ->  true
    ;   check_shape(Answer, Answer, At)
    ).

check_growth(Term, Size, Goal, At) :-
    next_in_run(cells, Size, Cells),
    run_option(max_rules(Max)),
    cells_per_rule(Share),
    (   Cells > Max*Share
    ->  runaway(term_growth, Goal, At)
    ;   run_field(largest, Largest),
        ( Size > Largest+Largest//8 ; Size =< 48 )   % so few cells come here only as a cycle
    ->  set_run_field(largest, Size),
        check_shape(Term, Goal, At)
    ;   true
    ).

% Sharing lets a term of few cells stand for an enormous tree, which hashing would walk.
check_shape(Term, Goal, At) :-
    max_term_nodes(Nodes),
    max_term_depth(Depth),
    (   \+ acyclic_term(Term)
    ->  functor(Goal, Name, Arity),
        throw(error(hybrid(cyclic_term(Name/Arity)), hybrid_at(At, clause)))
    ;   size_abstract_term(Nodes, Term, Cut),
        Cut \== Term
    ->  runaway(term_growth, Goal, At)
    ;   deeper_than(Term, Depth)
    ->  runaway(term_depth(Depth), Goal, At)
    ;   true
    ).

deeper_than(Term, Depth) :-
    compound(Term),
    (   Depth =:= 0
    ->  true
    ;   Below is Depth-1,
        (   Term = [Head|Tail]
        ->  ( deeper_than(Head, Below) -> true ; deeper_than(Tail, Depth) )
        ;   arg(_, Term, Argument),
            deeper_than(Argument, Below)
        )
    ).
