:- module(hybrid_export,
          [ ground_text/2,              % :Goals, -Text
            ground_text/3,              % :Goals, -Text, :Options
            network_text/2,             % :Goals, -Text
            network_text/3,             % :Goals, -Text, :Options
            worlds/2,                   % :Goals, -Worlds
            worlds/3                    % :Goals, :Evidence, -Worlds
          ]).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(lists), [member/2]).
:- autoload(library(option), [option/3]).
:- use_module(arguments).
:- use_module(ask).

/** <module> The ground program, its Bayesian network and its worlds

Goals is a goal, a list of goals, or `declared` for the query/1 clauses of the module or model.
*/

:- meta_predicate
    ground_text(:, -),
    ground_text(:, -, :),
    network_text(:, -),
    network_text(:, -, :),
    worlds(:, -),
    worlds(:, :, -).

%!  ground_text(:Goals, -Text:string) is det.
%!  ground_text(:Goals, -Text:string, :Options) is det.
%   Text is what `hybrid ground` prints. Options are format(pl|dot|svg|cnf), break_cycles(Bool)
%   and evidence(Conjunction).
ground_text(Goals, Text) :-
    ground_text(Goals, Text, []).

ground_text(Goals, Text, Module:Options) :-
    check_options(Options, [ format(oneof([pl, dot, svg, cnf, internal])), break_cycles(boolean),
                             evidence(any) ]),
    option(format(Format), Options, pl),
    option(break_cycles(Break), Options, false),
    exported('hybrid.host.export:ground_text', Goals, Module:Options, [Format, Break], Text).

%!  network_text(:Goals, -Text:string) is det.
%!  network_text(:Goals, -Text:string, :Options) is det.
%   Text is what `hybrid bn` prints. Options are format(internal|hugin|xdsl|uai08|dot) and
%   evidence(Conjunction).
network_text(Goals, Text) :-
    network_text(Goals, Text, []).

network_text(Goals, Text, Module:Options) :-
    check_options(Options, [format(oneof([internal, hugin, xdsl, uai08, dot])), evidence(any)]),
    option(format(Format), Options, internal),
    exported('hybrid.host.export:network_text', Goals, Module:Options, [Format], Text).

exported(Function, Goals, Module:Options, Arguments, Text) :-
    option(evidence(Evidence), Options, true),
    ask_named(Function, Goals, Module:Evidence, Arguments, Atom),
    atom_string(Atom, Text).

%!  worlds(:Goals, -Worlds) is det.
%!  worlds(:Goals, :Evidence, -Worlds) is det.
%   Worlds has Probability-TrueAtoms for each possible world over the atoms that Goals need, given
%   Evidence. The likeliest comes first.
%
%   @error resource_error(inference) past 65,536 worlds or 500 atoms.
worlds(Goals, Worlds) :-
    worlds(Goals, true, Worlds).

worlds(Goals, Evidence, Worlds) :-
    ask_named('hybrid.host.export:worlds', Goals, Evidence, [], Texts-Numbered),
    maplist(text_term, Texts, Terms),
    compound_name_arguments(Atoms, atoms, Terms),
    findall(Probability-True,
            ( member(Probability-Numbers, Numbered),
              findall(Atom, ( member(Number, Numbers), arg(Number, Atoms, Atom) ), True) ),
            Worlds).

ask_named(Function, Module:Given, Evidence, Arguments, Reply) :-
    ( Given == declared -> Goals = Given ; as_list(Given, Goals) ),
    ask(Function, question(Module:Goals, Evidence, [names(true)]), Arguments, _, Reply).
