:- module(hybrid_approximation,
          [ prob_samples/3,             % :Goals, +Count, -Samples
            prob_samples/5,             % :Goals, :Evidence, +Count, -Samples, +Options
            prob_estimate/2,            % :Goal, -Probability
            prob_estimate/4,            % :Goal, :Evidence, -Probability, +Options
            prob_bounds/3,              % :Goal, -Low, -High
            prob_bounds/5,              % :Goal, :Evidence, -Low, -High, +Options
            sampled_value/2             % :Goal, -Value
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(lists), [clumped/2]).
:- autoload(library(option), [option/2, option/3]).
:- autoload(library(pairs), [pairs_keys_values/3]).
:- autoload('../sampling/sampler', [lazy_samples/4, sampling_plan/3]).
:- use_module('../engine/draws').
:- use_module('../engine/run').
:- use_module('../python').
:- use_module(arguments).
:- use_module(ask).

/** <module> Samples, estimates and anytime bounds

    ?- prob_samples([fault(_)], alarm, 2, Samples, [seed(1)]).
    Samples = [[fault(pump)], [fault(pump), fault(valve)]].
*/

:- meta_predicate
    prob_samples(:, +, -),
    prob_samples(:, :, +, -, +),
    prob_estimate(:, -),
    prob_estimate(:, :, -, +),
    prob_bounds(:, -, -),
    prob_bounds(:, :, -, -, +),
    sampled_value(:, -).

%!  prob_samples(:Goals, +Count, -Samples) is det.
%!  prob_samples(:Goals, :Evidence, +Count, -Samples, +Options) is det.
%   Samples has Count random worlds in which Evidence holds. Each is the ordered set of the answers
%   that hold in it, for a goal or a list of Goals. An answer that drew from a distribution comes
%   as Answer=Value. Options are seed(Integer), without which set_random/1 applies, and jobs(Count).
prob_samples(Goals, Count, Samples) :-
    prob_samples(Goals, true, Count, Samples, []).

prob_samples(Module:Goals, Evidence, Count, Samples, Options) :-
    check_options(Options, [seed(integer), jobs(positive_integer)]),
    as_list(Goals, List),
    sampling(Module:List, Evidence, Count, Options, Plan, Settings),
    (   Plan = ground(Terms, Data)
    ->  reply('hybrid.host.approximation:samples'(Data, Settings), Rows),
        Table =.. [answers|Terms],
        maplist(answers_at(Table), Rows, Samples)
    ;   Plan = lazy(Drawn),
        maplist(answers_in, Drawn, Samples)
    ).

answers_at(Table, Places, Answers) :-
    findall(Answer, ( member(Place, Places), arg(Place, Table, Answer) ), Found),
    sort(Found, Answers).

answers_in(Sample, Answers) :-
    maplist(answer_in, Sample, Found),
    sort(Found, Answers).

answer_in(Term-Value, Answer) :-
    ( Value == none -> Answer = Term ; Answer = (Term=Value) ).

%!  prob_estimate(:Goal, -Probability) is multi.
%!  prob_estimate(:Goal, :Evidence, -Probability, +Options) is multi.
%   As prob/3, but from samples. Options are those of prob_samples/5, samples(Count), by default
%   10,000, and interval(-Low, -High) for the 95% confidence interval.
prob_estimate(Goal, Probability) :-
    prob_estimate(Goal, true, Probability, []).

prob_estimate(Module:Goal, Evidence, Probability, Options) :-
    check_options(Options, [ seed(integer), jobs(positive_integer), samples(positive_integer),
                             interval(any, any) ]),
    option(samples(Count), Options, 10_000),
    sampling(Module:[Goal], Evidence, Count, Options, Plan, Settings),
    (   Plan = ground(Terms, Data)
    ->  reply('hybrid.host.approximation:estimates'(Data, Settings), Rows)
    ;   Plan = lazy(Drawn),
        tally(Drawn, Goal, Terms, Hits),
        reply('hybrid.host.approximation:shares'(Hits, Count), Rows)
    ),
    each_answer(Terms, Rows, Goal, [Probability, Low, High]),
    ( memberchk(interval(From, To), Options) -> From-To = Low-High ; true ).

tally(Drawn, Goal, Terms, Hits) :-
    findall(Term, ( member(Sample, Drawn), member(Term-_, Sample) ), All),
    msort(All, Sorted),
    ( Sorted == [] -> Counts = [Goal-0] ; clumped(Sorted, Counts) ),
    pairs_keys_values(Counts, Terms, Hits).

% Plan is ground(Terms, Data) for Python to draw from with Settings, or lazy(Samples).
sampling(Module:Goals, Evidence, Count, Options, Plan, [Count, Seed, Jobs]) :-
    must_be(positive_integer, Count),
    ( option(seed(Seed), Options) -> true ; Seed is random(1<<62) ),
    option(jobs(Jobs), Options, 1),
    question_setting(question(Module:Goals, Evidence, []), Observations, Own),
    findall(goal(Goal), member(Goal, Goals), Queries),
    Question = question(Module, Own, Queries, Observations),
    with_iso_errors(( sampling_plan(Question, Count, Planned),
                      (   Planned = lazy(Lazy)
                      ->  lazy_samples(Lazy, Seed, Count, Drawn), Plan = lazy(Drawn)
                      ;   Plan = Planned
                      ) )).

%!  sampled_value(:Goal, -Value) is nondet.
%   For the body of a clause, what value/2 is in a model: Goal, a fact such as `normal(0,1)::x`,
%   drew Value in the world that is being sampled.
sampled_value(Module:Goal, Value) :-
    (   in_run
    ->  value(Goal, Value, Module, 0)
    ;   permission_error(call, uncertain_goal, Goal)
    ).

%!  prob_bounds(:Goal, -Low, -High) is multi.
%!  prob_bounds(:Goal, :Evidence, -Low, -High, +Options) is multi.
%   As prob/3, but the probability is only known to lie between Low and High. They are tightened
%   until they are within convergence(Width), by default 1e-9, or for timeout(Seconds), by
%   default 30.
prob_bounds(Goal, Low, High) :-
    prob_bounds(Goal, true, Low, High, []).

prob_bounds(Module:Goal, Evidence, Low, High, Options) :-
    check_options(Options, [convergence(between(0.0, 1.0)), timeout(between(0.0, 1.0e9))]),
    option(convergence(Width), Options, 1.0e-9),
    option(timeout(Seconds), Options, 30),
    ask('hybrid.host.approximation:bounds', question(Module:[Goal], Evidence, []), [Width, Seconds],
        Terms, Rows),
    each_answer(Terms, Rows, Goal, [Low, High]).

reply(Call, Rows) :-
    with_iso_errors(python(Call, Rows)).
