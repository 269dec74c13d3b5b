:- module(hybrid_sampler,
          [ sampling_plan/3,            % +Question, +Count, -Plan
            lazy_samples/4              % +Question, +Seed, +Count, -Samples
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, selectchk/3, sum_list/2]).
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
batch_steps(20_000).                    % a batch ends with the try that passes this
most_forks(40).                         % of one try, for Python to remember
worth(20, 500).                         % a grounding may take the work of so many lazy samples
rare_grounding(500_000).                % rules that are tried for evidence that no sample meets

%!  sampling_plan(+Question, +Count, -Plan) is det.
%   Plan is ground(Terms, Data), as from ground_question/6, or lazy(Question). A grounding may be
%   infinite, so it gets only a share of the work that Count lazy samples would take. 0 is many.
sampling_plan(Question, Count, Plan) :-
    small_grounding(Small),
    grounded(Question, Small, First),
    (   First = ground(_, _)
    ->  Plan = First
    ;   with_declarations(Question, Small, Lazy),
        (   First == too_large,
            allowance(Lazy, Count, Rules),
            Rules > Small,
            grounded(Question, Rules, Plan),
            Plan = ground(_, _)
        ->  true
        ;   Plan = lazy(Lazy)
        )
    ).

grounded(Question, Rules, Result) :-
    Question = question(Module, _, Queries, Evidence),
    Goal = ground_question(Module, Queries, Evidence, none, Terms, Data),
    within(Question, Rules, Goal, Obstacle),
    ( Obstacle == none -> Result = ground(Terms, Data) ; Result = Obstacle ).

% What is declared in some world counts in all. If that has no end, each world declares its own.
with_declarations(Question, Rules, question(Module, Options, Queries, Evidence)) :-
    Question = question(Module, Options, Asked, Seen),
    with_each(Question, Rules, declared(Goal, At),
              declared(Module, query(Goal), At), Asked, Queries),
    with_each(Question, Rules, seen(Goal, Value, At),
              observation(declared, Module, Goal, Value, At), Seen, Evidence).

with_each(Question, Rules, Declaration, Goal, Given, All) :-
    (   selectchk(declared, Given, Others),
        within(Question, Rules, findall(Declaration, Goal, Found), none)
    ->  append(Found, Others, All)
    ;   All = Given
    ).

:- meta_predicate within(+, +, 0, -).
within(Question, Rules, Goal, Obstacle) :-
    Question = question(Module, Options, _, _),
    most_rules(Question, Max),
    Limit is min(Max, Rules),
    catch(( grounding(Module, [max_rules(Limit)|Options], Goal), Met = none ),
          error(hybrid(Fault), Context),
          ( obstacle(Fault, Met) -> true ; throw(error(hybrid(Fault), Context)) )),
    Obstacle = Met.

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
trial(question(Module, Options, Queries, Evidence), effort(Accepted, Count, Steps)) :-
    Thorough = question(Module, [thorough(true)|Options], Queries, Evidence),
    free_tries(Thorough, 0, 64, Tries, Samples),
    length(Samples, Accepted),
    foldl(add_effort, Tries, [0, 0], [Count, Steps]).

add_effort(try(_, _, _, Cost), [Count0, Steps0], [Count, Steps]) :-
    Count is Count0+1,
    Steps is Steps0+Cost.

%!  lazy_samples(+Question, +Seed, +Count, -Samples) is det.
%   Count samples that agree with the evidence. It is an error if the first takes very long.
%
%   A sample is sample(Queries, Facts, Values, LogProbability). The first two are lists of roots
%   whose literal is 1 or -1, and Values has Term-Value for those that drew from a distribution.
lazy_samples(Question, Seed, Count, Samples) :-
    First is abs(Seed)<<40,
    lazy_samples(Question, First, Count, [0, 0], Samples).

lazy_samples(_, _, 0, _, []) :-
    !.
lazy_samples(Question, Seed, Count, InVain0, Samples) :-
    free_tries(Question, Seed, Count, Tries, Some),
    be_patient(Question, Tries, InVain0, InVain),
    append(Some, More, Samples),
    length(Some, Found),
    Left is Count-Found,
    Next is Seed+1,
    lazy_samples(Question, Next, Left, InVain, More).

free_tries(Question, Seed, Wanted, Tries, Samples) :-
    length(Givens, 1000),
    maplist(=([]), Givens),
    batch(Question, Seed, orders(Givens, Wanted, 0), Tries, _),
    findall(Sample, ( member(try(Sample, _, _, _), Tries), Sample \== rejected ), Samples).

