:- module(hybrid_mentions, [file_mentions/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../program/paths').
:- use_module('../syntax/reader').
:- use_module(written).

/** <module> Where a model's text names other files, which a rewritten copy must still find
*/

:- thread_local directive_at/1.

%!  file_mentions(+Model, +Base, +Text, -Mentions) is det.
%   A mention is -(Stretch, Span, Path, Alone): a directive of Text names the file Path in Span.
%   If it does nothing but load that file, Alone holds the span of the directive.
file_mentions(Model, Base, Text, Mentions) :-
    read_clauses(Model, Text, Base, note_directive, _),
    findall(At, retract(directive_at(At)), Ats),
    findall(Mention, ( member(At, Ats), file_mention(Model, At, Mention) ), Mentions).

note_directive(Term, At) :-
    ( ( Term = (:- _) ; Term = (?- _) ) -> assertz(directive_at(At)) ; true ).

file_mention(Model, At, -(Stretch, Span, Path, Alone)) :-
    written_clause(At, Term, _, Layout, Stretch),
    named_file(Term, Layout, Name, NameLayout),
    span(NameLayout, Span),
    model_path(Model, At, Name, Path),
    arg(1, Term, Goal),
    ( does_several(Goal) -> Alone = [] ; span(Layout, Whole), Alone = [Whole] ).

does_several((_, _)).
does_several([_, _|_]).
does_several(Goal) :- arg(1, Goal, [_, _|_]).

named_file(Term, Outer, Name, NameLayout) :-
    compound(Term),
    bare(Outer, Layout),
    child(Term, Layout, Index, Child, ChildLayout),
    compound_name_arity(Term, Functor, _),
    (   Index == 1, takes_file(Functor), ground(Child), Child \= library(_), \+ is_list(Child)
    ->  Name = Child, NameLayout = ChildLayout
    ;   (   memberchk(Functor, [(:-), (?-), ','])
        ;   takes_file(Functor), is_list(Child), Functor-Index \== use_module-2
        )
    ->  named_file(Child, ChildLayout, Name, NameLayout)
    ).

takes_file(Name) :-
    memberchk(Name, ['[|]', consult, include, ensure_loaded, use_module, csv_load, sqlite_load]).
