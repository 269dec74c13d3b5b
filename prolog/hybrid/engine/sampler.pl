:- module(hybrid_sampler,
          [ sampling_plan/3,            % +Question, +Count, -Plan
            lazy_samples/5              % +Question, +Seed, +Wanted, +Patient, -Samples
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, sum_list/2]).
:- use_module('../program/rewrite', [helper_head/1]).
:- use_module('../program/store').
:- use_module('../python').
:- use_module('../syntax/questions').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').
:- use_module(draws).
:- use_module(explanations).
:- use_module(grounder).
:- use_module(run).

/** <module> Sampling without a ground program, and deciding when to

A lazy sample is a grounding in which each choice is settled as it is met, so it ends wherever one
world's proofs do. It is far slower than a sample over a ground program, which Python draws.

A question is question(Module, Options, Queries, Evidence), as for grounding/3 and
ground_question/6. With names(true), a sample also tells of the heads of the choices it drew.
*/

:- multifile hybrid_bridge:request/2, hybrid_messages:fault/4.

small_grounding(20_000).                % rules
batch_steps(20_000).                    % a batch ends with the sample that passes this
worth(20, 500).                         % a grounding may take the work of so many lazy samples
rare_grounding(500_000).                % rules that are tried for evidence that no sample meets

%!  sampling_plan(+Question, +Count, -Plan) is det.
%   Plan is ground(Terms, Data), as from ground_question/6, or `lazy`. A grounding may be infinite,
%   so it gets only a share of the work that Count lazy samples would take. A Count of 0 is many.
sampling_plan(Question, Count, Plan) :-
    small_grounding(Small),
    grounded(Question, Small, First),
    (   First == too_large,
        allowance(Question, Count, Rules),
        Rules > Small
    ->  grounded(Question, Rules, Last)
    ;   Last = First
    ),
    ( Last = ground(_, _) -> Plan = Last ; Plan = lazy ).

grounded(Question, Rules, Result) :-
    Question = question(Module, Options, Queries, Evidence),
    most_rules(Question, Max),
    Limit is min(Max, Rules),
    catch(( grounding(Module, [max_rules(Limit)|Options],
                      ground_question(Module, Queries, Evidence, none, Terms, Data)),
            Result = ground(Terms, Data) ),
          error(hybrid(Fault), Context),
          ( obstacle(Fault, Result) -> true ; throw(error(hybrid(Fault), Context)) )).

obstacle(runaway(_, _), too_large).
obstacle(open_label(distribution, _, _), continuous).

