:- module(hybrid_allowed,
          [ allowed/3,                  % +Head, -Module, -Traits
            allowed_library/1           % ?Name
          ]).

/** <module> The part of SWI-Prolog that any model may use

None of it reaches the shell, the network, a file, Python or another module.
*/

:- multifile hybrid_loader:swi_library/1.

hybrid_loader:swi_library(Name) :-
    allowed_library(Name).

%!  allowed(+Head, -Module, -Traits) is semidet.
allowed(Head, Module, Traits) :-
    functor(Head, Name, Arity),
    (   never_raises(Name, Arity)
    ->  Module = system,
        Traits = [safe]
    ;   system_predicate(Name),
        current_predicate(system:Name/Arity)
    ->  Module = system,
        Traits = []
    ;   library_predicate(Name, Arity, Module),
        Traits = []
    ).

never_raises(Name, 0) :- memberchk(Name, [fail, false]).
never_raises(Name, 1) :- memberchk(Name, [ var, nonvar, atom, number, atomic, compound, callable,
                                           integer, float, rational, string, ground ]).
never_raises(Name, 2) :- memberchk(Name, [=, \=, ==, \==, @<, @>, @=<, @>=, =@=, \=@=]).

system_predicate(Name) :-
    memberchk(Name,
              [ =.., arg, functor, compound_name_arguments, compound_name_arity, copy_term,
                term_variables, compare, unify_with_occurs_check, subsumes_term, ?=,
                length, memberchk, msort, sort, keysort, succ, plus, findall, bagof, setof,
                atom_chars, atom_codes, atom_length, atom_number, atom_string, atom_concat,
                atomic_list_concat, char_code, char_type, code_type, sub_atom, upcase_atom,
                downcase_atom, number_codes, number_chars, number_string, name, term_to_atom,
                string_chars, string_codes, string_code, string_concat, string_length,
                string_lower, string_upper, sub_string, split_string, text_concat, throw,
                freeze ]).

%!  allowed_library(?Name) is nondet.
allowed_library(lists).
allowed_library(apply).
allowed_library(aggregate).
allowed_library(pairs).
allowed_library(solution_sequences).
allowed_library(clpfd).

library_predicate(Name, Arity, Module) :-
    allowed_library(Library),
    Library \== clpfd,
    use_module(library(Library), []),
    module_property(Library, exports(Exports)),
    memberchk(Name/Arity, Exports),
    !,
    Module = Library.
