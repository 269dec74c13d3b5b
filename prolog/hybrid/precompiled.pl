:- module(hybrid_precompiled,
          [ load_compiled/1,            % +Name
            load_if_compiled/1          % +Name
          ]).

/** <module> Loading our code from compiled files, which are kept as Python keeps its own

Name is that of a module's file, from this directory. A compiled file holds the module and those
that it uses, except for what was loaded before it. So it serves only after the same modules.
*/

%!  load_compiled(+Name) is det.
%   Where swipl is the host, nothing is compiled: its user's expansions would get into the file.
load_compiled(Name) :-
    with_mutex(hybrid_precompiled, sig_atomic(load(Name))).    % a timeout would leave stray files

load(Name) :-
    source(Name, Source),
    (   source_file(Source)
    ->  true
    ;   \+ current_module(hybrid),
        compiled_file(Name, Stem, Compiled),
        (   is_usable(Compiled)
        ->  load_files(Compiled, [])
        ;   catch(compile(Source, Stem, Compiled), error(_, _), fail)  % it may be read-only
        )
    ->  true
    ;   use_module(Source, [])
    ).

%!  load_if_compiled(+Name) is det.
load_if_compiled(Name) :-
    compiled_file(Name, _, Compiled),
    ( is_usable(Compiled) -> load_files(Compiled, []) ; true ).

% It may be another user's, or have lost its contents in a power cut.
is_usable(Compiled) :-
    access_file(Compiled, read),
    size_file(Compiled, Size),
    Size > 0.

source(Name, Source) :-
    home(Home),
    atomic_list_concat([Home, /, Name, '.pl'], Source).

home(Home) :-
    module_property(hybrid_precompiled, file(Here)),
    file_directory_name(Here, Home).

% Stem is common to the compiled files of the present sources.
compiled_file(Name, Stem, Compiled) :-
    home(Home),
    findall(File-Time, ( source_below(Home, File), time_file(File, Time) ), Found),
    sort(Found, Stamps),
    findall(File, ( '$member'(File-_, Stamps), source_file(File) ), Loaded),
    current_prolog_flag(version, Version),
    variant_sha1(Version-Stamps, Edition),
    variant_sha1(Name-Loaded, Part),
    atomic_list_concat([Home, '/__pycache__/', Edition], Stem),
    atomic_list_concat([Stem, -, Part, '.qlf'], Compiled).

source_below(Directory, File) :-
    directory_files(Directory, Names),
    '$member'(Name, Names),             % library(lists) takes longer to load than all this
    atomic_list_concat([Directory, /, Name], Path),
    (   file_name_extension(_, pl, Name)
    ->  File = Path
    ;   sub_atom(Name, 0, 1, _, First), char_type(First, lower), exists_directory(Path),
        source_below(Path, File)
    ).

% This loads the code too.
compile(Source, Stem, Compiled) :-
    file_directory_name(Stem, Cache),
    ( exists_directory(Cache) -> true ; make_directory(Cache) ),
    current_prolog_flag(pid, Process),
    atomic_list_concat([Stem, -, Process], Own),
    file_name_extension(Own, pl, Stub),
    file_name_extension(Own, qlf, Written),
    setup_call_cleanup(write_stub(Stub, Source), qcompile(Stub, [include(user)]), delete_file(Stub)),
    rename_file(Written, Compiled),
    delete_other_editions(Stem).

% Another process may be writing a file of this edition, under a name that starts with a dot.
delete_other_editions(Stem) :-
    file_directory_name(Stem, Cache),
    file_base_name(Stem, Edition),
    directory_files(Cache, Names),
    forall(( '$member'(Name, Names),
             \+ sub_atom(Name, _, _, _, Edition),
             atomic_list_concat([Cache, /, Name], Path),
             exists_file(Path) ),
           delete_file(Path)).

write_stub(Stub, Source) :-
    setup_call_cleanup(open(Stub, write, Stream, [encoding(utf8)]),
                       format(Stream, ':- encoding(utf8).~n:- use_module(~q, []).~n', [Source]),
                       close(Stream)).
