:- module(test_export, []).
:- use_module(library(plunit)).
:- use_module(library(hybrid)).

0.5::cloudy('New York').
0.25::rain :- cloudy(_).

:- begin_tests(export).

test(ground, Text == "0.5::cloudy('New York').\n0.25::rain :- cloudy('New York').\nquery(rain).\n") :-
    ground_text(rain, Text).

test(cnf) :-
    ground_text([cloudy(_)], Text, [format(cnf), break_cycles(true), evidence(\+ rain)]),
    once(sub_string(Text, _, _, _, "c evidence -2 \\+rain")).

test(network) :-
    network_text(rain, Text, [format(hugin)]),
    once(sub_string(Text, _, _, _, "potential (rain | cloudy")).

test(worlds, Atoms == [[], [cloudy('New York')], [cloudy('New York'), rain]]) :-
    worlds(rain, Worlds),
    pairs_values(Worlds, Atoms).

test(worlds_given, Worlds == [1.0-[cloudy('New York'), rain]]) :-
    worlds(cloudy(_), rain, Worlds).

test(unknown_option, error(domain_error(option, fromat(pl)))) :-
    ground_text(rain, _, [fromat(pl)]).

:- end_tests(export).