allowance(Question, Count, Rules) :-
    catch(trial(Question, Effort), error(hybrid(open_evidence(_)), _), Effort = unknown),
    worth(Least, Most),
    (   Effort = effort(0, Tries, Steps)
    ->  rare_grounding(Rare),
        Rules is max(Rare, Least*Steps//Tries)
    ;   Effort = effort(Accepted, _, Steps)
    ->  ( Count =:= 0 -> Share = Most ; Share is max(Least, min(Most, Count//16)) ),
        Rules is Share*Steps//Accepted
    ;   most_rules(Question, Rules)
    ).

% A try goes on past evidence that fails, to show how large a world is.
trial(question(Module, Options, Queries, Evidence), Effort) :-
    batch_steps(Steps),
    batch(question(Module, [thorough(true)|Options], Queries, Evidence), 0,
          enough(64, Steps, inf, Steps), _, Effort).

%!  lazy_samples(+Question, +Seed, +Wanted, +Patient, -Samples) is det.
%   Between one and Wanted samples that agree with the evidence. Unless Patient is `true`, it is
%   an error if the first takes very long.
%
%   A sample is sample(Queries, Facts, Values, LogProbability). The first two are lists of roots
%   whose literal is 1 or -1, and Values has Term-Value for those that drew from a distribution.
lazy_samples(Question, Seed, Wanted, Patient, Samples) :-
    batch_steps(Steps),
    patience(Patient, Question, MaxTries, MaxSteps),
    batch(Question, Seed, enough(Wanted, Steps, MaxTries, MaxSteps), Samples, effort(_, Tries, _)),
    (   Samples == []
    ->  throw(error(hybrid(no_agreeing_sample(Tries)), _))
    ;   true
    ).

% The tries and the steps that may go by without a sample.
patience(true, _, inf, inf).
patience(false, Question, Tries, Steps) :-
    most_rules(Question, Max),
    Tries is 1 + Max//200,
    Steps is 1 + Max//5.

most_rules(question(_, Options, _, _), Max) :-
    (   memberchk(max_rules(Given), Options)
    ->  Max = Given
    ;   hybrid_grounder:default_options(Defaults),
        memberchk(max_rules(Max), Defaults)
    ).

% Samples share the analysis of the program, unless one of them changes the program.
batch(Question, Seed, Enough, Samples, Effort) :-
    Question = question(Module, Options, _, _),
    Draw = samples(Question, Enough, effort(0, 0, 0), Effort, Samples),
    catch(seeded(Seed, grounding(Module, Options, call(Draw, shared))),
          hybrid_sampler(program_changed),
          seeded(Seed, call(Draw, apart))).

:- meta_predicate seeded(+, 0).
seeded(Seed, Goal) :-
    random_property(state(State)),
    setup_call_cleanup(set_random(seed(Seed)), once(Goal), set_random(state(State))).

samples(_, Enough, Effort, Effort, [], _) :-
    enough(Enough, Effort),
    !.
samples(Question, Enough, effort(Accepted0, Tries0, Steps0), Effort, Samples, How) :-
    Question = question(Module, Options, _, _),
    Try = grounding(Module, [draw(hybrid_draws:draw), open([distribution])|Options],
                    try(Question, How, Found, Cost)),
    catch(findall(Found-Cost, Try, [Found-Cost]),
          error(hybrid(runaway(Limit, Growing)), Where),
          throw(error(hybrid(endless_sample(Limit, Growing)), Where))),
    (   Found == rejected
    ->  Samples = More, Accepted = Accepted0
    ;   Samples = [Found|More], Accepted is Accepted0+1
    ),
    Tries is Tries0+1,
    Steps is Steps0+Cost,
    samples(Question, Enough, effort(Accepted, Tries, Steps), Effort, More, How).

enough(enough(Wanted, Share, MaxTries, MaxSteps), effort(Accepted, Tries, Steps)) :-
    (   Accepted > 0
    ->  ( Accepted >= Wanted ; Steps >= Share )
    ;   ( Tries >= MaxTries ; Steps >= MaxSteps )
    ).

try(question(Module, _, Queries, Evidence), How, Found, Cost) :-
    (   agrees(Evidence, Module)
    ->  findall(Root, ( member(Query, Queries), answer(Query, Module, Root) ), Roots),
        sample(Roots, Module, Found)
    ;   Found = rejected
    ),
    run_field(steps, Steps),
    Cost is Steps+10,                   % what starting a run takes
    (   How == shared, is_model(Module), \+ run_field(epoch, 0)
    ->  throw(hybrid_sampler(program_changed))
    ;   true
    ).

agrees(Evidence, Module) :-
    Fails = ( member(Seen, Evidence), observation(Seen, Module, Root), \+ holds(Root) ),
    (   run_option(thorough(true))
    ->  findall(x, Fails, [])
    ;   \+ Fails
    ).

% Evidence with variables is about all instances, and a sample finds only those that hold.
observation(Seen, Module, Root) :-
    (   Seen = seen(Goal, Value)
    ->  At = 0
    ;   declared(Module, evidence(Goal), At), Value = true
    ;   declared(Module, evidence(Goal, Value), At)
    ),
    evidence_roots(Goal, Value, Module, At, Roots),
    (   \+ ground(Goal), member(root(Term, _, _), Roots), seen_true(Term)
    ->  throw(error(hybrid(open_evidence(Goal)), hybrid_at(At, clause)))
    ;   member(Root, Roots)
    ).

seen_true(Term) :-
    Term \= (\+ _).

answer(Query, Module, Root) :-
    query(Query, Module, Roots),
    member(Root, Roots).

sample(Roots, Module, sample(Queries, Facts, Values, LogProbability)) :-
    findall(Probability, drawn(_, Probability), Probabilities),
    log_product(Probabilities, LogProbability),
    findall(Head, ( run_option(names(true)), reached_head(Head) ), Reached),
    sort(Reached, Distinct),
    findall(Root, ( member(Head, Distinct), answer(goal(Head), Module, Root) ), FactRoots),
    settled(Roots, Queries),
    settled(FactRoots, Facts),
    findall(Term-Value,
            ( member(Some, [Queries, Facts]), member(root(Term, 1, _), Some),
              drawn_value(Term, Value) ),
            Values).

reached_head(Head) :-
    run_field(names, Called),
    drawn(Heads, _),
    member(Head, Heads),
    \+ helper_head(Head),
    once(trie_gen(Called, _:Head, _)).

log_product(Probabilities, Log) :-
    (   member(Probability, Probabilities), Probability =< 0
    ->  Log is -inf
    ;   findall(Term, ( member(Probability, Probabilities), Term is log(Probability) ), Terms),
        sum_list([0.0|Terms], Log)
    ).

% A query with variables and without an answer has nothing to show.
settled(Roots, Settled) :-
    findall(root(Term, Literal, 0),
            ( member(Root, Roots),
              arg(1, Root, Term),
              ( holds(Root) -> Literal = 1 ; ground(Term), Literal = -1 ) ),
            Settled).

% A literal is left open only by a negation inside a recursion. The engines settle that.
holds(root(Term, Literal, At)) :-
    add_literal(Literal, [], Open),
    (   Open == []
    ->  true
    ;   ground_program(Program),
        root_data([root(Term, Literal, At)], Data),
        python('hybrid.host.marginals:probabilities'([Program, Data, [], []]), [Probability]),
        Probability > 0.5
    ).

hybrid_messages:fault(no_agreeing_sample(Tries), 'ImpossibleEvidenceError',
    "the evidence held in none of ~w samples"-[Tries],
    "it is impossible, or too rare for a model that has distributions or an infinite grounding; \c
     observe a range of values, never a single one. A higher --max-rules allows more tries").
hybrid_messages:fault(endless_sample(Limit, Growing), 'LimitError', Message,
    "the recursion must end in each world, through its choices; if it does, raise --max-rules") :-
    hybrid_messages:fault(runaway(Limit, Growing), _, Message, _).
hybrid_messages:fault(open_evidence(Goal), 'ModelError',
    "the evidence on ~w has variables, and this model is sampled without finding all its \c
     instances"-[term(Goal)],
    "state the evidence for each instance").

hybrid_bridge:request(sampling_plan(Model, Settings, Queries, Evidence, Count), Groundings) :-
    given(Model, Settings, Queries, Evidence, Question),
    sampling_plan(Question, Count, Plan),
    ( Plan = ground(_, Data) -> Groundings = [Data] ; Groundings = [] ).
hybrid_bridge:request(lazy_samples(Model, Settings, Queries, Evidence, Seed, Wanted, Patient), Data) :-
    given(Model, Settings, Queries, Evidence, Question),
    lazy_samples(Question, Seed, Wanted, Patient, Samples),
    maplist(sample_data, Samples, Data).

given(Model, Settings, GivenQueries, GivenEvidence, question(Model, Options, Queries, Evidence)) :-
    value_term(Settings, Options),
    given_question(Model, GivenQueries, GivenEvidence, Queries, Evidence).

sample_data(sample(Queries, Facts, Values, Log), [QueryData, FactData, Named, Log]) :-
    root_data(Queries, QueryData),
    root_data(Facts, FactData),
    findall([Text, Value], ( member(Term-Value, Values), term_text(Term, Text) ), Named).
