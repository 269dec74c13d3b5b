:- module(hybrid_learning, []).
