:- module(hybrid_reader,
          [ read_clauses/5,             % +Module, +Text, +Base, :OnClause, -Errors
            read_goal/4,                % +Module, +Text, -Goal, -Bindings
            reread_clause/6             % +Module, +Text, +Offset, -Term, -Bindings, -Layout
          ]).
:- use_module('../python').

/** <module> From text to terms

SWI-Prolog's own reader does the work. It refuses a few spellings that ProbLog accepts, such as
`a:-\+b`; such a clause is spaced out by Python and read again.
*/

:- meta_predicate read_clauses(+, +, +, 2, -).
:- set_prolog_flag(optimise, true).

max_errors(50).

%!  read_clauses(+Module, +Text, +Base, :OnClause, -Errors) is det.
%   Call OnClause(Term, At) on each clause of Text, read with the operators of Module. Errors
%   are the syntax errors and the malformed clauses, as error terms. After the first of them,
%   OnClause's other errors are ignored, since they may only follow from it.
read_clauses(Module, Text, Base, OnClause, Errors) :-
    ( has_powers(Text) -> Powers = some ; Powers = none ),
    setup_call_cleanup(
        open_string(Text, Stream),
        ( skip_interpreter_line(Text, Stream),
          max_errors(Room),
          clauses(source(Module, Text, Base, Stream, Powers), OnClause, Room, Errors) ),
        close(Stream)).

% Many times faster than sub_atom/5.
has_powers(Text) :- sub_atom_icasechk(Text, _, **).
has_powers(Text) :- sub_atom_icasechk(Text, _, ^).

