:- module(hybrid_optimisation, []).
