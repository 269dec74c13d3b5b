:- module(hybrid_rewrite,
          [ core_clauses/3,             % +Clause, +Id, -Cores
            helper_head/1,              % @Head
            inhibitor/2,                % +Head, -Inhibitor
            probabilistic_head/1        % @Head
          ]).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(lists), [append/3]).
:- autoload(library(occurs), [free_of_var/2]).
:- autoload('../cpd/forms', [cpd_clauses/2]).

/** <module> From the surface language to the core

The core is plain Prolog with two more goals, which stand last in a body:

  - '$chance'(Id, Probability) is the whole body of a ground probabilistic fact;
  - '$choose'(Id, Pick, Instance) holds if that instance of choice Id has its Pick-th outcome.

    ?- core_clauses((::(0.3,a(X)) ; ::(0.6,b) :- c(X)), 7, Cores).
    Cores = [ choice(7, [X], [X], [0.3, 0.6], [a(X), b]),
              clause(a(X), (c(X), '$choose'(7, 0, [X]))),
              clause(b, (c(X), '$choose'(7, 1, [X]))) ].
*/

:- op(1200, xfx, <-).
:- op(1000, xfx, [::, ~]).

%!  core_clauses(+Clause, +Id, -Cores) is det.
%   Cores holds clause(Head, Body) terms, and for each probabilistic clause one
%   choice(Id, Instance, Required, Labels, Heads). Instance lists the clause's variables, and
%   Required those of them that must be bound for an instance to be defined.
core_clauses(Clause, _, _) :-
    var(Clause),
    !,
    refuse(not_a_head(Clause)).
core_clauses(Label::Head, Id, [clause(Head, '$chance'(Id, Label))]) :-
    float(Label),
    ground(Head),
    plain_head(Head),
    !.
core_clauses((Head <- Body), Id, Cores) :-
    !,
    core_clauses((Head :- Body), Id, Cores).
core_clauses((Head --> Body), Id, Cores) :-
    !,
    grammar_rule(Head, Body, Clause),
    core_clauses(Clause, Id, Cores).
core_clauses((Head :- Body), Id, Cores) :-
    !,
    term_variables(Head-Body, Instance),
    core_body(Body, Core),
    rule(Head, Core, Instance, Id, Cores).
core_clauses(Head, Id, Cores) :-
    term_variables(Head, Instance),
    rule(Head, true, Instance, Id, Cores).

rule(Head, Body, _, _, [clause(Core, CoreBody)]) :-
    plain_head(Head),
    !,
    (   Body \== true,
        aggregate_head(Head, Body, Core, CoreBody)
    ->  true
    ;   Core = Head,
        CoreBody = Body
    ).
rule(Labelled, Body, Written, Id, Cores) :-
    nonvar(Labelled),
    Labelled = (Label::Head),
    Body \== true,
    plain_head(Head),
    aggregate_head(Head, Body, Core, CoreBody),
    !,
    term_variables(Written-Core, Instance),
    rule(Label::Core, CoreBody, Instance, Id, Cores).
rule(Head, Body, _, Id, Cores) :-
    nonvar(Head),
    Head = (_ ~ _),
    !,
    cpd_clauses((Head :- Body), Clauses),
    numbered_cores(Clauses, Id, 1, Cores).
rule(Head, Body, Variables, Id, [choice(Id, Instance, Required, Labels, Heads)|Clauses]) :-
    probabilistic_head(Head),
    !,
    alternatives(Head, Labels, Heads),
    binding_goals(Body, Goals, []),
    term_variables(Heads-Goals, Bound),
    collected_lists(Body, Head, Lists),
    without(Lists, Variables, Instance),
    without(Lists, Bound, Required),
    outcome_clauses(Heads, 0, Id, Instance, Body, Clauses).
rule(Head, Body, _, _, [clause(Core, Body)]) :-
    core_head(Head, Core).

