:- module(hybrid_elsewhere,
          [ in_all_worlds/4,            % +Memo, +Goal, +Module, -Answers
            condition/6                 % +Traits, +If, +Module, +Order, :First, :Every
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../engine/explanations', [merge_proofs/2]).
:- use_module('../engine/grounder').
:- use_module('../engine/interpreter').
:- use_module('../engine/routes', [certain_traits/3]).
:- use_module('../engine/run').
:- use_module(memos, [give_up/0]).

/** <module> What one world cannot tell

In a sample every goal holds or fails. But a condition takes all its answers if it is uncertain,
and possible/1 takes those of any world. So these are grounded, as exact inference would.
*/

:- meta_predicate condition(+, +, +, +, 0, 0).

most_rules(20_000).                     % a goal that needs more is taken to be endless

%!  in_all_worlds(+Memo, +Goal, +Module, -Answers) is det.
%   Answers is certain(Instances), uncertain(Instances), or `unknown` if Goal has no grounding.
%   Memo is a trie that outlasts the world.
in_all_worlds(Memo, Goal, Module, Answers) :-
    copy_term_nat(Goal, Plain),
    variant_sha1(Module:Plain, Hash),
    (   \+ run_field(epoch, 0)
    ->  grounded(Plain, Module, Found)
    ;   trie_lookup(Memo, elsewhere(Hash), Found)
    ->  true
    ;   grounded(Plain, Module, Found),
        trie_insert(Memo, elsewhere(Hash), Found)
    ),
    Answers = Found.

grounded(Goal, Module, Answers) :-
    run_option(module(Home)),
    run_option(semantics(Semantics)),
    most_rules(Max),
    Options = [max_rules(Max), semantics(Semantics)],
    Run = grounding(Home, Options, all_proofs(Goal, Module, 0, Found)),
    (   catch(findall(Found, Run, [Proofs]), error(_, _), fail)
    ->  findall(Goal-[], member(Goal-_, Proofs), Unconditional),
        merge_proofs(Unconditional, Merged),
        findall(Goal, member(Goal-_, Merged), Instances),
        (   memberchk(_-[_|_], Proofs)
        ->  Answers = uncertain(Instances)
        ;   Answers = certain(Instances)
        )
    ;   Answers = unknown
    ).

%!  condition(+Traits, +If, +Module, +Order, :First, :Every) is nondet.
%   The answers that the condition If of compiled code gives. First and Every are its code for
%   the first proof and for all. Traits is `uncertain`, or `open` if only now can it be told.
condition(open, If, Module, Order, First, Every) :-
    (   certain_traits(If, Module, Traits)
    ->  ( memberchk(open, Traits) -> give_up ; once(First) )
    ;   condition(uncertain, If, Module, Order, First, Every)
    ).
condition(uncertain, If, Module, Order, First, Every) :-
    term_variables(If, Variables),
    findall(Variables, Every, Proofs),
    ( Order == set -> sort(Proofs, Found) ; Found = Proofs ),
    (   Found = [_, _|_],
        run_field(answers, Memo),
        in_all_worlds(Memo, If, Module, certain(_))
    ->  once(First)
    ;   member(Variables, Found)
    ).
