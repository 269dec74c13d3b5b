:- module(hybrid_suggestions,
          [ undefined_hint/3,           % +Model, +Goal, -Hint
            needs_trust/2,              % +Model, +Goal
            similar/4,                  % +Model, +Name, +Arity, -Indicator
            library_hint/2,             % +Name, -Hint
            misspelt_declaration/4      % +Model, -Head, -At, -Meant
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(builtins/allowed).
:- use_module(builtins/catalogue).
:- use_module(program/modules, [indicated/2]).
:- use_module(program/paths).
:- use_module(program/store).
:- use_module(python).

/** <module> What may have been meant by a name that is not known

Hints are in the form that hybrid_messages takes.
*/

%!  needs_trust(+Model, +Goal) is semidet.
%   Goal, which Model cannot call, is one of SWI-Prolog's.
needs_trust(Model, Goal) :-
    functor(Goal, Name, _),
    \+ ( stored(Model, Head, _, _, _), functor(Head, Name, _) ),
    \+ slip(Goal, _),
    \+ in_library(Goal, _),
    swi_defines(Goal).

%!  undefined_hint(+Model, +Goal, -Hint) is det.
undefined_hint(_, Goal, Hint) :-
    slip(Goal, Hint),
    !.
undefined_hint(Model, Goal, Hint) :-
    miswritten(Goal, Fact, Test, Hint),
    stored(Model, Fact, _, _, Clauses),
    call(Clauses),
    call(Test),
    !.
undefined_hint(Model, Goal, Hint) :-
    functor(Goal, Name, Arity),
    (   in_library(Goal, Library)
    ->  Hint = "it comes with `:- use_module(library(~w)).`"-[Library]
    ;   similar(Model, Name, Arity, Indicator)
    ->  Hint = "did you mean ~q?"-[Indicator]
    ;   Hint = "define it, or declare it with `:- dynamic ~q/~d.` if it may have no clauses"
               -[Name, Arity]
    ).

slip(Goal, "state it as a fact: with a full stop before it, and not `:-` or a comma") :-
    memberchk(Goal, [query(_), evidence(_), evidence(_, _), utility(_, _)]).
slip('|'(_, _), "to ask for A given B, write `evidence(B). query(A).`").
slip([_|_], "a list is not a goal; write a query or a goal for each member").
slip(=>(_, Number), "did you mean >=?") :-
    number(Number).

% A clause for Goal that has been read as a fact about something else.
miswritten(Goal, Goal:Number, number(Number), "did you mean ~w::~w?"-[Number, term(Goal)]).
miswritten(Goal, Fact, true, "a rule is written `~w :- ...`"-[term(Goal)]) :-
    member(Fact, [Goal = _, :=(Goal, _), Goal: -(_)]).

in_library(Goal, Library) :-
    library_file(Library, Path),
    setup_call_cleanup(open(Path, read, Stream), read_term(Stream, First, []), close(Stream)),
    First = (:- module(_, Exports)),
    indicated(Exports, Goal),
    !.
in_library(Goal, Library) :-
    library_exporting(Goal, Library).

%!  similar(+Model, +Name, +Arity, -Indicator) is semidet.
%   The model's own predicates come first, and then the builtins that are used most.
similar(Model, Name, Arity, Near/NearArity) :-
    (   findall(Known/Count, ( stored(Model, Head, _, _, _), functor(Head, Known, Count) ), Defined)
    ;   Defined = [ findall/3, forall/2, between/3, member/2, append/3, length/2, sum_list/2,
                    subquery/2, writenl/1, use_module/1, consult/1, csv_load/2, maplist/3 ]
    ),
    findall(Known, member(Known/_, Defined), Names),
    python(closest(Name, Names), [Near]),
    (   memberchk(Near/Arity, Defined)
    ->  NearArity = Arity
    ;   memberchk(Near/NearArity, Defined)
    ),
    !.

%!  library_hint(+Name, -Hint) is det.
library_hint(Name, Hint) :-
    format(atom(Text), '~w', [Name]),
    findall(Known,
            ( ( library_file(One, _) ; allowed_library(One, _) ), format(atom(Known), '~w', [One]) ),
            Libraries),
    (   python(closest(Text, Libraries), [Near])
    ->  Hint = "did you mean ~w?"-[Near]
    ;   Hint = ""
    ).

%!  misspelt_declaration(+Model, -Head, -At, -Meant) is nondet.
%   Nothing calls Head's predicate, which looks like the declaration Meant.
misspelt_declaration(Model, Head, At, Meant) :-
    stored(Model, Head, At, _, Clauses),
    functor(Head, Name, Arity),
    resembles(Name, Arity, Meant),
    \+ mentioned(Model, Name),
    once(Clauses).

resembles(query, Arity, 'one query/1 for each goal') :-
    Arity > 1.
resembles(Name, Arity, Meant) :-
    between(1, 2, Arity),
    member(Meant, [query, evidence, utility]),
    Name \== Meant,
    downcase_atom(Name, Lower),
    sub_atom(Lower, 0, 1, _, Initial),
    sub_atom(Meant, 0, 1, _, Initial),
    \+ sub_atom(Name, _, _, _, '_'),
    python(closest(Lower, [Meant]), [_]).

mentioned(Model, Name) :-
    stored(Model, Head, _, Body, Clauses),
    ( stored_has(Model, Head, rules) -> true ; Head = query(_) ),
    call(Clauses),
    Head =.. [_|Arguments],
    sub_term(Term, Arguments-Body),
    callable(Term),
    functor(Term, Name, _),
    !.
