:- module(hybrid_optimisation,
          [ mpe/3,                      % :Evidence, -World, -Probability
            mpe/4,                      % :Evidence, -World, -Probability, +Options
            map/4,                      % :Goals, :Evidence, -Literals, -Probability
            map/5,                      % :Goals, :Evidence, -Literals, -Probability, +Options
            dt/3,                       % :Evidence, -Decisions, -Utility
            dt/4                        % :Evidence, -Decisions, -Utility, +Options
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(option), [option/3]).
:- autoload(library(pairs), [pairs_keys_values/3]).
:- use_module('../program/store', [is_model/1]).
:- use_module(arguments).
:- use_module(ask).

/** <module> The best world, the best values and the best decisions

Each result is a list of literals, `Atom` or `\+ Atom`, in the standard order of the atoms.
Evidence is a conjunction, as in prob/3. To ask a loaded model, qualify the first argument, as in
`dt(Model:true, Decisions, Utility)`.
*/

:- meta_predicate
    mpe(:, -, -),
    mpe(:, -, -, +),
    map(:, :, -, -),
    map(:, :, -, -, +),
    dt(:, -, -),
    dt(:, -, -, +).

%!  mpe(:Evidence, -World, -Probability) is det.
%!  mpe(:Evidence, -World, -Probability, +Options) is multi.
%   World is the most probable one in which Evidence holds. It lists the heads of the
%   probabilistic clauses, and its Probability is not divided by that of Evidence. Options:
%
%     - top(Count): give so many worlds on backtracking, the best first;
%     - full(Bool): list the atoms that ordinary rules derive too;
%     - queries(Goals): a goal or a list of them, whose answers must all hold. The default is
%       what a loaded model declares;
%     - free_queries(Bool): only report the queries;
%     - log(Bool): give the natural logarithm, for a probability that may be below 1.0e-308.
mpe(Evidence, World, Probability) :-
    mpe(Evidence, World, Probability, []).

mpe(Module:Evidence, World, Probability, Options) :-
    check_options(Options, [ top(positive_integer), full(boolean), queries(nonvar),
                             free_queries(boolean), log(boolean) ]),
    check_module(Module),
    option(top(Count), Options, 1),
    (   memberchk(queries(Given), Options)
    ->  as_list(Given, Goals)
    ;   is_model(Module)
    ->  Goals = declared
    ;   Goals = []
    ),
    findall(Flag, ( member(Option, Options), Option =.. [Flag, Value], Value == true ), Flags),
    ask('hybrid.host.optimisation:worlds', question(Module:Goals, Module:Evidence, [names(true)]),
        [Count, Flags], _, Worlds),
    member(-(Values, Plain, Log), Worlds),
    text_literals(Values, World),
    score(Options, Plain, Log, Probability).

%!  map(:Goals, :Evidence, -Literals, -Probability) is det.
%!  map(:Goals, :Evidence, -Literals, -Probability, +Options) is det.
%   Literals gives the answers to Goals, a goal or a list of them, the truth values that together
%   have the highest Probability given Evidence. Options are log(Bool), as in mpe/4, and
%   search(exhaustive|local). A local search is for large models, and may miss the best.
map(Goals, Evidence, Literals, Probability) :-
    map(Goals, Evidence, Literals, Probability, []).

map(Module:Given, Evidence, Literals, Probability, Options) :-
    check_options(Options, [search(oneof([exhaustive, local])), log(boolean)]),
    option(search(Search), Options, exhaustive),
    as_list(Given, Goals),
    ask('hybrid.host.optimisation:assignment', question(Module:Goals, Evidence, []), [Search],
        Atoms, -(Values, Plain, Log)),
    pairs_keys_values(Pairs, Atoms, Values),
    literals(Pairs, Literals),
    score(Options, Plain, Log, Probability).

%!  dt(:Evidence, -Decisions, -Utility) is det.
%!  dt(:Evidence, -Decisions, -Utility, +Options) is det.
%   Decisions have the highest expected Utility given Evidence, by the utility/2 clauses of the
%   module. The one option is search(exhaustive|local).
dt(Evidence, Decisions, Utility) :-
    dt(Evidence, Decisions, Utility, []).

dt(Module:Evidence, Decisions, Utility, Options) :-
    check_options(Options, [search(oneof([exhaustive, local]))]),
    option(search(Search), Options, exhaustive),
    Question = question(Module:[], Module:Evidence,
                        [utilities(true), names(true), open([decision])]),
    % The snapshot takes back the clauses that decision/1 stands for.
    snapshot(ask('hybrid.host.optimisation:strategy', Question, [Search], _, Values-Score)),
    text_literals(Values, Decisions),
    Utility = Score.

score(Options, Plain, Log, Score) :-
    ( option(log(true), Options, false) -> Score = Log ; Score = Plain ).

text_literals(Values, Literals) :-
    findall(Atom-Value, ( member(Text-Value, Values), text_term(Text, Atom) ), Pairs),
    literals(Pairs, Literals).

literals(Pairs, Literals) :-
    sort(Pairs, Sorted),
    maplist(literal, Sorted, Literals).

literal(Atom-Value, Literal) :-
    ( Value =:= 1 -> Literal = Atom ; Literal = (\+ Atom) ).
