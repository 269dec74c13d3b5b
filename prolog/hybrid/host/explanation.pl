:- module(hybrid_explanation, []).
