:- module(hybrid_paths,
          [ model_path/4,               % +Model, +At, +Name, -Path
            completed_path/2,           % +Path, -Found
            library_file/2              % ?Name, -Path
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../syntax/sources').
:- use_module(store).

/** <module> Where the files are that a model names
*/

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

%!  completed_path(+Path, -Found) is semidet.
%   Found exists, and is Path with or without an extension.
completed_path(Path, Found) :-
    member(Extension, ['', '.pl', '.py']),
    atom_concat(Path, Extension, Found),
    exists_file(Found),
    !.

%!  library_file(?Name, -Path) is nondet.
%   Path is one of our own libraries, which are written as models.
library_file(Name, Path) :-
    module_property(hybrid_paths, file(Here)),
    file_directory_name(Here, Directory),
    atom_concat(Directory, '/../library', Libraries),
    directory_files(Libraries, Files),
    member(File, Files),
    file_name_extension(Name, pl, File),
    atomic_list_concat([Libraries, File], /, Path).
