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
    known_options(Options, [format(_), break_cycles(_), evidence(_)]),
    option(format(Format), Options, pl),
    must_be(oneof([pl, dot, svg, cnf, internal]), Format),
    option(break_cycles(Break), Options, false),
    must_be(boolean, Break),
    exported('hybrid.host.export:ground_text', Goals, Module:Options, [Format, Break], Text).

%!  network_text(:Goals, -Text:string) is det.
%!  network_text(:Goals, -Text:string, :Options) is det.
%   Text is what `hybrid bn` prints. Options are format(internal|hugin|xdsl|uai08|dot) and
%   evidence(Conjunction).
network_text(Goals, Text) :-
    network_text(Goals, Text, []).

network_text(Goals, Text, Module:Options) :-
    known_options(Options, [format(_), evidence(_)]),
    option(format(Format), Options, internal),
    must_be(oneof([internal, hugin, xdsl, uai08, dot]), Format),
    exported('hybrid.host.export:network_text', Goals, Module:Options, [Format], Text).

known_options(Options, Known) :-
    must_be(list, Options),
    forall(member(Option, Options),
           ( nonvar(Option), memberchk(Option, Known) -> true ; domain_error(option, Option) )).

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
    ( ( is_list(Given) ; Given == declared ) -> Goals = Given ; Goals = [Given] ),
    ask(Function, question(Module:Goals, Evidence, [names(true)]), Arguments, _, Reply).
