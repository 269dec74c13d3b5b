:- module(hybrid_export, []).
