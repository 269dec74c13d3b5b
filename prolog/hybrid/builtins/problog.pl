:- module(hybrid_problog, []).
:- use_module('../engine/limits').
:- use_module('../engine/output').
:- use_module('../engine/run').
:- use_module('../syntax/writer').

/** <module> ProbLog's builtins, where they differ from SWI-Prolog's
*/

:- multifile hybrid_catalogue:provided/5.

hybrid_catalogue:provided(is_list(List), _, _, hybrid_problog:list_or_partial(List), [safe]).
hybrid_catalogue:provided(between(Low, High, Value), _, At,
                          hybrid_problog:counted_between(Low, High, Value, At), []).
hybrid_catalogue:provided(writenl(Term), _, _, hybrid_problog:write_line(Term), [prints]).

list_or_partial(List) :-
    '$skip_list'(_, List, Tail),
    ( var(Tail) -> true ; Tail == [] ).

counted_between(Low, High, Value, At) :-
    (   integer(High)
    ->  between(Low, High, Value)
    ;   between(Low, High, Value),
        run_option(max_rules(Max)),
        (   Value-Low > Max
        ->  runaway(steps(Max), between(_, _, _), At)
        ;   true
        )
    ).

write_line(Term) :-
    term_text(Term, Text),
    emit(Text),
    emit("\n").
