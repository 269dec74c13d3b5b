:- module(hybrid_explanations,
          [ new_atom/1,                 % -Atom
            answer_atom/4,              % +Call, +Key, -Atom, -IsNew
            name_atom/2,                % +Atom, +Goal
            add_rule/2,                 % +Atom, +Literals
            add_literal/3,              % +Literal, +Literals0, -Literals
            disjunction/2,              % +Conjunctions, -Literal
            merge_proofs/2,             % +Proofs, -Answers
            note/1,                     % +Note
            noted/1                     % ?Note
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(run).

/** <module> The ground program, as it is found

Atoms are numbers. A literal is an atom or minus an atom; 1 is true and -1 false. Each rule
instance is recorded once, in a trie, as -(Atom, Literal...). The rules of an atom are the DNF of
its one-step explanations.

An atom is numbered by its call and its answer, not by the answer alone: a body that tests an
unbound variable can prove the same answer differently for two calls. Python merges those that
turn out to be alike.
*/

:- set_prolog_flag(optimise, true).

%!  new_atom(-Atom) is det.
new_atom(Atom) :-
    next_in_run(atoms, 1, Atom).

%!  answer_atom(+Call, +Key, -Atom, -IsNew) is det.
answer_atom(Call, Key, Atom, IsNew) :-
    run_field(answers, Answers),
    (   trie_lookup(Answers, Call-Key, Atom)
    ->  IsNew = false
    ;   new_atom(Atom),
        trie_insert(Answers, Call-Key, Atom),
        IsNew = true
    ).

%!  name_atom(+Atom, +Goal) is det.
name_atom(Atom, Goal) :-
    run_field(names, Names),
    (   trie_lookup(Names, Goal, First)
    ->  note(variant(Atom, First))
    ;   trie_insert(Names, Goal, Atom)
    ).

%!  add_rule(+Atom, +Literals) is det.
%   Literals are in reverse, as a body collects them.
add_rule(Atom, Literals) :-
    run_field(rules, Rules),
    Rule =.. [-, Atom|Literals],
    (   trie_insert(Rules, Rule)
    ->  true
    ;   true
    ).

%!  add_literal(+Literal, +Literals0, -Literals) is semidet.
%   Leave out a literal that is known to be true, and fail on one that is known to be false.
add_literal(Literal, Literals0, Literals) :-
    Atom is abs(Literal),
    (   Atom > 1,
        run_field(rules, Rules),
        \+ trie_lookup(Rules, -(Atom), _)
    ->  Literals = [Literal|Literals0]
    ;   Literal > 0,
        Literals = Literals0
    ).

%!  disjunction(+Conjunctions, -Literal) is det.
%   Literal holds where one of Conjunctions, each a list of literals, does.
disjunction([], Literal) :-
    !,
    Literal = -1.
disjunction([[Only]], Literal) :-
    !,
    Literal = Only.
disjunction(Conjunctions, Literal) :-
    memberchk([], Conjunctions),
    !,
    Literal = 1.
disjunction(Conjunctions, Atom) :-
    variant_sha1(Conjunctions, Hash),
    answer_atom(or, Hash, Atom, IsNew),
    (   IsNew == true
    ->  forall(member(Literals, Conjunctions), add_rule(Atom, Literals))
    ;   true
    ).

%!  merge_proofs(+Proofs, -Answers) is det.
%   Proofs has Term-Literals pairs. Answers has Term-Literal for each variant among them, in
%   the order of their first proofs.
merge_proofs(Proofs, Answers) :-
    ground(Proofs),
    sort(1, @<, Proofs, Distinct),
    length(Distinct, Count),
    length(Proofs, Count),
    !,
    lone_proofs(Proofs, Answers).
merge_proofs(Proofs, Answers) :-
    keyed_proofs(Proofs, 0, Keyed),
    keysort(Keyed, Sorted),
    merge_groups(Sorted, Numbered),
    keysort(Numbered, InOrder),
    findall(Answer, member(_-Answer, InOrder), Answers).

lone_proofs([], []).
lone_proofs([Term-Literals|Proofs], [Term-Literal|Answers]) :-
    ( Literals = [Literal] -> true ; disjunction([Literals], Literal) ),
    lone_proofs(Proofs, Answers).

keyed_proofs([], _, []).
keyed_proofs([Term-Literals|Proofs], Index, [Key-proof(Index, Plain, Literals)|Keyed]) :-
    (   ground(Term)
    ->  Plain = Term,
        Key = ground(Term)
    ;   copy_term_nat(Term, Plain),
        variant_sha1(Plain, Key)
    ),
    Next is Index+1,
    keyed_proofs(Proofs, Next, Keyed).

merge_groups([], []).
merge_groups([Key-proof(Index, Term, First)|Keyed], [Index-(Term-Literal)|Numbered]) :-
    same_key(Keyed, Key, Others, Rest),
    disjunction([First|Others], Literal),
    merge_groups(Rest, Numbered).

same_key([Key-proof(_, _, Literals)|Keyed], Wanted, [Literals|Others], Rest) :-
    Key == Wanted,
    !,
    same_key(Keyed, Wanted, Others, Rest).
same_key(Rest, _, [], Rest).

%!  note(+Note) is det.
%!  noted(?Note) is nondet.
%   Small facts about this run.
note(Note) :-
    run_field(notes, Notes),
    (   trie_insert(Notes, Note)
    ->  true
    ;   true
    ).

noted(Note) :-
    run_field(notes, Notes),
    trie_gen(Notes, Note).
