:- module(hybrid_sampler,
          [ sampling_plan/3,            % +Question, +Count, -Plan
            lazy_samples/4              % +Question, +Seed, +Count, -Samples
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(lists), [selectchk/3]).
:- use_module('../engine/grounder').
:- use_module('../syntax/questions').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').
:- use_module(interpreted, [observation/5]).
:- use_module(tries).

/** <module> Sampling without a ground program, and deciding when to

A lazy sample settles each choice as it is met, so it ends wherever one world's proofs do. It is
far slower than a sample over a ground program, which Python draws. Questions and work are as in
hybrid_tries.
*/

:- multifile hybrid_bridge:request/2, hybrid_messages:fault/4.

tiny_grounding(500).                    % rules
small_grounding(20_000).
rare_grounding(500_000).                % rules that are tried for evidence that no sample meets
worth(20, 500).                         % a grounding may be as large as so many worlds
work_per_rule(80).                      % so a grounding in vain adds about an eighth to the time
trial_work(30_000).
batch_work(400_000).

%!  sampling_plan(+Question, +Count, -Plan) is det.
%   Plan is ground(Terms, Data), as from ground_question/6, or lazy(Question). A grounding may be
%   infinite, so it gets only a share of the work that Count lazy samples would take. 0 is many.
sampling_plan(Question, Count, Plan) :-
    tiny_grounding(Tiny),
    small_grounding(Small),
    grounded(Question, Tiny, First),
    (   First = ground(_, _)
    ->  Plan = First
    ;   with_declarations(Question, Small, Lazy),
        (   First == too_large, needs_instances(Lazy)
        ->  Tried = Small, grounded(Question, Small, Second)
        ;   Tried = Tiny, Second = First
        ),
        (   Second == too_large,
            allowance(Lazy, Count, Rules),
            Rules > Tried
        ->  grounded(Question, Rules, Last)
        ;   Last = Second
        ),
        ( Last = ground(_, _) -> Plan = Last ; Plan = lazy(Lazy) )
    ).

% Only a grounding finds the instances that do not hold.
needs_instances(question(_, Options, Queries, Evidence)) :-
    (   memberchk(names(true), Options)
    ;   member(Some, [Queries, Evidence]), member(Part, Some),
        ( Part == declared ; \+ ground(Part) )
    ),
    !.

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
    catch(trial(Question, Count, Rules), error(hybrid(open_evidence(_)), _),
          most_rules(Question, Rules)).

trial(Question, Count, Rules) :-
    worth(Least, Most),
    trial_work(Budget),
    batch(Question, 0, order(free, 32, Budget), compiled, Way, batch(_, Results), Work),
    findall(x, member([_|_], Results), Agreeing),
    length(Agreeing, Accepted),
    (   Accepted > 0
    ->  rules_for(Way, Work, All),
        small_grounding(Small),
        work_per_rule(Price),
        Highest is max(Small, Most*All//Accepted),
        ( Count =:= 0 -> Share = Highest ; Share is min(Highest, Count*Work//(Price*Accepted)) ),
        Rules is max(Least*All//Accepted, Share)
    ;   Question = question(Module, Options, Queries, Evidence),
        Thorough = question(Module, [thorough(true)|Options], Queries, Evidence),
        batch(Thorough, 0, order(free, 1, 1), interpreted, _, _, Whole),
        rules_for(interpreted, Whole, Size),
        rare_grounding(Rare),
        Rules is max(Rare, Least*Size)
    ).

%!  lazy_samples(+Question, +Seed, +Count, -Samples) is det.
%   Count samples that agree with the evidence. It is an error if the first takes very long.
%   A sample has Term-Value for each answer that holds, and Value is `none` unless it drew one.
lazy_samples(Question, Seed, Count, Samples) :-
    First is abs(Seed)<<40,
    lazy_samples(Question, First, Count, [compiled, 0, 0], Samples).

lazy_samples(_, _, 0, _, []) :-
    !.
lazy_samples(Question, Seed, Count, Progress0, Samples) :-
    batch_work(Budget),
    patient_batch(Question, Seed, order(free, Count, Budget), Progress0, Progress,
                  batch(Atoms, Results), _),
    Table =.. [atoms|Atoms],
    samples(Results, Table, Count, Left, Samples, More),
    Next is Seed+1,
    lazy_samples(Question, Next, Left, Progress, More).

samples([], _, Left, Left, More, More).
samples([Result|Results], Table, Count, Left, Samples, More) :-
    (   Result = [Codes, Values, _]
    ->  holding(Codes, Values, Table, Sample),
        Samples = [Sample|Rest],
        succ(Missing, Count)
    ;   Samples = Rest,
        Missing = Count
    ),
    samples(Results, Table, Missing, Left, Rest, More).

holding([], _, _, []).
holding([Code|Codes], Values, Table, Sample) :-
    (   Code > 0
    ->  arg(Code, Table, query(Term)),
        ( memberchk([Code, Value], Values) -> true ; Value = none ),
        Sample = [Term-Value|Rest]
    ;   Sample = Rest
    ),
    holding(Codes, Values, Table, Rest).

% Progress is [Way, Tries, Work], for what has gone by without any sample, or [Way] after one.
patient_batch(Question, Seed, Order, [Way0|InVain0], [Way|InVain], Batch, Work) :-
    batch(Question, Seed, Order, Way0, Way, Batch, Work),
    Batch = batch(_, Results),
    (   InVain0 = [Tries0, Work0],
        ( arg(1, Order, free) -> Agreeing = [_|_] ; Agreeing = [[_|_]|_] ),
        \+ memberchk(Agreeing, Results)
    ->  length(Results, Count),
        Tries is Tries0+Count,
        Spent is Work0+Work,
        InVain = [Tries, Spent],
        most_rules(Question, Max),
        (   ( Tries > Max//20 ; Spent > 2*Max )
        ->  throw(error(hybrid(no_agreeing_sample(Tries)), _))
        ;   true
        )
    ;   InVain = []
    ).

hybrid_messages:fault(no_agreeing_sample(Tries), 'ImpossibleEvidenceError',
    "the evidence held in none of ~w samples"-[Tries],
    "it is impossible, or too rare for a model that has distributions or an infinite grounding; \c
     observe a range of values, never a single one. A higher --max-rules allows more tries").

hybrid_bridge:request(sampling_plan(Model, Settings, Asked, Seen, Count), [Kind, Data]) :-
    value_term(Settings, Options),
    given_question(Model, Asked, Seen, Queries, Evidence),
    sampling_plan(question(Model, Options, Queries, Evidence), Count, Plan),
    functor(Plan, Kind, _),
    ( Plan = lazy(Question) -> term_value(Question, Data) ; Plan = ground(_, Data) ).
hybrid_bridge:request(lazy_batch(Value, Seed, Tries, Wanted, Budget, Progress0),
                      [Named, Results, Work, Progress]) :-
    value_term(Value, Question),
    patient_batch(Question, Seed, order(Tries, Wanted, Budget), Progress0, Progress,
                  batch(Atoms, Results), Work),
    findall([Kind, Text, Data],
            ( member(Atom, Atoms), Atom =.. [Kind, Term],
              term_text(Term, Text), term_value(Term, Data) ),
            Named).
