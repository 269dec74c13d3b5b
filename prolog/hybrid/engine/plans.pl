:- module(hybrid_plans,
          [ needs_plan/1,               % +Body
            plan/4,                     % +Body, +Head, -Guard, -Rest
            conjuncts/2,                % +Body, -Goals
            conjunction/2               % +Goals, -Body
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(apply), [foldl/4, maplist/3]).
:- autoload(library(occurs), [free_of_var/2]).

/** <module> Preparing a clause body for the interpreter
*/

%!  needs_plan(+Body) is semidet.
needs_plan(Body) :-
    \+ is_plain(Body, 0, _).

% This looks at each goal of a predicate's clauses, so it is one quick pass.
is_plain(Goal, Branches, Branches) :-
    var(Goal),
    !.
is_plain((A, B), Branches0, Branches) :-
    !,
    is_plain(A, Branches0, Between),
    is_plain(B, Between, Branches).
is_plain(\+ _, Branches, Branches) :-
    !.
is_plain(Goal, Branches0, Branches) :-
    \+ has_cut(Goal),
    \+ collects(Goal),
    (   Goal = (_ ; _)
    ->  Branches is Branches0+1,
        Branches < 3
    ;   Branches = Branches0
    ).

%!  plan(+Body, +Head, -Guard, -Rest) is det.
%   Body is Guard and then Rest. Guard runs up to the last cut, so its order matters. In Rest:
%
%     - '$reduce'(Findall, After) marks a list that only the goals After use;
%     - '$sorted'(Sort, After), as those goals, marks that After uses only the sorted list;
%     - '$shared'(Disjunction) is tabled, because several in a row would multiply out.
plan(Body, Head, Guard, Rest) :-
    conjuncts(Body, Goals),
    once(( append(Before, After, Goals), \+ ( member(Goal, After), has_cut(Goal) ) )),
    conjunction(Before, Guard),
    (   multiplies(After)
    ->  maplist(shared, After, Shared)
    ;   Shared = After
    ),
    reduced(Shared, Head-Before, Rest).

has_cut(Goal) :- var(Goal), !, fail.
has_cut(!).
has_cut((A, B)) :- ( has_cut(A) ; has_cut(B) ).
has_cut((A ; B)) :- ( has_cut(A) ; has_cut(B) ).
has_cut((_ -> B)) :- has_cut(B).
has_cut((_ *-> B)) :- has_cut(B).

multiplies(Goals) :-
    append(_, [First|Later], Goals), branches(First), !,
    append(_, [Second|Last], Later), branches(Second), !,
    member(Third, Last), branches(Third), !.

branches(Goal) :-
    subsumes_term((_ ; _), Goal).

shared(Goal, Shared) :-
    ( branches(Goal) -> Shared = '$shared'(Goal) ; Shared = Goal ).

collects(Goal) :-
    compound(Goal),
    compound_name_arity(Goal, Name, 3),
    memberchk(Name, [findall, all, all_or_none, setof]).

reduced([], _, true).
reduced([Goal|Goals], Outside, Body) :-
    reduced(Goals, Goal-Outside, After),
    (   collects(Goal),
        Goal =.. [_, Template, Collected, List],
        var(List),
        free_of_var(List, Template-Collected-Outside)
    ->  (   sorted_first(After, List, Goal-Outside, Sort, Rest)
        ->  foldl(mark_wanted(Goal-Outside), Goals, Rest, Uses),
            Marked = '$sorted'(Sort, Uses)
        ;   foldl(mark_wanted(Goal-Outside), Goals, After, Marked)
        ),
        Body = '$reduce'(Goal, Marked)
    ;   Goals == []
    ->  Body = Goal
    ;   Body = (Goal, After)
    ).

sorted_first(After, List, Outside, Sort, Rest) :-
    subsumes_term((sort(_, _), _), After),
    After = (Sort, Rest),
    Sort = sort(Unsorted, Set),
    Unsorted == List,
    var(Set),
    free_of_var(Set, Outside),
    free_of_var(List, Rest).

% A length that is wanted outside the goals after it must be exact. This goal says so.
mark_wanted(Outside, Goal, After, Marked) :-
    (   compound(Goal),
        ( Goal = _:Plain -> compound(Plain) ; Plain = Goal ),
        compound_name_arguments(Plain, Name, [_, Length]),
        memberchk(Name, [length, proper_length, count]),
        var(Length),
        \+ free_of_var(Length, Outside)
    ->  Marked = (Length = Length, After)
    ;   Marked = After
    ).

%!  conjuncts(+Body, -Goals) is det.
conjuncts(Body, Goals) :-
    conjuncts(Body, Goals, []).

conjuncts(Goal) --> { var(Goal) }, !, [Goal].
conjuncts((A, B)) --> !, conjuncts(A), conjuncts(B).
conjuncts(Goal) --> [Goal].

%!  conjunction(+Goals, -Body) is det.
conjunction([], true).
conjunction([Goal|Goals], Body) :-
    (   Goals == []
    ->  Body = Goal
    ;   Body = (Goal, Rest),
        conjunction(Goals, Rest)
    ).
