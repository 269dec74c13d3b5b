:- module(hybrid,
          [ prob/2,                     % :Goal, -Probability
            prob/3,                     % :Goal, :Evidence, -Probability
            load_model/2,               % +Files, -Model
            load_model/3,               % +Files, -Model, +Options
            unload_model/1,             % +Model
            op(950, xfx, ::),
            op(950, xfx, ~),
            op(950, fx, ?::)
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(hybrid/host/arguments).
:- use_module(hybrid/precompiled).
:- load_if_compiled(bridge).
:- use_module(hybrid/host/ask).
:- use_module(hybrid/host/expansion, []).
:- use_module(hybrid/program/loader).
:- use_module(hybrid/program/store).
:- reexport(hybrid/host/approximation).
:- reexport(hybrid/host/explanation).
:- reexport(hybrid/host/export).
:- reexport(hybrid/host/learning).
:- reexport(hybrid/host/optimisation).

/** <module> Probabilities in your own Prolog code

A module that loads this library can mix probabilistic clauses with its ordinary ones:

    :- use_module(library(hybrid)).

    part(pump).
    part(valve).
    0.3::fault(X) :- part(X).
    alarm :- fault(_).

    ?- prob(fault(X), alarm, P).
    X = pump, P = 0.588... ;
    X = valve, P = 0.588...

Predicates that involve no choice are called as they are. Those that depend on one need no
declaration. Nothing is kept between queries, so each sees the program as it then is.
*/

:- meta_predicate
    prob(:, -),
    prob(:, :, -).

%!  prob(:Goal, -Probability) is multi.
%!  prob(:Goal, :Evidence, -Probability) is multi.
%   Probability is that of Goal given Evidence, a conjunction or a list of goals and negated
%   goals. On backtracking, Goal is bound to each of its answers in the standard order of terms.
%   A Goal that has no answer is left as it is, with probability 0.0.
%
%   @error evaluation_error(undefined) if Evidence is impossible.
prob(Goal, Probability) :-
    prob(Goal, true, Probability).

prob(Module:Goal, Evidence, Probability) :-
    ask('hybrid.host.marginals:probabilities', question(Module:[Goal], Evidence, []), [],
        Terms, Probabilities),
    each_answer(Terms, Probabilities, Goal, Probability).

%!  load_model(+Files, -Model) is det.
%!  load_model(+Files, -Model, +Options) is det.
%   Read a ProbLog file, or a list of them, as the command line does. Ask it with
%   `prob(Model:Goal, P)`, which takes the file's evidence into account. Options are
%   trusted(Bool), arguments(Atoms), semantics(instance|clause) and max_rules(Count).
load_model(Files, Model) :-
    load_model(Files, Model, []).

load_model(Files, Model, Options) :-
    must_be(var, Model),
    check_options(Options, [ trusted(boolean), arguments(list(atomic)), max_rules(positive_integer),
                             semantics(oneof([instance, clause])) ]),
    findall(Setting, ( member(Option, Options), model_setting(Option, Setting) ), Settings),
    create_model(Settings, Model),
    catch(with_iso_errors(( load_spec(Model, 0, Files), finish_loading(Model) )),
          Error,
          ( drop_model(Model), throw(Error) )).

model_setting(trusted(true), trusted).
model_setting(arguments(Atoms), arguments(Atoms)).
model_setting(semantics(Semantics), option(semantics(Semantics))).
model_setting(max_rules(Max), option(max_rules(Max))).

%!  unload_model(+Model) is det.
%   Free a model's clauses.
unload_model(Model) :-
    must_be(atom, Model),
    (   is_model(Model)
    ->  drop_model(Model)
    ;   existence_error(model, Model)
    ).
