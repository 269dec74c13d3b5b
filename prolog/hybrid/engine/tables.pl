:- module(hybrid_tables,
          [ tabled_answer/6,            % :Resolve, +Shape, ?Goal, +Home, +At, -Literal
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
    tabled_answer(3, +, ?, +, +, -),
    completed(?, 0, -).
:- table tabled/5.

%!  tabled_answer(:Resolve, +Shape, ?Goal, +Home, +At, -Literal) is nondet.
%   Goal, called at At, has an answer that holds where Literal does. Its proofs come from
%   Resolve(-ClauseAt, [], -Literals). Shape is as in interpreted_route/3.
tabled_answer(Resolve, Shape, Goal, Home, At, Literal) :-
    term_attvars(Goal, []),
    !,
    term_variables(Goal, Variables),
    term_key(Goal, Goal, At, Key),
    run_field(epoch, Epoch),
    Call = call(Resolve, Goal, Home, At),
    (   Shape == facts
    ->  fact_answers(Call, Epoch-Home, Key, Variables, Answers),
        member(Variables-Literal, Answers)
    ;   run_field(id, Run),
        b_setval(hybrid_call, Call),
        tabled(Run, Epoch-Home, Key, Literal, Variables)
    ).
tabled_answer(Resolve, Shape, Goal, Home, At, Literal) :-
    copy_term_nat(Goal-Resolve, Plain-PlainResolve),
    tabled_answer(PlainResolve, Shape, Plain, Home, At, Literal),
    Goal = Plain.

% The goal reaches its table through a global variable, because its key may be just a hash.
% Atom is always unbound: SWI-Prolog would complete a ground call at its first answer, and drop
% the other explanations. It comes before the variables, since a table yields its answers in the
% order of their hashes, and only a number's is the same in every process.
tabled(_, _, Key, Atom, Variables) :-
    b_getval(hybrid_call, Call),
    recorded_proof(Call, Key, Variables, Atom).

% Facts cannot loop, so a list serves as their table, at a fraction of the cost.
fact_answers(Call, Scope, Key, Variables, Answers) :-
    run_field(answers, Known),
    (   trie_lookup(Known, facts(Scope, Key), Answers)
    ->  true
    ;   (   ( run_option(names(true)) ; run_option(draw(_)) )
        ->  findall(Variables-Atom, recorded_proof(Call, Key, Variables, Atom), Found),
            sort(2, @<, Found, Answers)
        ;   coins(Call, Variables, Answers)
        ),
        trie_insert(Known, facts(Scope, Key), Answers)
    ).

% A fact that needs no name needs no atom either: its coin stands for it.
coins(call(Resolve, Goal, _, Caller), Variables, Answers) :-
    count_step(Goal, Caller),
    findall(Variables-Literals, call(Resolve, _, [], Literals), Proofs),
    merge_proofs(Proofs, Answers).

% Each proof becomes a rule for the atom of its answer.
recorded_proof(call(Resolve, Goal, Home, Caller), Key, Variables, Atom) :-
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
    found_results(Found, Results).

found_results([], []).
found_results([found(Result)|Found], [Result|Results]) :-
    found_results(Found, Results).

%!  abolish_run_tables is det.
%   abolish_table_subgoals/1 would keep each table's goal for good: a trie is not pruned while it
%   is being enumerated.
abolish_run_tables :-
    run_field(id, Run),
    findall(Table, ( '$tbl_local_variant_table'(Goals),
                     trie_gen(Goals, hybrid_tables:tabled(Run, _, _, _, _), Table) ), Tables),
    forall(member(Table, Tables), '$tbl_destroy_table'(Table)).
