:- module(hybrid_results,
          [ result/5                    % +Truths, +Places, +World, :Truth, -Result
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(lists), [append/3]).
:- use_module('../engine/run').
:- use_module(worlds).

/** <module> What a world shows, as numbers

An atom is query(Term) or fact(Term). Places is a trie that numbers the atoms of a batch from 1.
*/

:- set_prolog_flag(optimise, true).
:- meta_predicate result(+, +, +, 2, -).

%!  result(+Truths, +Places, +World, :Truth, -Result) is det.
%   Truths has Atom-Holds pairs, and call(Truth, Head, Holds) tells of the heads that World has
%   reached. Result is [Codes, Values, LogProbability]. A code is the place of an atom that holds,
%   or minus that of one that does not. Values has [Place, Value] for those that drew a value.
result(Truths, Places, World, Truth, [Codes, Values, Log]) :-
    (   World = world(_, none, _)
    ->  Log = 0,
        All = Truths
    ;   log_probability(World, Log),
        findall(Head, ( run_option(names(true)), reached_head(World, Head) ), Reached),
        sort(Reached, Heads),
        findall(fact(Head)-Holds, ( member(Head, Heads), call(Truth, Head, Holds) ), Facts),
        append(Truths, Facts, All)
    ),
    codes(All, Places, World, Found, Values),
    sort(Found, Codes).

codes([], _, _, [], []).
codes([Atom-Holds|Truths], Places, World, [Code|Codes], Values) :-
    (   trie_lookup(Places, Atom, Place)
    ->  true
    ;   trie_property(Places, value_count(Count)),
        Place is Count+1,
        trie_insert(Places, Atom, Place)
    ),
    (   Holds == true
    ->  Code = Place,
        arg(1, Atom, Term),
        ( drawn_value(World, Term, Value) -> Values = [[Place, Value]|More] ; Values = More )
    ;   Code is -Place,
        Values = More
    ),
    codes(Truths, Places, World, Codes, More).
