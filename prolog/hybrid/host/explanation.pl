:- module(hybrid_explanation,
          [ explain/1,                  % :Goal
            explain/2,                  % :Goal, :Evidence
            explain/3,                  % :Goal, :Evidence, +Options
            explanation/2,              % :Goal, -Explanation
            explanation/3,              % :Goal, :Evidence, -Explanation
            explanation/4               % :Goal, :Evidence, -Explanation, +Options
          ]).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(lists), [nth0/3]).
:- autoload(library(option), [option/3]).
:- autoload('../explain/inspection', [inspect/6]).
:- use_module('../python').
:- use_module(arguments).
:- use_module(ask).

/** <module> Why a goal has its probability

    ?- explanation(alarm, E), get_dict(proofs, E, Proofs).
    Proofs = [0.3-[fault(pump)], 0.21-[\+fault(pump), fault(valve)]].
*/

:- meta_predicate
    explain(:),
    explain(:, :),
    explain(:, :, +),
    explanation(:, -),
    explanation(:, :, -),
    explanation(:, :, -, +).

%!  explain(:Goal) is det.
%!  explain(:Goal, :Evidence) is det.
%!  explain(:Goal, :Evidence, +Options) is det.
%   Write to the current output what `hybrid explain` does, for all the answers to Goal. Options:
%
%     - proofs(Count): the most to list for an answer, or `all`; by default 10;
%     - format(Format): `text`, `json`, `dot`, `svg` or `html`;
%     - picture(Name): for dot and svg, `sld`, `graph` or `bdd`.
explain(Goal) :-
    explain(Goal, true, []).

explain(Goal, Evidence) :-
    explain(Goal, Evidence, []).

explain(Goal, Evidence, Options) :-
    check_options(Options, [ proofs(any), format(oneof([text, json, dot, svg, html])),
                             picture(oneof([sld, graph, bdd])) ]),
    option(format(Format), Options, text),
    option(picture(Picture), Options, bdd),
    inspected(Goal, Evidence, Options, Format, Held, Inspection, _),
    with_iso_errors(python('hybrid.host.explanation:written'(Held, Inspection, Format, Picture),
                           Text)),
    write(Text).

%!  explanation(:Goal, -Explanation) is multi.
%!  explanation(:Goal, :Evidence, -Explanation) is multi.
%!  explanation(:Goal, :Evidence, -Explanation, +Options) is multi.
%   Explanation is a dict for each answer to Goal, as prob/3 enumerates them. The option is
%   proofs(Count). The keys are:
%
%     - `probability`;
%     - `proofs`: Probability-Goals pairs that exclude each other, likeliest first;
%     - `remaining`: the probability of the proofs that are not listed;
%     - `minimal_proofs`: such pairs, which may overlap, and `has_all_minimal_proofs`;
%     - `influences`: influence(Fact, Prior, Posterior, Derivative) terms, strongest first;
%     - `failures`: for probability 0, failure(Line, GoalText, Reason, Causes) for each clause.
explanation(Goal, Explanation) :-
    explanation(Goal, true, Explanation, []).

explanation(Goal, Evidence, Explanation) :-
    explanation(Goal, Evidence, Explanation, []).

explanation(Module:Goal, Evidence, Explanation, Options) :-
    check_options(Options, [proofs(any)]),
    inspected(Module:Goal, Evidence, Options, json, Held, Inspection, Terms),
    with_iso_errors(python('hybrid.host.explanation:records'(Held, Inspection), Records)),
    each_answer(Terms, Records, Goal, Record),
    explanation_dict(Record, Explanation).

inspected(Module:Goal, Evidence, Options, Format, Held, Inspection, Terms) :-
    option(proofs(Count), Options, 10),
    ( Count == all -> true ; must_be(nonneg, Count) ),
    Question = question(Module:[Goal], Evidence, [names(true)]),
    ask('hybrid.host.explanation:begin', Question, [Count, Format], Terms,
        -(Held, FailingPlaces, DrawnPlaces)),
    maplist(term_at(Terms), FailingPlaces, Failing),
    maplist(term_at(Terms), DrawnPlaces, Drawn),
    question_setting(Question, Observations, Settings),
    with_iso_errors(inspect(Module, Settings, Observations, Failing, Drawn, Inspection)).

term_at(Terms, Place, Term) :-
    nth0(Place, Terms, Term).

explanation_dict(-(P, ProofData, Remaining, MinimalData, HasAll, InfluenceData, FailureData),
                 explanation{ probability: P, proofs: Proofs, remaining: Remaining,
                              minimal_proofs: Minimal, has_all_minimal_proofs: Complete,
                              influences: Influences, failures: Failures }) :-
    HasAll = @(Complete),
    maplist(proof, ProofData, Proofs),
    maplist(proof, MinimalData, Minimal),
    maplist(influence, InfluenceData, Influences),
    maplist(failure, FailureData, Failures).

proof(Texts-Probability, Probability-Goals) :-
    maplist(text_term, Texts, Goals).

influence(-(Text, Prior, Posterior, Derivative), influence(Fact, Prior, Posterior, Derivative)) :-
    text_term(Text, Fact).

failure(-(Line, Goal, Reason, Data), failure(Line, Goal, Reason, Causes)) :-
    maplist(failure, Data, Causes).
