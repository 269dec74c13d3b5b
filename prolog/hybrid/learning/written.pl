:- module(hybrid_written,
          [ written_clause/5            % +At, -Term, -Bindings, -Layout, -Stretch
          ]).
:- use_module('../python').
:- use_module('../syntax/reader').
:- use_module('../syntax/sources').

/** <module> A clause as it stands in its source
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
