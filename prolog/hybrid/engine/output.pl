:- module(hybrid_output,
          [ emit/2,                     % +Stream, +Text
            holding_output/1,           % :Goal
            capturing_output/2          % :Goal, -Text
          ]).
:- autoload(library(lists), [member/2]).
:- use_module('../python').

/** <module> What a model prints
*/

:- meta_predicate holding_output(0), capturing_output(0, -).
:- thread_local holding/0, capturing/0, held/2.

%!  emit(+Stream, +Text) is det.
%   Stream is user_output or user_error.
emit(Stream, Text) :-
    (   capturing, Stream == user_output
    ->  write(Text)
    ;   holding
    ->  assertz(held(Stream, Text))
    ;   python(write(Text, Stream), _)
    ).

%!  holding_output(:Goal) is semidet.
%   Run Goal once and then print what it emitted, unless it was given up to be run another way.
holding_output(Goal) :-
    holding,
    !,
    once(Goal).
holding_output(Goal) :-
    setup_call_catcher_cleanup(assertz(holding), once(Goal), How, release(How)).

release(How) :-
    retractall(holding),
    findall(Stream-Text, retract(held(Stream, Text)), Held),
    (   How = exception(hybrid_signal(_))
    ->  true
    ;   forall(member(Stream-Text, Held), emit(Stream, Text))
    ).

%!  capturing_output(:Goal, -Text) is semidet.
%   Run Goal once. Text is what it would have printed on standard output.
capturing_output(Goal, Text) :-
    setup_call_cleanup(asserta(capturing, Reference),
                       with_output_to(string(Text), Goal),
                       erase(Reference)).
