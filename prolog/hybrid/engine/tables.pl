:- module(hybrid_tables,
          [ tabled_answer/5,            % :Resolve, ?Goal, +Home, +At, -Atom
            completed/3,                % +Template, :Goal, -Results
            abolish_run_tables/0
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(explanations).
:- use_module(limits).
:- use_module(run).

/** <module> The interpreter's tables: one for each goal, with an atom for each answer
*/

:- meta_predicate
    tabled_answer(3, ?, +, +, -),
    completed(?, 0, -).
:- table tabled/5.

%!  tabled_answer(:Resolve, ?Goal, +Home, +At, -Atom) is nondet.
%   Goal, called at At, has an answer that holds where Atom does. Its proofs come from
%   Resolve(-ClauseAt, [], -Literals), and each is recorded as a rule.

% The goal reaches its table through a global variable, because its key may be just a hash.
% Atom is always unbound: SWI-Prolog would complete a ground call at its first answer, and drop
% the other explanations. It comes before the variables, since a table yields its answers in the
% order of their hashes, and only a number's is the same in every process.
tabled_answer(Resolve, Goal, Home, At, Atom) :-
    term_attvars(Goal, []),
    !,
    term_variables(Goal, Variables),
    term_key(Goal, Goal, At, Key),
    run_field(id, Run),
    run_field(epoch, Epoch),
    b_setval(hybrid_call, call(Resolve, Goal, Home, At)),
    tabled(Run, Epoch-Home, Key, Atom, Variables).
tabled_answer(Resolve, Goal, Home, At, Atom) :-
    copy_term_nat(Goal-Resolve, Plain-PlainResolve),
    tabled_answer(PlainResolve, Plain, Home, At, Atom),
    Goal = Plain.

tabled(_, _, Key, Atom, Variables) :-
    b_getval(hybrid_call, call(Resolve, Goal, Home, Caller)),
    count_step(Goal, Caller),
    new_atom(Call),
    (   Variables == []
    ->  name_answer(Key, Goal, Home, Call)
    ;   true
    ),
    call(Resolve, At, [], Literals),
    count_step(Goal, At),
    (   Variables == []
    ->  Atom = Call,
        ( Literals == [], one_proof_will_do(Goal) -> ! ; true )
    ;   plain_answer(Variables, Goal, At),
        term_key(Variables, Goal, At, AnswerKey),
        answer_atom(Call, AnswerKey, Atom, IsNew),
        (   IsNew == true, ground(Variables)
        ->  name_answer(AnswerKey, Goal, Home, Atom)
        ;   true
        )
    ),
    add_rule(Atom, Literals).

% In a sample, further proofs add nothing and may be endless. A second value is an error, though.
one_proof_will_do(Goal) :-
    run_option(draw(_)),
    \+ noted(value(Goal, _)).

name_answer(Key, Goal, Home, Atom) :-
    (   Key = '$hash'(_), \+ ( run_option(names(true)), '$term_size'(Goal, 2000, _) )
    ->  true
    ;   name_atom(Atom, Home:Goal)
    ).

plain_answer(Variables, Goal, At) :-
    (   term_attvars(Variables, [])
    ->  true
    ;   throw(error(hybrid(constrained_answer(Goal)), hybrid_at(At, clause)))
    ).

%!  completed(+Template, :Goal, -Results) is semidet.
%   As findall/3, but fails if Goal needs a table that is still being filled.
completed(Template, Goal, Results) :-
    findall(Result,
            ( reset(Goal, _, Suspended),
              ( Suspended == 0 -> Result = found(Template) ; Result = suspended ) ),
            Found),
    \+ memberchk(suspended, Found),
    findall(Result, member(found(Result), Found), Results).

%!  abolish_run_tables is det.
%   abolish_table_subgoals/1 would keep each table's goal for good: a trie is not pruned while it
%   is being enumerated.
abolish_run_tables :-
    run_field(id, Run),
    findall(Table, ( '$tbl_local_variant_table'(Goals),
                     trie_gen(Goals, hybrid_tables:tabled(Run, _, _, _, _), Table) ), Tables),
    forall(member(Table, Tables), '$tbl_destroy_table'(Table)).
