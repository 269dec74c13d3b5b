:- module(hybrid_suggestions,
          [ undefined_hint/3,           % +Model, +Goal, -Hint
            needs_trust/2,              % +Model, +Goal
            unscoped/3,                 % +Model, +Goal, -Inner
            similar/4,                  % +Model, +Name, +Arity, -Indicator
            library_hint/2,             % +Name, -Hint
            misspelt_declaration/4      % +Model, -Head, -At, -Meant
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/2]).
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
%   Goal, which Model cannot call, is one of SWI-Prolog's, and the model has nothing of its name.
needs_trust(Model, Goal) :-
    swi_defines(Goal),
    functor(Goal, Name, _),
    \+ has_name(Model, Name),
    \+ slip(Goal, _),
    \+ in_library(Goal, _).

has_name(Model, Name) :-
    (   stored(Model, Head, _, _, _)
    ;   stored(Model, _:Head, _, _, Scoped), call(Scoped), callable(Head)
    ),
    functor(Head, Name, _).

%!  unscoped(+Model, +Goal, -Inner) is det.
%   In a model without scopes, a qualifier can only have been meant as a module.
unscoped(Model, Goal, Inner) :-
    (   Goal = _:Inner, callable(Inner), \+ stored(Model, _:_, _, _, _)
    ->  true
    ;   Inner = Goal
    ).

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
    ;   foreign(Name, Advice)
    ->  Hint = Advice
    ;   Hint = "define it, or declare it with `:- dynamic ~q/~d.` if it may have no clauses"
               -[Name, Arity]
    ).

slip(Goal, "state it as a fact: with a full stop before it, and not `:-` or a comma") :-
    memberchk(Goal, [query(_), evidence(_), evidence(_, _), utility(_, _)]).
slip('|'(_, _), "to ask for A given B, write `evidence(B). query(A).`").
slip([_|_], "a list is not a goal; write a query or a goal for each member").
slip(=>(_, Number), "did you mean >=?") :-
    number(Number).
slip(-(Goal), "negation is written \\+ ~w"-[term(Goal)]).
slip(Name/Arity, "write a goal, with `_` for each argument, such as ~w"-[Text]) :-
    atom(Name),
    integer(Arity),
    between(0, 20, Arity),
    length(Blanks, Arity),
    maplist(=('$VAR'('_')), Blanks),
    Goal =.. [Name|Blanks],
    format(string(Text), '~W', [Goal, [quoted(true), numbervars(true)]]).

% The builtins of other systems, and those of ProbLog that find no answers there.
foreign(Name, "subquery(Goal, P) gives a goal's probability") :-
    memberchk(Name, [prob, problog_exact]).
foreign(Name, "call a goal in a scope as Scope:Goal, also within subquery/2") :-
    memberchk(Name, [create_scope, find_scope, call_in_scope, subquery_in_scope]).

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
resembles(false, 0, 'to rule it out, with evidence(\\+false)').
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
    (   stored_has(Model, Head, rules)
    ->  true
    ;   memberchk(Head, [query(_), evidence(_), evidence(_, _)])
    ),
    call(Clauses),
    Head =.. [_|Arguments],
    sub_term(Term, Arguments-Body),
    callable(Term),
    functor(Term, Name, _),
    !.
