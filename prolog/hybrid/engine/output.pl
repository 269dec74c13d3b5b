:- module(hybrid_output,
          [ emit/1,                     % +Text
            holding_output/1            % :Goal
          ]).
:- use_module('../python').

/** <module> What a model prints
*/

:- meta_predicate holding_output(0).
:- thread_local holding/0, held/1.

%!  emit(+Text) is det.
emit(Text) :-
    (   holding
    ->  assertz(held(Text))
    ;   python(write(Text), _)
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
    findall(Text, retract(held(Text)), Texts),
    (   ( Texts == [] ; How = exception(hybrid_signal(_)) )
    ->  true
    ;   atomics_to_string(Texts, All),
        emit(All)
    ).
