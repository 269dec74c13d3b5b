:- module(hybrid_loader,
          [ load_text/4,                % +Model, +Name, +Directory, +Text
            load_file/2,                % +Model, +Path
            load_spec/3,                % +Model, +At, +Spec
            add_clause/3,               % +Model, +Clause, +At
            load_libraries/1,           % +Model
            model_path/4,               % +Model, +At, +Name, -Path
            library_file/2              % ?Name, -Path
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../python').
:- use_module('../syntax/reader').
:- use_module('../syntax/sources').
:- use_module(rewrite).
:- use_module(store).

/** <module> Loading sources into a model

A model is read as data and never consulted. Directives that shape the program are obeyed at
once; any other is kept as a setting start(At, Goal), and runs at the start of each grounding.
*/

:- multifile
    directive/3,                        % +Directive, +Model, +At
    swi_library/1.                      % ?Name

%!  directive(+Directive, +Model, +At) is semidet.
%   Hook: obey Directive while loading, or fail if it is an ordinary goal.

%!  swi_library(?Name) is nondet.
%   Hook: a model may load library(Name) of SWI-Prolog.

%!  load_file(+Model, +Path) is det.
%   A file that is loaded already is skipped.
load_file(Model, Path) :-
    absolute_file_name(Path, Absolute),
    (   setting(Model, loaded(Absolute))
    ->  true
    ;   add_setting(Model, loaded(Absolute)),
        python(read_model(Path), Text),
        file_directory_name(Path, Directory),
        load_text(Model, Path, Directory, Text)
    ).

%!  load_text(+Model, +Name, +Directory, +Text) is det.
%   Files that Text names are looked for from Directory.
load_text(Model, Name, Directory, Text) :-
    add_source(Model, Name, Text, Base),
    add_setting(Model, directory(Name, Directory)),
    read_clauses(Model, Text, Base, add_clause(Model), Errors),
    (   Errors == []
    ->  true
    ;   throw(error(hybrid(syntax_errors(Errors)), _))
    ).

%!  add_clause(+Model, +Clause, +At) is det.
add_clause(Model, Clause, At) :-
    catch(add_term(Clause, Model, At), error(Formal, Context), blame(Formal, Context, At)).

blame(Formal, Context, At) :-
    (   subsumes_term(hybrid_at(_, _), Context)
    ->  throw(error(Formal, Context))
    ;   Formal = hybrid(Fault),
        compound(Fault),
        arg(1, Fault, Culprit)
    ->  throw(error(Formal, hybrid_at(At, like(Culprit))))
    ;   throw(error(Formal, hybrid_at(At, clause)))
    ).

add_term(Term, Model, At) :-
    nonvar(Term),
    ( Term = (:- Directive) ; Term = (?- Directive) ),
    !,
    obey(Directive, Model, At).
add_term(Clause, Model, At) :-
    core_clauses(Clause, At, Cores),
    add_cores(Cores, Model, At).

obey(Directive, Model, At) :-
    must_be(callable, Directive),
    (   directive(Directive, Model, At)
    ->  true
    ;   add_setting(Model, start(At, Directive))
    ).

directive((First, Second), Model, At) :-
    ground(First),
    obey(First, Model, At),
    obey(Second, Model, At).
directive([Spec|Specs], Model, At) :- load_spec(Model, At, [Spec|Specs]).
directive(consult(Spec), Model, At) :- load_spec(Model, At, Spec).
directive(include(Spec), Model, At) :- load_spec(Model, At, Spec).
directive(ensure_loaded(Spec), Model, At) :- load_spec(Model, At, Spec).
directive(use_module(Spec), Model, At) :- load_spec(Model, At, Spec).
directive(use_module(Spec, _), Model, At) :- load_spec(Model, At, Spec).
directive(module(_, _), _, _).
directive(discontiguous(_), _, _).
directive(multifile(_), _, _).
directive(meta_predicate(_), _, _).
directive(style_check(_), _, _).
directive(encoding(_), _, _).
directive(initialization(Goal), Model, At) :-
    add_setting(Model, start(At, Goal)).
directive(dynamic(Indicators), Model, _) :-
    forall(indicated(Indicators, Head), declare(Model, Head)).
directive(table(Indicators), Model, _) :-
    forall(indicated(Indicators, Head), add_setting(Model, tabled(Head))).
directive(op(Priority, Type, Names), Model, _) :-
    forall(( is_list(Names) -> member(Name, Names) ; Name = Names ),
           ( must_be(atom, Name), op(Priority, Type, Model:Name) )).
directive(set_prolog_flag(Flag, Value), Model, At) :-
    (   Flag == double_quotes
    ->  set_prolog_flag(Model:double_quotes, Value)
    ;   Flag == unknown
    ->  directive(unknown(Value), Model, At)
    ).
directive(unknown(Action), Model, _) :-
    must_be(oneof([fail, error]), Action),
    retractall(Model:setting(unknown(_))),
    add_setting(Model, unknown(Action)).

indicated(Indicators, Head) :-
    must_be(nonvar, Indicators),
    (   ( Indicators = (First, Rest) ; Indicators = [First|Rest] )
    ->  ( indicated(First, Head) ; Rest \== [], indicated(Rest, Head) )
    ;   Indicators = Name/Arity
    ->  functor(Head, Name, Arity)
    ;   Indicators = Name//Arity
    ->  Full is Arity+2,
        functor(Head, Name, Full)
    ;   type_error(predicate_indicator, Indicators)
    ).

%!  load_spec(+Model, +At, +Spec) is det.
%   Load what the clause at At names: a file, a library, or a list of those.
load_spec(Model, At, Spec) :-
    must_be(ground, Spec),
    (   is_list(Spec)
    ->  forall(member(One, Spec), load_spec(Model, At, One))
    ;   Spec = library(Name)
    ->  load_library(Model, Name)
    ;   model_path(Model, At, Spec, Path),
        (   directive(load(Path), Model, At)
        ->  true
        ;   \+ exists_file(Path),
            atom_concat(Path, '.pl', Extended),
            exists_file(Extended)
        ->  load_file(Model, Extended)
        ;   load_file(Model, Path)
        )
    ).

%!  model_path(+Model, +At, +Name, -Path) is det.
%   Path is where the file is that the clause at At calls Name.
model_path(Model, At, Name, Path) :-
    format(atom(Relative), '~w', [Name]),
    (   \+ is_absolute_file_name(Relative),
        source_at(At, _, Source, _, _),
        setting(Model, directory(Source, Directory)),
        Directory \== '.'
    ->  atomic_list_concat([Directory, Relative], /, Path)
    ;   Path = Relative
    ).

load_library(Model, Spec) :-
    (   atom(Spec), file_name_extension(Name, Extension, Spec), memberchk(Extension, [pl, py])
    ->  true
    ;   Name = Spec
    ),
    (   setting(Model, library(Name))
    ->  true
    ;   ( library_file(Name, _) ; swi_library(Name) ; trusted_library(Model, Name) )
    ->  add_setting(Model, library(Name)),
        import_operators(Model, Name)
    ;   exists_source(library(Name))
    ->  throw(error(hybrid(untrusted(library(Name))), _))
    ;   throw(error(hybrid(unknown_library(library(Name))), _))
    ).

trusted_library(Model, Name) :-
    setting(Model, trusted),
    exists_source(library(Name)),
    use_module(hybrid_trusted:library(Name)).

import_operators(Model, Name) :-
    (   \+ library_file(Name, _),
        absolute_file_name(library(Name), File, [file_type(prolog), access(read)]),
        use_module(File, []),
        module_property(Module, file(File)),
        module_property(Module, exported_operators(Operators))
    ->  forall(member(op(Priority, Type, Operator), Operators),
               op(Priority, Type, Model:Operator))
    ;   true
    ).

%!  load_libraries(+Model) is det.
%   Load the libraries of ours that the model uses. This comes last, because a predicate that
%   the model defines replaces the library's.
load_libraries(Model) :-
    setting(Model, library(Name)),
    \+ setting(Model, loaded(library(Name))),
    library_file(Name, Path),
    !,
    add_setting(Model, loaded(library(Name))),
    python(read_model(Path), Text),
    format(atom(Source), 'library(~w)', [Name]),
    add_source(Model, Source, Text, Base),
    findall(Head, ( stored(Model, Head, _, _, _), Head \= _:_ ), Taken),
    read_clauses(Model, Text, Base, add_library_clause(Model, Taken), []),
    load_libraries(Model).
load_libraries(_).

add_library_clause(Model, Taken, Clause, At) :-
    (   Clause \= (:- _),
        core_clauses(Clause, At, Cores),
        memberchk(clause(Head, _), Cores),
        \+ \+ memberchk(Head, Taken)
    ->  true
    ;   add_clause(Model, Clause, At)
    ).

%!  library_file(?Name, -Path) is nondet.
%   Path is one of our own libraries, which are written as models.
library_file(Name, Path) :-
    module_property(hybrid_loader, file(Here)),
    file_directory_name(Here, Directory),
    atom_concat(Directory, '/../library', Libraries),
    directory_files(Libraries, Files),
    member(File, Files),
    file_name_extension(Name, pl, File),
    atomic_list_concat([Libraries, File], /, Path).