% In each world findall/3 gives one list, so a coin for each list is the same as one for all of
% them. Leaving the list out of the instance lets it be counted without being built.
collected_lists(Body, Head, Lists) :-
    (   Body = (First, Rest)
    ->  collected_lists(First, Head, Early),
        collected_lists(Rest, Head-First, Late),
        append(Early, Late, Lists)
    ;   Body = findall(Template, Goal, List),
        var(List),
        free_of_var(List, Head-Template-Goal)
    ->  Lists = [List]
    ;   Lists = []
    ).

without([], Variables, Variables) :-
    !.
without(Lists, Variables, Kept) :-
    maplist(unless_among(Lists), Variables, Kept).

unless_among(Lists, Variable, Kept) :-
    ( free_of_var(Variable, Lists) -> Kept = Variable ; Kept = [] ).

numbered_cores([], _, _, []).
numbered_cores([Clause|Clauses], Id, Number, Cores) :-
    core_clauses(Clause, Id-Number, First),
    append(First, Rest, Cores),
    Next is Number+1,
    numbered_cores(Clauses, Id, Next, Rest).

% A label stays outside the translation, as in `0.4::noun --> [cat]`.
grammar_rule(Head, Body, Clause) :-
    (   nonvar(Head), Head = (Label::Symbol)
    ->  dcg_translate_rule((Symbol --> Body), (Plain :- Goals)),
        Clause = (Label::Plain :- Goals)
    ;   dcg_translate_rule((Head --> Body), Clause)
    ).

%!  probabilistic_head(@Head) is semidet.
%   Head is labelled, or is a disjunction with a labelled part.
probabilistic_head(Head) :-
    nonvar(Head),
    (   Head = (Left ; Right)
    ->  ( probabilistic_head(Left) -> true ; probabilistic_head(Right) )
    ;   labelled(Head, _, _)
    ).

labelled(Label::Head, Label, Head).
labelled(?::(Head), ?, Head).            % as a host reads it
labelled(Label:Head, Label, Head) :-
    Label == (?).

alternatives(Head, [Label|Labels], [Atom|Atoms]) :-
    (   nonvar(Head), Head = (First ; Rest)
    ->  alternative(First, Label, Atom),
        alternatives(Rest, Labels, Atoms)
    ;   alternative(Head, Label, Atom),
        Labels = [],
        Atoms = []
    ).

alternative(Head, Label, Atom) :-
    (   nonvar(Head), labelled(Head, Label, Atom)
    ->  true
    ;   refuse(unlabelled_head(Head))
    ).

outcome_clauses([], _, _, _, _, []).
outcome_clauses([Head|Heads], Pick, Id, Instance, Body, [clause(Core, CoreBody)|Clauses]) :-
    core_head(Head, Core),
    Choose = '$choose'(Id, Pick, Instance),
    (   Body == true
    ->  CoreBody = Choose
    ;   CoreBody = (Body, Choose)
    ),
    Next is Pick+1,
    outcome_clauses(Heads, Next, Id, Instance, Body, Clauses).

core_head(Head, Head) :-
    plain_head(Head),
    !.
core_head(Head, Inhibitor) :-
    nonvar(Head),
    ( Head = (\+ Atom) ; Head = not(Atom) ),
    plain_head(Atom),
    !,
    inhibitor(Atom, Inhibitor).
core_head(Head, _) :-
    refuse(not_a_head(Head)).

plain_head(Head) :-
    callable(Head),
    \+ reserved(Head).

reserved((_, _)).
reserved((_ ; _)).
reserved((_ -> _)).
reserved((_ *-> _)).
reserved((_ :- _)).
reserved((_ :: _)).
reserved(?::(_)).
reserved((_ ~ _)).
reserved(\+ _).
reserved(not(_)).
reserved(!).
reserved(true).
reserved(call(_)).
reserved([_|_]).
reserved(Scope:_) :- number(Scope) ; Scope == (?).
reserved(Head) :- compound(Head), compound_name_arity(Head, Name, Arity), odd_shape(Name, Arity).

odd_shape('.', 2).
odd_shape(_, 0).

