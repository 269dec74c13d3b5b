:- module(hybrid_loader,
          [ load_text/4,                % +Model, +Name, +Directory, +Text
            load_file/2,                % +Model, +Path
            add_clause/3,               % +Model, +Clause, +At
            load_spec/3,                % +Model, +At, +Spec
            add_library/2,              % +Model, +Name
            first_load/2,               % +Model, +Path
            add_default_queries/2       % +Model, +Paths
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../builtins/allowed').
:- use_module('../python').
:- use_module('../syntax/reader').
:- use_module('../syntax/sources').
:- reexport(modules, [finish_loading/1]).
:- use_module(modules).
:- use_module(paths).
:- use_module(rewrite).
:- use_module(store).

/** <module> Loading sources into a model

A model is read as data and never consulted. Directives that shape the program are obeyed at
once; any other is kept as a setting start(At, Goal), and runs at the start of each grounding.
*/

:- multifile directive/3.

%!  directive(+Directive, +Model, +At) is semidet.
%   Hook: obey Directive while loading, or fail if it is an ordinary goal.

%!  load_file(+Model, +Path) is det.
%   A file that is loaded already is skipped.
load_file(Model, Path) :-
    load_file(Model, Path, main).

load_file(Model, Path, Role) :-
    (   first_load(Model, Path)
    ->  python(read_model(Path), Text),
        file_directory_name(Path, Directory),
        load_text(Model, Path, Directory, Text, Role)
    ;   true
    ).

%!  first_load(+Model, +Path) is semidet.
%   True only the first time that it is asked of a file.
first_load(Model, Path) :-
    absolute_file_name(Path, Absolute),
    \+ setting(Model, loaded(Absolute)),
    add_setting(Model, loaded(Absolute)).

%!  load_text(+Model, +Name, +Directory, +Text) is det.
%   Files that Text names are looked for from Directory.
load_text(Model, Name, Directory, Text) :-
    load_text(Model, Name, Directory, Text, main).

% Role is `main` or used(Source). Only a file that another one uses can be a module.
load_text(Model, Name, Directory, Text, Role) :-
    add_source(Model, Name, Text, Base),
    add_setting(Model, directory(Name, Directory)),
    (   Role = used(Source)
    ->  Add = add_used(Model, Source, reading(plain))
    ;   Add = add_clause(Model)
    ),
    read_clauses(Model, Text, Base, Add, Errors),
    (   Errors == []
    ->  true
    ;   throw(error(hybrid(syntax_errors(Errors)), _))
    ).

add_used(Model, Source, Reading, Clause, At) :-
    (   directive_of(Clause, Directive)
    ->  add_clause(Model, Clause, At),
        (   Directive = module(Name, Exports)
        ->  add_setting(Model, module(Source, Name, Exports)),
            nb_setarg(1, Reading, module)
        ;   true
        )
    ;   Reading = reading(module)
    ->  catch(defer_clause(Model, Source, Clause, At), error(Formal, Context),
              blame(Formal, Context, At))
    ;   add_clause(Model, Clause, At)
    ).

%!  add_clause(+Model, +Clause, +At) is det.
add_clause(Model, Clause, At) :-
    add_further_fact(Model, Clause, At),
    !.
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
    (   directive_of(Term, Directive)
    ->  obey(Directive, Model, At)
    ;   core_clauses(Term, At, Cores),
        add_cores(Cores, Model, At),
        expect_further_facts(Cores, Model)
    ).

directive_of(Term, Directive) :-
    nonvar(Term),
    ( Term = (:- Directive) -> true ; Term = (?- Directive) ).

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
directive(use_module(Spec, Imports), Model, At) :- load_spec(Model, At, Spec, Imports).
directive(module(Name, Exports), Model, At) :-
    must_be(atom, Name),
    must_be(list, Exports),
    must_be(ground, Exports),
    forall(member(op(Priority, Type, Names), Exports), obey(op(Priority, Type, Names), Model, At)).
directive(default_query(Goal), Model, At) :- add_setting(Model, default_query(Goal, At)).
directive(discontiguous(_), _, _).
directive(multifile(_), _, _).
directive(meta_predicate(_), _, _).
directive(style_check(_), _, _).
directive(encoding(_), _, _).
directive(initialization(Goal), Model, At) :-
    add_setting(Model, start(At, (Goal -> true))).
directive(dynamic(Indicators), Model, _) :-
    forall(indicated(Indicators, Head), ( declare(Model, Head), add_setting(Model, shared(Head)) )).
directive(table(Indicators), Model, _) :-
    catch(forall(indicated(Indicators, Head), add_setting(Model, tabled(Head))),
          error(type_error(predicate_indicator, Spec), Context),
          (   compound(Spec)
          ->  throw(error(hybrid(table_with_modes(Spec)), _))
          ;   throw(error(type_error(predicate_indicator, Spec), Context))
          )).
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

%!  load_spec(+Model, +At, +Spec) is det.
%   Load what the clause at At names: a file, a library, or a list of those.
load_spec(Model, At, Spec) :-
    load_spec(Model, At, Spec, all).

load_spec(Model, At, Spec, Imports) :-
    must_be(ground, Spec-Imports),
    (   is_list(Spec)
    ->  forall(member(One, Spec), load_spec(Model, At, One, Imports))
    ;   Spec = library(Name)
    ->  load_library(Model, At, Name, Imports)
    ;   model_path(Model, At, Spec, Path),
        (   completed_path(Path, Found)
        ->  true
        ;   ( library_file(Spec, _) ; allowed_library(Spec, _) )
        ->  throw(error(hybrid(bare_library(Spec)), _))
        ;   Found = Path
        ),
        use_file(Model, At, Found, Imports)
    ).

use_file(Model, At, Path, Imports) :-
    (   directive('$load'(Path), Model, At)
    ->  true
    ;   absolute_file_name(Path, Source),
        ( At == 0 -> Role = main ; Role = used(Source) ),
        load_file(Model, Path, Role),
        note_imports(Model, Source, Imports)
    ).

%!  add_library(+Model, +Name) is det.
%   Name is a directory in which to look for libraries, as in ProbLog's -L, or else one to load.
add_library(Model, Name) :-
    (   exists_directory(Name)
    ->  add_setting(Model, library_directory(Name))
    ;   load_library(Model, 0, Name, all)
    ).

load_library(Model, At, Spec, Imports) :-
    (   atom(Spec), file_name_extension(Name, Extension, Spec), memberchk(Extension, [pl, py])
    ->  true
    ;   Name = Spec
    ),
    (   \+ library_file(Name, _),
        setting(Model, library_directory(Directory)),
        format(atom(Path), '~w/~w', [Directory, Spec]),
        completed_path(Path, Found)
    ->  use_file(Model, At, Found, Imports)
    ;   (   setting(Model, library(Name))
        ->  true
        ;   open_library(Model, Name),
            add_setting(Model, library(Name))
        ),
        note_imports(Model, library(Name), Imports)
    ).

open_library(Model, Name) :-
    (   library_file(Name, Path)
    ->  python(read_model(Path), Text),
        format(atom(Title), 'library(~w)', [Name]),
        load_text(Model, Title, '.', Text, used(library(Name)))
    ;   memberchk(Name, [yall, tabling, apply_macros, builtin])     % part of the language
    ->  true
    ;   allowed_library(Name, _)
    ->  import_operators(Model, Name)
    ;   \+ exists_source(library(Name))
    ->  throw(error(hybrid(unknown_library(library(Name))), _))
    ;   setting(Model, trusted)
    ->  use_module(hybrid_trusted:library(Name)),
        import_operators(Model, Name)
    ;   throw(error(hybrid(untrusted(library(Name))), _))
    ).

import_operators(Model, Name) :-
    absolute_file_name(library(Name), File, [file_type(prolog), access(read)]),
    use_module(File, []),
    forall(( module_property(Module, file(File)),
             module_property(Module, exported_operators(Operators)),
             member(op(Priority, Type, Operator), Operators) ),
           op(Priority, Type, Model:Operator)).

%!  add_default_queries(+Model, +Paths) is det.
%   If Model has no queries, it gets those that the files at Paths propose. So a Bayesian network
%   that is the model is asked for all its variables, and one that is consulted for none.
add_default_queries(Model, Paths) :-
    forall(( \+ stored(Model, query(_), _, _, _),
             setting(Model, default_query(Goal, At)),
             source_at(At, _, Path, _, _),
             memberchk(Path, Paths) ),
           add_clause(Model, query(Goal), At)).
