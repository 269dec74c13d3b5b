:- module(hybrid_approximation, []).
