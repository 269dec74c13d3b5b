:- module(hybrid_allowed,
          [ allowed/4,                  % +Head, +Model, -Module, -Traits
            allowed_library/2,          % ?Name, ?Module
            library_exporting/2         % +Head, -Name
          ]).
:- use_module('../program/store').

/** <module> The part of SWI-Prolog that any model may use

None of it reaches the shell, the network, a file, Python or another module. Before adding to it,
make sure that the predicate calls no term but those that its meta_predicate declaration marks as
goals. put_attr/3, print_message/2, write_term/2 and format/2 all do.
*/

% clpfd and clpb add to this hook. If a load that is taken back were the first to ask for them,
% they would stay loaded without it.
:- initialization('$notransact'(user:exception/3)).

%!  allowed(+Head, +Model, -Module, -Traits) is semidet.
allowed(Head, Model, Module, Traits) :-
    functor(Head, Name, Arity),
    (   never_raises(Name, Arity)
    ->  Module = system,
        Traits = [safe]
    ;   system_predicates(Names),
        memberchk(Name, Names),
        current_predicate(system:Name/Arity)
    ->  Module = system,
        Traits = []
    ;   library(Library, Module, Loading),
        ( Loading == automatic -> true ; setting(Model, library(Library)) ),
        exports(Library, Module, Head)
    ->  Traits = []
    ).

never_raises(Name, 0) :- memberchk(Name, [fail, false]).
never_raises(Name, 1) :- memberchk(Name, [ var, nonvar, number, atomic, compound, callable,
                                           integer, float, rational, string, ground ]).
never_raises(Name, 2) :- memberchk(Name, [=, \=, ==, \==, @<, @>, @=<, @>=, =@=, \=@=]).

system_predicates([ =.., arg, functor, compound_name_arguments, compound_name_arity, copy_term,
                    copy_term_nat, duplicate_term, term_variables, term_hash, variant_sha1,
                    compare, unify_with_occurs_check, subsumes_term, unifiable, ?=, nonground,
                    acyclic_term, cyclic_term, numbervars ]).
system_predicates([ length, memberchk, msort, sort, keysort, findall, findnsols, bagof, setof ]).
system_predicates([ succ, plus, divmod, rational, nth_integer_root_and_remainder, float_class ]).
system_predicates([ atom_chars, atom_codes, atom_length, atom_number, atom_string, atom_concat,
                    atomic_concat, atomic_list_concat, char_code, char_type, code_type, sub_atom,
                    sub_atom_icasechk, upcase_atom, downcase_atom, number_codes, number_chars,
                    number_string, name ]).
system_predicates([ string_chars, string_codes, string_code, string_concat, string_length,
                    string_lower, string_upper, sub_string, split_string, text_concat,
                    text_to_string, atomics_to_string ]).
system_predicates([ freeze, frozen, attvar ]).

%!  allowed_library(?Name, ?Module) is nondet.
allowed_library(Name, Module) :-
    library(Name, Module, _).

% As in SWI-Prolog, most need no use_module/1. They are searched in this order.
library(lists, lists, automatic).
library(apply, apply, automatic).
library(clpfd, clpfd, on_request).
library(clpb, clpb, on_request).
library(dcg/basics, dcg_basics, on_request).
library(dcg/high_order, dcg_high_order, on_request).
library(pairs, pairs, automatic).
library(aggregate, aggregate, automatic).
library(solution_sequences, solution_sequences, automatic).
library(ordsets, ordsets, automatic).
library(assoc, assoc, automatic).
library(dif, dif, automatic).
library(error, error, automatic).
library(sort, sort, automatic).
library(occurs, occurs, automatic).
library(terms, terms, automatic).
library(when, when, automatic).
library(ugraphs, ugraphs, automatic).
library(heaps, heaps, automatic).
library(rbtrees, rbtrees, automatic).
library(option, swi_option, automatic).
library(strings, strings, automatic).
library(ctypes, ctypes, automatic).
library(varnumbers, varnumbers, automatic).

% A `:` argument names a module, in which the predicate may then call anything.
exports(Library, Module, Head) :-
    use_module(library(Library), []),
    functor(Head, Name, Arity),
    module_property(Module, exports(Exports)),
    memberchk(Name/Arity, Exports),
    \+ ( predicate_property(Module:Head, meta_predicate(Spec)), arg(_, Spec, :) ).

%!  library_exporting(+Head, -Name) is semidet.
%   A model could call Head if it loaded library(Name).
library_exporting(Head, Name) :-
    library(Name, Module, on_request),
    exports(Name, Module, Head),
    !.
