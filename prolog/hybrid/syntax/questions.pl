:- module(hybrid_questions,
          [ given_question/5,           % +Model, +GivenQueries, +GivenEvidence, -Queries, -Evidence
            given_goal/3                % +Given, +Model, -Goal
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(reader).
:- use_module(values).

/** <module> The goals that Python asks about, as terms
*/

%!  given_question(+Model, +GivenQueries, +GivenEvidence, -Queries, -Evidence) is det.
%   From what Model.encode_question() makes to what ground_question/6 takes.
given_question(Model, GivenQueries, GivenEvidence, Queries, Evidence) :-
    maplist(given_query(Model), GivenQueries, Queries),
    maplist(given_observation(Model), GivenEvidence, Evidence).

given_query(_, declared, declared) :- !.
given_query(Model, Given, goal(Goal)) :- given_goal(Given, Model, Goal).

given_observation(_, declared, declared) :- !.
given_observation(Model, Given-Value, seen(Goal, Value)) :- given_goal(Given, Model, Goal).

%!  given_goal(+Given, +Model, -Goal) is det.
%   Given is term-Value, or text-(Text-Parameters) with a Name-Value for some of its variables.
given_goal(term-Value, _, Goal) :-
    value_term(Value, Goal).
given_goal(text-(Text-Parameters), Model, Goal) :-
    read_goal(Model, Text, Goal, Bindings),
    bind_parameters(Parameters, Bindings).

bind_parameters([], _).
bind_parameters([Name-Value|Parameters], Bindings) :-
    (   memberchk(Name=Variable, Bindings)
    ->  value_term(Value, Variable)
    ;   true
    ),
    bind_parameters(Parameters, Bindings).
