:- module(hybrid_printing, []).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(lists), [member/2]).
:- use_module('../engine/output').
:- use_module('../program/store').
:- use_module('../syntax/writer').

/** <module> The builtins that print

A model has no streams. It can print on standard output and standard error, or into a term.
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided(Head, Model, _, hybrid_printing:Call, [prints]) :-
    Head =.. [Name|Terms],
    (   printer(Head, Model, Call)
    ->  true
    ;   Terms = [_|_],
        variadic(Name, Terms, Call)
    ).

printer(nl, _, say(user_output, [], "\n")).
printer(nl(Stream), _, say(Stream, [], "\n")).
printer(tab(Count), _, blanks(Count)).
printer(put_char(Char), Model, formatted(Model, user_output, '~a', [Char])).
printer(print(Term), _, quote(Term)).
printer(writeq(Term), _, quote(Term)).
printer(write_canonical(Term), Model, formatted(Model, user_output, '~k', [Term])).
printer(flush_output, _, say(user_output, [], "")).
printer(format(Format), Model, formatted(Model, user_output, Format, [])).
printer(format(Format, Values), Model, formatted(Model, user_output, Format, Values)).
printer(format(Sink, Format, Values), Model, formatted(Model, Sink, Format, Values)).
printer(normalize_space(Sink, Text), _, normalised(Sink, Text)).
printer(with_output_to(Sink, Goal), _, captured(Sink, Goal)).

variadic(write, Terms, say(Terms, "")).
variadic(writeln, Terms, say(Terms, "\n")).
variadic(writenl, Terms, say(Terms, "\n")).
variadic(debugprint, Terms, debug_print(Terms)).
variadic(error, Terms, raise(Terms)).

:- public say/2, blanks/1, quote/1, debug_print/1, raise/1, formatted/4, normalised/2, captured/2.

say(Terms, End) :-
    (   Terms = [Stream, Term], ( standard_stream(Stream) ; blob(Stream, stream) )
    ->  say(Stream, [Term], End)
    ;   say(user_output, Terms, End)
    ).

say(Stream, Terms, End) :-
    maplist(plain_text, Terms, Texts),
    atomic_list_concat(Texts, ' ', Line),
    string_concat(Line, End, Text),
    deliver(Stream, Text).

plain_text(Term, Text) :-
    (   ( atom(Term) ; string(Term) )
    ->  Text = Term
    ;   term_text(Term, Text)
    ).

blanks(Expression) :-
    with_output_to(string(Text), tab(Expression)),
    emit(user_output, Text).

quote(Term) :-
    term_text(Term, Text),
    emit(user_output, Text).

debug_print(Terms) :-
    maplist(term_text, Terms, Texts),
    say(user_error, Texts, "\n").

raise(Terms) :-
    maplist(plain_text, Terms, Texts),
    atomics_to_string(Texts, Message),
    throw(error(hybrid(raised(Message)), _)).

formatted(Model, Sink, Format, Values) :-
    text_to_string(Format, Given),
    (   setting(Model, trusted)
    ->  Safe = Given
    ;   string_chars(Given, Chars),
        phrase(harmless(Checked), Chars),
        string_chars(Safe, Checked)
    ),
    format(string(Text), Safe, hybrid_trusted:Values),
    deliver(Sink, Text).

% ~@ calls a goal, ~W may, and ~p calls the hooks of whatever code shares the process.
harmless([~|Chars]) -->
    [~],
    !,
    column_argument(Chars, [Safe|Rest]),
    (   [Char]
    ->  { directive(Char, Safe) }
    ;   { domain_error(format_directive, ~) }
    ),
    harmless(Rest).
harmless([Char|Chars]) --> [Char], !, harmless(Chars).
harmless([]) --> [].

column_argument(['`', Fill|Rest], Rest) --> ['`', Fill], !.
column_argument([Char|Chars], Rest) -->
    [Char],
    { sub_atom('0123456789*:', _, _, _, Char) },
    !,
    column_argument(Chars, Rest).
column_argument(Rest, Rest) --> [].

directive(Char, Safe) :-
    atom_concat(~, Char, Directive),
    (   Char == p
    ->  Safe = q
    ;   sub_atom('acdDefgiIknNqrRstw~|+', _, _, _, Char)
    ->  Safe = Char
    ;   memberchk(Char, [@, 'W'])
    ->  throw(error(hybrid(untrusted(format(Directive))), _))
    ;   domain_error(format_directive, Directive)
    ).

normalised(Sink, Text) :-
    normalize_space(string(Normal), Text),
    deliver(Sink, Normal).

:- meta_predicate captured(?, 0).
captured(Sink, Goal) :-
    capturing_output(Goal, Text),
    deliver(Sink, Text).

% Only a trusted model can come by a stream's handle.
deliver(Sink, Text) :-
    (   standard_stream(Sink)
    ->  emit(Sink, Text)
    ;   ( blob(Sink, stream) ; text_sink(Sink) )
    ->  format(Sink, '~w', [Text])
    ;   domain_error(user_output, Sink)
    ).

standard_stream(Stream) :-
    ( Stream == user_output ; Stream == user_error ),
    !.

text_sink(Sink) :-
    member(Form, [atom(_), string(_), codes(_), codes(_, _), chars(_), chars(_, _)]),
    subsumes_term(Form, Sink),
    !.