% InVain is [Tries, Steps] for what has gone by without any sample, and [] once there is one.
be_patient(Question, Tries, InVain0, InVain) :-
    (   ( InVain0 == [] ; memberchk(try(sample(_, _, _, _), _, _, _), Tries) )
    ->  InVain = []
    ;   foldl(add_effort, Tries, InVain0, InVain),
        InVain = [Count, Steps],
        most_rules(Question, Max),
        (   ( Count > Max//200 ; Steps > Max//5 )
        ->  throw(error(hybrid(no_agreeing_sample(Count)), _))
        ;   true
        )
    ).

most_rules(question(_, Options, _, _), Max) :-
    (   memberchk(max_rules(Given), Options)
    ->  Max = Given
    ;   hybrid_grounder:default_options(Defaults),
        memberchk(max_rules(Max), Defaults)
    ).

% Orders is orders(Givens, Wanted, MostForks): a try for each list of given outcomes, until Wanted
% agree with the evidence. Stopped is `true` if the batch has used up its steps.
%
% Tries share the analysis of the program, unless one of them changes the program.
batch(Question, Seed, Orders, Tries, Stopped) :-
    Question = question(Module, Options, _, _),
    batch_steps(Steps),
    Draw = tries(Question, Orders, Steps, Tries, Stopped),
    catch(seeded(Seed, grounding(Module, Options, ( run_field(epoch, Epoch),
                                                    call(Draw, shared(Epoch)) ))),
          hybrid_sampler(program_changed),
          seeded(Seed, call(Draw, apart))).

:- meta_predicate seeded(+, 0).
seeded(Seed, Goal) :-
    random_property(state(State)),
    setup_call_cleanup(set_random(seed(Seed)), once(Goal), set_random(state(State))).

tries(Question, orders([Given|Givens], Wanted, Most), Steps, [Try|Tries], Stopped, How) :-
    Steps > 0,
    Wanted > 0,
    !,
    Question = question(Module, Options, _, _),
    Run = grounding(Module, [draw(hybrid_draws:draw(Given)), open([distribution])|Options],
                    try(Question, How, Most, Try)),
    catch(findall(Try, Run, [Try]),
          error(hybrid(runaway(Limit, Growing)), Where),
          throw(error(hybrid(endless_sample(Limit, Growing)), Where))),
    Try = try(Found, _, _, Cost),
    ( Found == rejected -> Missing = Wanted ; Missing is Wanted-1 ),
    Left is Steps-Cost,
    tries(Question, orders(Givens, Missing, Most), Left, Tries, Stopped, How).
tries(_, _, Steps, [], Stopped, _) :-
    ( Steps > 0 -> Stopped = false ; Stopped = true ).

% The choices of a clause that was asserted have other names in the next batch.
try(question(Module, _, Queries, Evidence), How, Most, try(Found, Forks, IsWhole, Cost)) :-
    (   agrees(Evidence, Module)
    ->  findall(Root, ( member(Query, Queries), answer(Query, Module, Root) ), Roots),
        sample(Roots, Module, Found)
    ;   Found = rejected
    ),
    run_field(steps, Steps),
    Cost is Steps+10,                   % what starting a run takes
    (   How = shared(_), is_model(Module), \+ run_field(epoch, 0)
    ->  throw(hybrid_sampler(program_changed))
    ;   How == shared(0), Most > 0
    ->  forks(Most, Forks, IsWhole)
    ;   Forks = [],
        IsWhole = false
    ).

agrees(Evidence, Module) :-
    Fails = ( member(Seen, Evidence), observed(Seen, Module, Root), \+ holds(Root) ),
    (   run_option(thorough(true))
    ->  findall(x, Fails, [])
    ;   \+ Fails
    ).

observation(seen(Goal, Value), _, Goal, Value, 0).
observation(seen(Goal, Value, At), _, Goal, Value, At).
observation(declared, Module, Goal, Value, At) :-
    (   declared(Module, evidence(Goal), At), Value = true
    ;   declared(Module, evidence(Goal, Value), At)
    ).

% Evidence with variables is about all instances, and a sample finds only those that hold.
observed(Seen, Module, Root) :-
    observation(Seen, Module, Goal, Value, At),
    evidence_roots(Goal, Value, Module, At, Roots),
    (   \+ ground(Goal), member(root(Term, _, _), Roots), seen_true(Term)
    ->  throw(error(hybrid(open_evidence(Goal)), hybrid_at(At, clause)))
    ;   member(Root, Roots)
    ).

seen_true(Term) :-
    Term \= (\+ _).

answer(declared(Goal, At), _, _) :-
    nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) ), compound(Inner), \+ ground(Inner),
    throw(error(hybrid(open_negation(Goal)), hybrid_at(At, clause))).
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
hybrid_messages:fault(open_negation(Goal), 'ModelError',
    "the query ~w has variables, and a sample finds only the instances that hold"-[term(Goal)],
    "name the instances, as in `query(\\+p(X)) :- item(X).`").
hybrid_messages:fault(open_evidence(Goal), 'ModelError',
    "the evidence on ~w has variables, and this model is sampled without finding all its \c
     instances"-[term(Goal)],
    "state the evidence for each instance").

hybrid_bridge:request(sampling_plan(Model, Settings, Asked, Seen, Count), [Kind, Data]) :-
    value_term(Settings, Options),
    given_question(Model, Asked, Seen, Queries, Evidence),
    sampling_plan(question(Model, Options, Queries, Evidence), Count, Plan),
    functor(Plan, Kind, _),
    ( Plan = lazy(Question) -> term_value(Question, Data) ; Plan = ground(_, Data) ).
hybrid_bridge:request(lazy_tries(Value, Seed, Givens, WithForks, InVain0),
                      [Data, Stopped, InVain]) :-
    value_term(Value, Question),
    ( WithForks == true -> most_forks(Most) ; Most = 0 ),
    length(Givens, Count),
    batch(Question, Seed, orders(Givens, Count, Most), Tries, Stopped),
    be_patient(Question, Tries, InVain0, InVain),
    maplist(try_data, Tries, Data).

try_data(try(Found, Forks, IsWhole, _), [Data, Forks, IsWhole]) :-
    (   Found = sample(Queries, Facts, Values, Log)
    ->  root_data(Queries, QueryData),
        root_data(Facts, FactData),
        findall([Text, Value], ( member(Term-Value, Values), term_text(Term, Text) ), Named),
        Data = [QueryData, FactData, Named, Log]
    ;   Data = []
    ).
