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
small_world(300).
lazy_gain(40).                          % so a grounding in vain adds about a quarter to the time
trial_work(30_000).
batch_work(200_000).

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
        Tried = rules(Tiny),
        (   First == too_large,
            allowance(Lazy, Count, Rules),
            arg(1, Tried, Before), Rules > Before,
            nb_setarg(1, Tried, Rules),
            grounded(Question, Rules, Result),
            Result \== too_large
        ->  true
        ;   Result = too_large
        ),
        ( Result = ground(_, _) -> Plan = Result ; Plan = lazy(Lazy) )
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

% The sizes to try, each worked out only if the one before was too small. The interpreter makes the
% first trial, as there may be much to compile. It goes past evidence that fails, to see all of
% a world.
allowance(Question, _, Rules) :-
    needs_instances(Question),
    small_grounding(Rules).
allowance(Question, Count, Rules) :-
    Question = question(Module, Options, Queries, Evidence),
    Thorough = question(Module, [thorough(true)|Options], Queries, Evidence),
    trial_work(Short),
    catch(trial(Thorough, interpreted, Short, First), error(hybrid(open_evidence(_)), _),
          First = unknown),
    (   First == unknown
    ->  most_rules(Question, Rules)
    ;   First = rejected(Size), small_world(Small), Size =< Small
    ->  (   small_grounding(Rules)
        ;   batch_work(Long),
            trial(Question, compiled, Long, Second),
            worthwhile(Second, Count, Rules)
        )
    ;   worthwhile(First, Count, Rules)
    ).

% Only a grounding finds the instances that do not hold.
needs_instances(question(_, Options, Queries, Evidence)) :-
    (   memberchk(names(true), Options)
    ;   member(Some, [Queries, Evidence]), member(Part, Some),
        ( Part == declared ; \+ ground(Part) )
    ),
    !.

worthwhile(sample(Size), Count, Rules) :-
    worth(Least, Most),
    small_grounding(Small),
    lazy_gain(Gain),
    Highest is max(Small, Most*Size),
    ( Count =:= 0 -> Share = Highest ; Share is min(Highest, Count*Size//Gain) ),
    Rules is max(Least*Size, Share).
worthwhile(rejected(Size), _, Rules) :-
    worth(Least, _),
    rare_grounding(Rare),
    Rules is max(Rare, Least*Size).

% The rules that a sample takes, or one try if none agrees with the evidence.
trial(Question, Way0, Budget, Effort) :-
    batch(Question, 0, order(free, 16, Budget), Way0, Way, batch(_, Results), Work),
    rules_for(Way, Work, Rules),
    findall(x, member([_|_], Results), Agreeing),
    (   Agreeing == []
    ->  length(Results, Count), Effort = rejected(Size)
    ;   length(Agreeing, Count), Effort = sample(Size)
    ),
    Size is Rules//Count.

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
