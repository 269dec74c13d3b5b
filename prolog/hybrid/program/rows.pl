:- module(hybrid_rows, [add_table/3]).
:- autoload(library(lists), [append/3, member/2]).
:- use_module('../engine/run', [in_run/0]).
:- use_module('../python').
:- use_module('../syntax/sources').
:- use_module(store).

/** <module> The rows of a table as a model's facts

A question often needs few rows of a large table. So those stay in Python, where they are looked
up, until that has cost as much as loading them would. hybrid/formats/rows.py is the other end.
*/

:- set_prolog_flag(optimise, true).

%!  add_table(+Model, +At, +Table) is det.
%   Table is -(Name, Arity, Kind, Count, Rows). Kind is `certain`, or `uncertain` if each of the
%   Count rows ends in its probability.
add_table(Model, At, -(Name, Arity, Kind, Count, Rows)) :-
    functor(Head, Name, Arity),
    Head =.. [_|Arguments],
    unwritten_places(Count, First),
    (   Kind == certain
    ->  Cells = Arguments,
        Body = true,
        Numbering = true
    ;   append(Arguments, [Probability], Cells),
        Body = '$chance'(Id, Probability),
        Numbering = (Id is First+Number)
    ),
    Row =.. [-, Number|Cells],
    (   (   Count < 40_000              % loading these takes less time than importing numpy
        ;   in_run                      % these must go when the grounding is taken back
        )
    ->  call_cleanup(add_similar(Model, At, Head, Body, ( each_row(Rows, Row), Numbering )),
                     release_python(Rows))
    ;   atom_concat('rows ', First, Key),
        Loaded =.. [Key, Number|Cells],
        functor(Loaded, _, Width),
        dynamic(Model:[Key/0, Key/Width]),
        '$notransact'(Model:[Key/0, Key/Width]),    % loaded rows outlast the grounding's snapshot
        add_setting(Model, python_object(Rows)),
        Fetch = hybrid_rows:fetch(Model, Rows, Row, Loaded),
        add_generator(Model, At, Head, Body, ( ( Key -> Loaded ; Fetch ), Numbering ))
    ).

each_row(Rows, Row) :-
    between(0, inf, Batch),
    python('hybrid.formats.rows:batch'(Rows, Batch), Found),
    (   Found == []
    ->  !,
        fail
    ;   member(Row, Found)
    ).

:- public fetch/4.
fetch(Model, Rows, Row, Loaded) :-
    Row =.. [_, _|Cells],
    known_cells(Cells, 0, Known),
    (   Known \== [],
        python('hybrid.formats.rows:lookup'(Rows, Known), Found),
        is_list(Found)
    ->  member(Row, Found)
    ;   functor(Loaded, Key, Width),
        with_mutex(hybrid_rows, load_rows(Model, Rows, Key, Width)),
        Model:Loaded
    ).

% Fails on a value that no cell can be.
known_cells([], _, []).
known_cells([Cell|Cells], Place, Known) :-
    (   var(Cell)
    ->  Known = More
    ;   ( atom(Cell) -> true ; integer(Cell) -> true ; float(Cell) ),
        Known = [Place-Cell|More]
    ),
    Next is Place+1,
    known_cells(Cells, Next, More).

load_rows(Model, _, Key, _) :-
    Model:Key,
    !.
load_rows(Model, Rows, Key, Width) :-
    length(Cells, Width),
    Row =.. [-|Cells],
    Loaded =.. [Key|Cells],
    retractall(Model:Loaded),           % an earlier load may have been cancelled
    forall(each_row(Rows, Row), assertz(Model:Loaded)),
    assertz(Model:Key).