%!  helper_head(@Head) is semidet.
%   Head's predicate is one that we made up, so the user is never shown its atoms.
helper_head(Head) :-
    functor(Head, Name, _),
    ( Name == '$any' -> true ; atom(Name), sub_atom(Name, 0, _, _, '$branch_') ).

%!  inhibitor(+Head, -Inhibitor) is det.
%   Clauses for `\+Head` define Inhibitor, and Head is false where that holds.
inhibitor(Head, Inhibitor) :-
    Head =.. [Name|Arguments],
    atom_concat(\+, Name, Negated),
    Inhibitor =.. [Negated|Arguments].

% The reader turns `avg<X>` into '$aggregate'(avg, X).
aggregate_head(Scope:Head, Body, Scope:Core, Goal) :-
    !,
    callable(Head),
    aggregate_head(Head, Body, Core, Goal).
aggregate_head(Head, Body, Core, aggregate(Functions, Values, Group, Body, (Group, Results))) :-
    compound(Head),
    once(( arg(_, Head, Argument), subsumes_term('$aggregate'(_, _), Argument) )),
    Head =.. [Name|Arguments],
    aggregated(Arguments, CoreArguments, Group, Functions, Values, Results),
    Core =.. [Name|CoreArguments].

aggregated([], [], [], [], [], []).
aggregated([Argument|Arguments], [Result|Cores], Group, [Function|Functions], [Value|Values],
           [Result|Results]) :-
    subsumes_term('$aggregate'(_, _), Argument),
    !,
    Argument = '$aggregate'(Function, Value),
    aggregated(Arguments, Cores, Group, Functions, Values, Results).
aggregated([Key|Arguments], [Key|Cores], [Key|Group], Functions, Values, Results) :-
    aggregated(Arguments, Cores, Group, Functions, Values, Results).

% A variable goal is wrapped, so that a cut in its value stays local.
core_body(Goal, call(Goal)) :-
    var(Goal),
    !.
core_body((A, B), (C, D)) :- !, core_body(A, C), core_body(B, D).
core_body(&(A, B), (C, D)) :- !, core_body(A, C), core_body(B, D).
core_body((A ; B), (C ; D)) :- !, core_body(A, C), core_body(B, D).
core_body('|'(A, B), (C ; D)) :- !, core_body(A, C), core_body(B, D).
core_body((A -> B), (C -> D)) :- !, core_body(A, C), core_body(B, D).
core_body((A *-> B), (C *-> D)) :- !, core_body(A, C), core_body(B, D).
core_body(\+ A, \+ C) :- !, core_body(A, C).
core_body(Goal, Goal) :-
    (   \+ callable(Goal)
    ->  refuse(not_a_body(Goal))
    ;   Goal = (_::_)
    ->  refuse(label_in_body(Goal))
    ;   misshapen(Goal)
    ->  refuse(not_a_body(Goal))
    ;   true
    ).

% SWI-Prolog reads `a.b` as one term, where a blank after the full stop was meant, and `a()` as
% something other than `a`.
misshapen(Term) :-
    compound(Term),
    (   compound_name_arity(Term, Name, Arity), odd_shape(Name, Arity)
    ->  true
    ;   arg(_, Term, Argument),
        compound(Argument),
        misshapen(Argument)
    ).

% The goals whose variables tell instances apart. Those that occur only under a negation, in a
% collection or in one branch of an if-then-else may stay unbound.
binding_goals((A, B)) --> !, binding_goals(A), binding_goals(B).
binding_goals(Goal) --> { keeps_variables_local(Goal) }, !.
binding_goals((A ; B)) --> !, binding_goals(A), binding_goals(B).
binding_goals(Goal) --> [Goal].

keeps_variables_local(\+ _).
keeps_variables_local((_ -> _ ; _)).
keeps_variables_local((_ *-> _ ; _)).
keeps_variables_local(_ \= _).
keeps_variables_local(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name, [ not, \+, forall, findall, all, all_or_none, bagof, setof, aggregate,
                      aggregate_all, =>, catch, ignore, subquery, maplist, foldl, include,
                      exclude, '$logistic' ]).

refuse(Fault) :-
    throw(error(hybrid(Fault), _)).