skip_interpreter_line(Text, Stream) :-
    (   sub_atom(Text, 0, _, _, '#!')
    ->  skip(Stream, 0'\n)
    ;   true
    ).

clauses(_, _, 0, []) :-
    !.
clauses(Source, OnClause, Room, Errors) :-
    catch(( all_clauses(Source, OnClause), Errors = [] ), error(Formal, Context), true),
    (   var(Formal)
    ->  true
    ;   malformed(Formal)
    ->  Errors = [error(Formal, Context)|More],
        Left is Room-1,
        clauses(Source, OnClause, Left, More)
    ;   max_errors(Room)
    ->  throw(error(Formal, Context))
    ;   Formal = resource_error(_)
    ->  Errors = []
    ;   clauses(Source, OnClause, Room, Errors)
    ).

malformed(hybrid(Fault)) :-
    functor(Fault, Name, _),
    memberchk(Name, [syntax, not_a_head, not_a_body, label_in_body, unlabelled_head]).

all_clauses(Source, OnClause) :-
    Source = source(Module, _, Base, Stream, Powers),
    repeat,                             % backtracking frees each term at once
    character_count(Stream, Start),
    At is Base+Start,
    catch(read_one(Stream, Module, Term, []), error(syntax_error(What), Where), true),
    (   ( nonvar(What) ; Powers == some, has_negative_base(Term) )
    ->  read_again(Source, Start, Term, What, Where, Terms),
        each_clause(Terms, At, OnClause),
        fail
    ;   Term == end_of_file,
        at_end_of_stream(Stream)
    ->  !
    ;   call(OnClause, Term, At),
        fail
    ).

% Two clauses with nothing between them come as one piece of text, but each needs its own At.
each_clause([], _, _).
each_clause([Term|Terms], At, OnClause) :-
    call(OnClause, Term, At),
    Next is At+1,
    each_clause(Terms, Next, OnClause).

% The text from Start was read as Term, or else gave the syntax error What.
read_again(source(Module, Text, Base, Stream, _), Start, Term, What, Where, Terms) :-
    character_count(Stream, End),
    Length is End-Start,
    sub_string(Text, Start, Length, _, Piece),
    (   catch(read_respaced(Piece, Start, Module, Respaced), error(syntax_error(Other), There),
              refuse_syntax(Other, There, Piece, Base, Start))
    ->  Terms = Respaced
    ;   var(What)
    ->  Terms = [Term]
    ;   refuse_syntax(What, Where, Piece, Base, Start)
    ).

% To ProbLog, -2**2 is -(2**2).
has_negative_base(Term) :-
    compound(Term),
    (   ( Term = Base**_ ; Term = Base^_ ), number(Base), Base < 0
    ;   arg(_, Term, Argument), has_negative_base(Argument)
    ),
    !.

read_one(Stream, Module, Term, Options) :-
    read_term(Stream, Term, [module(Module), quasi_quotations(Quoted)|Options]),
    (   Quoted == []
    ->  true
    ;   syntax_error(quasi_quotation)
    ).

read_respaced(Piece, Start, Module, Terms) :-
    python(respace(Piece), Respaced),
    \+ atom_string(Respaced, Piece),
    catch(text_terms(Respaced, Module, [], Terms),
          error(syntax_error(What), Where),
          fault_in_original(What, Where, Piece, Start)).

fault_in_original(What, Where, Piece, Start) :-
    fault_offset(Where, 0, Respaced),
    python(original_offset(Piece, Respaced), Within),
    Offset is Start+Within,
    throw(error(syntax_error(What), stream(_, _, _, Offset))).

text_terms(Text, Module, Options, Terms) :-
    setup_call_cleanup(open_string(Text, Stream),
                       stream_terms(Stream, Module, Options, Terms),
                       close(Stream)).

stream_terms(Stream, Module, Options, Terms) :-
    read_one(Stream, Module, Term, Options),
    (   Term == end_of_file
    ->  Terms = []
    ;   Terms = [Term|More],
        stream_terms(Stream, Module, [], More)
    ).

fault_offset(Where, Default, Offset) :-
    (   nonvar(Where), Where = stream(_, _, _, Found)
    ->  Offset = Found
    ;   Offset = Default
    ).

refuse_syntax(What, Where, Piece, Base, Start) :-
    fault_offset(Where, Start, Found),
    string_length(Piece, Length),
    Within is max(0, min(Length, Found-Start)),
    functor(What, Kind, _),
    python(diagnose(Piece, Within, Kind), Cause-Offset),
    ( Cause == unknown -> Fault = What ; Fault = Cause ),
    Place is Base+Start+Offset,
    throw(error(hybrid(syntax(Fault)), hybrid_at(Place, here))).

%!  read_goal(+Module, +Text, -Goal, -Bindings) is det.
%   Text is one term, with or without a full stop. Bindings name its variables.
read_goal(Module, Text, Goal, Bindings) :-
    split_string(Text, "", " \t\r\n", [Trimmed]),
    (   string_concat(Bare, ".", Trimmed)
    ->  true
    ;   Bare = Trimmed
    ),
    string_concat(Bare, "\n.", Clause),
    Options = [variable_names(Bindings)],
    catch(goal_terms(Clause, Module, Options, Terms),
          error(syntax_error(What), _),
          throw(error(hybrid(goal_syntax(Text, What)), _))),
    (   Terms = [Goal]
    ->  true
    ;   throw(error(hybrid(goal_syntax(Text, one_term_expected)), _))
    ).

goal_terms(Clause, Module, Options, Terms) :-
    catch(text_terms(Clause, Module, Options, Terms),
          error(syntax_error(_), _),
          ( python(respace(Clause), Respaced),
            text_terms(Respaced, Module, Options, Terms) )).

%!  reread_clause(+Module, +Text, +Offset, -Term, -Bindings, -Layout) is semidet.
%   Read the clause that follows Offset again, to point at a part of it. Layout gives its
%   subterm positions, counted from Offset, and is unbound if it had to be spaced out.
reread_clause(Module, Text, Offset, Term, Bindings, Layout) :-
    sub_string(Text, Offset, _, 0, Rest),
    Names = variable_names(Bindings),
    setup_call_cleanup(
        open_string(Rest, Stream),
        (   catch(read_one(Stream, Module, Term, [Names, subterm_positions(Layout)]),
                  error(syntax_error(_), _), fail)
        ->  true
        ;   character_count(Stream, Length),
            sub_string(Rest, 0, Length, _, Piece),
            catch(goal_terms(Piece, Module, [Names], [Term|_]), error(syntax_error(_), _), fail)
        ),
        close(Stream)).
