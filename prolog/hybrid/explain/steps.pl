:- module(hybrid_steps,
          [ unfolds/3,                  % +Goal, +Module, -Home
            written_clause/3,           % +Goal, +Home, -Clause
            clause_line/2,              % +At, -Line
            clause_text/3,              % +At, -Line, -Text
            body_goals/2,               % +Body, -Goals
            bounded_answers/4,          % +Goal, +Scope, +At, -Answers
            goal_text/3,                % +Goal, +Names, -Text
            with_names/4                % +Own, +Term, +Names0, -Names
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../engine/analysis').
:- use_module('../engine/interpreter').
:- use_module('../engine/plans').
:- use_module('../program/clauses').
:- use_module('../program/rewrite').
:- use_module('../syntax/operators').
:- use_module('../syntax/positions').
:- use_module('../syntax/reader').
:- use_module('../syntax/sources').

/** <module> Resolution one step at a time, in the user's words

Names are lists of Name=Variable. A scope is scope(Module, Inferences): where goals are called,
and how much work one of them may take. All of this runs within grounding/3.
*/

%!  unfolds(+Goal, +Module, -Home) is semidet.
%   Goal calls a predicate of the user's, which is defined in Home.
unfolds(Goal, Module, Home) :-
    callable(Goal),
    meaning(Goal, Module, defined(Home, Kind)),
    memberchk(Kind, [model, host]).

%!  written_clause(+Goal, +Home, -Clause) is nondet.
%   Clause is clause(At, Goals, Coin, Names), for each clause that matches Goal. Goals is its
%   body, and Coin is `none` or coin(Probability, CoreGoal).
written_clause(Goal, Home, clause(At, Goals, Coin, Names)) :-
    clause_source(Home, Goal, At, Body, Call),
    call(Call),
    body_goals(Body, All),
    (   append(Goals, [Last], All),
        coin_label(Last, Home, Probability)
    ->  Coin = coin(Probability, Last)
    ;   Goals = All,
        Coin = none
    ),
    (   \+ ground(Goals), source_names(At, Goal, Body, Found)
    ->  Names = Found
    ;   Names = []
    ).

coin_label('$chance'(_, Probability), _, Probability).
coin_label('$choose'(Id, Pick, Instance), Home, Probability) :-
    program_choice(Home, Id, Instance, _, Labels, _),
    nth0(Pick, Labels, Probability).

% Clauses are stored without the names of their variables.
source_names(At, Goal, Body, Names) :-
    source_at(At, Module, _, Text, Offset),
    reread_clause(Module, Text, Offset, Clause, Names, _),
    catch(core_clauses(Clause, At, Cores), error(_, _), fail),
    member(Core, Cores),
    subsumes_term(Core, clause(Goal, Body)),
    Core = clause(Goal, Body).

%!  clause_line(+At, -Line) is det.
%   Line is 0 for a clause that comes from no text.
clause_line(At, Line) :-
    (   position(At, clause, Position)
    ->  arg(2, Position, Line)
    ;   Line = 0
    ).

%!  clause_text(+At, -Line, -Text) is semidet.
%   The clause of a model, as it was written.
clause_text(At, Line, Text) :-
    source_at(At, Module, _, Source, Offset),
    position(At, clause, Position),
    arg(2, Position, Line),
    (   reread_clause(Module, Source, Offset, _, _, Layout), nonvar(Layout)
    ->  arg(1, Layout, From),
        arg(2, Layout, To),
        Start is Offset+From,
        Length is To-From,
        sub_string(Source, Start, Length, _, Clause),
        string_concat(Clause, ".", Text)
    ;   arg(4, Position, Text)
    ).

%!  body_goals(+Body, -Goals) is det.
body_goals(Body, Goals) :-
    conjuncts(Body, All),
    exclude(==(true), All, Goals).

%!  bounded_answers(+Goal, +Scope, +At, -Answers) is semidet.
%   As answers/4, but fails if that is too much work or an error. Taken out of its clause, a
%   goal may be either: a cut may have guarded it, or only its list's length have been needed.
bounded_answers(Goal, scope(Module, Inferences), At, Answers) :-
    catch(call_with_inference_limit(answers(Goal, Module, At, Found), Inferences, Result),
          error(_, _),
          fail),
    !,
    Result \== inference_limit_exceeded,
    keysort(Found, Answers).            % a table's order differs from run to run

%!  goal_text(+Goal, +Names, -Text) is det.
goal_text(Goal, Names, Text) :-
    copy_term_nat(Goal-Names, Copy-Own),
    term_variables(Copy, Variables),
    variable_names(Variables, Own, Used),
    syntax_module(Syntax),
    Options = [quoted(true), variable_names(Used), module(Syntax), priority(999), max_depth(12)],
    format(string(Text), '~W', [Copy, Options]).

variable_names([], _, []).
variable_names([Variable|Variables], Names, [Name=Variable|Used]) :-
    (   member(Name=Named, Names), Named == Variable
    ->  true
    ;   Name = '_'
    ),
    variable_names(Variables, Names, Used).

%!  with_names(+Own, +Term, +Names0, -Names) is det.
%   Names covers the variables of Term. They keep their Names0, or else take a clause's Own,
%   with a number if that name is in use.
with_names(Own, Term, Names0, Names) :-
    term_variables(Term, Variables),
    live_names(Names0, Variables, [], Kept),
    live_names(Own, Variables, Kept, Names).

live_names([], _, Names, Names).
live_names([Name=Variable|More], Variables, Names0, Names) :-
    (   member(Live, Variables), Live == Variable,
        \+ ( member(_=Named, Names0), Named == Variable )
    ->  once(( numbered(Name, Fresh), \+ memberchk(Fresh=_, Names0) )),
        Names1 = [Fresh=Variable|Names0]
    ;   Names1 = Names0
    ),
    live_names(More, Variables, Names1, Names).

numbered(Name, Name).
numbered(Name, Numbered) :-
    between(2, inf, Number),
    atom_concat(Name, Number, Numbered).
