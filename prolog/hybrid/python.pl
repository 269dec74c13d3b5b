:- module(hybrid_python, [python/2]).

/** <module> The one way from Prolog into Python

py_call/2 runs any eval/1 term among its arguments, so a model's terms are never passed as they
are: see hybrid_values.
*/

:- autoload(library(janus), [py_call/2]).

%!  python(+Call, -Result) is det.
%   Call a function of the module hybrid.bridge.callbacks. One of Hybrid's own errors in it
%   becomes error(hybrid(python(Class, Message, Positions, Hint)), _).
python(Call, Result) :-
    Call =.. [Function|Arguments],
    py_call('hybrid.bridge.callbacks':dispatch(Function, Arguments), Status-Value),
    (   Status == ok
    ->  Result = Value
    ;   Status == cancelled
    ->  throw(hybrid_signal(cancelled))
    ;   Value = -(Class, Message, Positions, Hint),
        throw(error(hybrid(python(Class, Message, Positions, Hint)), _))
    ).
