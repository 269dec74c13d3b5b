:- module(hybrid_written,
          [ written_clause/5,           % +At, -Term, -Bindings, -Layout, -Stretch
            span/2,                     % +Layout, -Span
            bare/2,                     % +Outer, -Layout
            child/5,                    % +Term, +Layout, ?Index, -Child, -ChildLayout
            subterm/4                   % +Term, +Layout, -Part, -PartLayout
          ]).
:- use_module(library(lists), [nth1/3]).
:- use_module('../python').
:- use_module('../syntax/reader').
:- use_module('../syntax/sources').

/** <module> A clause as it stands in its source, and where its parts stand

A layout is as from the option subterm_positions/1 of read_term/2. A span is From-To.
*/

%!  written_clause(+At, -Term, -Bindings, -Layout, -Stretch) is semidet.
%   Stretch is -(Source, From, To, Text): the clause, with the comments before it, takes up those
%   characters of the source. Layout counts in Text, which has more blanks than the source if
%   SWI-Prolog's reader needs them. Fails for a clause that comes from no text.
written_clause(At, Term, Bindings, Layout, -(Source, From, To, Text)) :-
    source_at(At, Model, Source, Whole, From),
    piece(Whole, From, 1024, Piece),
    string_length(Piece, Length),
    To is From+Length,
    ( Text = Piece ; python(respace(Piece), Text) ),
    reread_clause(Model, Text, 0, Term, Bindings, Layout),
    nonvar(Layout),
    !.

% To copy all the rest of the source for each clause would take quadratic time.
piece(Whole, From, Size, Piece) :-
    ( sub_string(Whole, From, Size, _, Window) -> true ; sub_string(Whole, From, _, 0, Window) ),
    setup_call_cleanup(open_string(Window, Stream),
                       ( catch(read_term(Stream, _, [quasi_quotations(_)]), error(_, _), true),
                         character_count(Stream, Length) ),
                       close(Stream)),
    (   Length < Size
    ->  sub_string(Window, 0, Length, _, Piece)
    ;   Larger is 4*Size,
        piece(Whole, From, Larger, Piece)
    ).

%!  span(+Layout, -Span) is det.
span(Layout, From-To) :-
    arg(1, Layout, From),
    arg(2, Layout, To).

%!  bare(+Outer, -Layout) is det.
%   Layout is Outer without its brackets.
bare(parentheses_term_position(_, _, Inner), Layout) :-
    !,
    bare(Inner, Layout).
bare(Layout, Layout).

%!  child(+Term, +Layout, ?Index, -Child, -ChildLayout) is nondet.
%   Child is the argument at Index. Layout is bare.
child(Term, term_position(_, _, _, _, Layouts), Index, Child, Layout) :-
    nth1(Index, Layouts, Layout),
    arg(Index, Term, Child).
child({Child}, brace_term_position(_, _, Layout), 1, Child, Layout).
child([Head|Tail], list_position(From, To, [First|Others], End), Index, Child, Layout) :-
    (   Index = 1, Child = Head, Layout = First
    ;   Index = 2, Child = Tail,
        ( Others == [] -> End \== none, Layout = End ; Layout = list_position(From, To, Others, End) )
    ).

%!  subterm(+Term, +Layout, -Part, -PartLayout) is nondet.
subterm(Term, Outer, Part, PartLayout) :-
    bare(Outer, Layout),
    (   Part = Term, PartLayout = Layout
    ;   compound(Term),
        child(Term, Layout, _, Child, ChildLayout),
        subterm(Child, ChildLayout, Part, PartLayout)
    ).
