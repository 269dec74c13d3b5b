:- module(hybrid_failure, [attempts/3, attempt_literal/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../engine/choices').
:- use_module('../engine/explanations').
:- use_module('../engine/plans').
:- use_module(steps).

/** <module> How far each clause gets for a goal that never holds

Prolog can tell where a body runs out of answers, but only the numbers tell where it becomes
impossible. So each beginning of a body gets a literal, and Python finds the first that never
holds: see hybrid/tasks/explanation/inspection.py.
*/

max_depth(4).

% Fewer for the goals further down.
max_clauses([], 30).
max_clauses([_|_], 5).

%!  attempts(+Goal, +Scope, -Attempts) is det.
%   Attempts has [Line, GoalText, Steps] for each clause, and one with neither a line nor steps
%   if there are too many. Steps has [Text, Example, SoFar, Alone, Below] for each goal of the
%   body, up to the first without an answer. Example is the first instance that is called. SoFar
%   holds where the body up to here does, and Alone where this goal does; either is 0 if it is
%   not known. Below are the attempts of the last goal's example, or `none`.
attempts(Goal, Scope, Attempts) :-
    (   clause_attempts(Goal, [], [], Scope, Found)
    ->  Attempts = Found
    ;   body_goals(Goal, Goals),
        attempt(Goal, clause(0, Goals, none, []), [], [], Scope, Attempt),
        Attempts = [Attempt]
    ).

clause_attempts(Goal, Names, Above, scope(Module, Inferences), Attempts) :-
    unfolds(Goal, Module, Home),
    max_clauses(Above, Max),
    Enough is Max+1,
    copy_term(Goal, Called),
    findall(Attempt,
            ( limit(Enough, written_clause(Goal, Home, Clause)),
              attempt(Goal, Clause, Names, [Called|Above], scope(Home, Inferences), Attempt) ),
            Found),
    (   length(Kept, Max), append(Kept, [[_, Text, _]], Found)
    ->  append(Kept, [[0, Text, []]], Attempts)
    ;   Attempts = Found
    ).

attempt(Head, clause(At, Goals, Coin, Own), Names0, Above, Scope, [Line, Text, Steps]) :-
    with_names(Own, Head-Goals, Names0, Names),
    clause_line(At, Line),
    goal_text(Head, Names, Text),
    steps(Goals, [], [true-1], trial(Head, At, Coin, Names, Above, Scope), Steps).

% Before are the goals that have been passed, and Answers theirs.
steps([], Before, _, trial(Head, At, Coin, Names, _, Scope), Steps) :-
    (   Coin = coin(Probability, Core)
    ->  (   Core = '$chance'(Id, _)
        ->  chance_literal(Id, Probability, Head, At, SoFar)
        ;   append(Before, [Core], Goals),
            some_answer(Goals, Scope, At, _, SoFar)
        ),
        goal_text(Probability, Names, Label),
        goal_text(Head, Names, Name),
        atomics_to_string([Label, '::', Name], Text),
        ( Probability == 0.0 -> Alone = -1 ; Alone = 0 ),
        Steps = [[Text, Text, SoFar, Alone, none]]
    ;   Steps = []
    ).
steps([Goal|Goals], Before, Answers0, Trial, [[Text, Example, SoFar, Alone, Below]|Steps]) :-
    Trial = trial(_, At, _, Names, Above, Scope),
    conjunction(Before, Body),
    findall(Goal-Names, limit(2, distinct(Goal, member(Body-_, Answers0))), [First-Named|Others]),
    goal_text(First, Named, Example),
    (   Others == []
    ->  Text = Example,
        some_answer([First], Scope, At, _, Alone)
    ;   goal_text(Goal, Names, Text),
        Alone = 0
    ),
    append(Before, [Goal], Passed),
    some_answer(Passed, Scope, At, Answers, SoFar),
    (   Answers \== []
    ->  Below = none,
        steps(Goals, Passed, Answers, Trial, Steps)
    ;   Steps = [],
        ( SoFar == -1, below(First, Named, Above, Scope, Found) -> Below = Found ; Below = none )
    ).

below(Goal, Names, Above, Scope, Attempts) :-
    max_depth(Max),
    length(Above, Depth),
    Depth < Max,
    \+ ( member(Ancestor, Above), Ancestor =@= Goal ),
    clause_attempts(Goal, Names, Above, Scope, Attempts).

some_answer(Goals, Scope, At, Answers, Literal) :-
    conjunction(Goals, Body),
    (   bounded_answers(Body, Scope, At, Answers)
    ->  findall([Each], member(_-Each, Answers), Alternatives),
        disjunction(Alternatives, Literal)
    ;   Answers = [],
        Literal = 0
    ).

%!  attempt_literal(+Attempts, -Literal) is nondet.
%   Literal occurs in Attempts.
attempt_literal(Attempts, Literal) :-
    member([_, _, Steps], Attempts),
    member([_, _, SoFar, Alone, Below], Steps),
    (   member(Literal, [SoFar, Alone]),
        Literal \== 0
    ;   attempt_literal(Below, Literal)
    ).
