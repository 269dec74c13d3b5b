:- module(hybrid_python, [python/2, release_python/1]).

/** <module> The one way from Prolog into Python

py_call/2 runs any eval/1 term among its arguments, so a model's terms are never passed as they
are: see hybrid_values.
*/

:- autoload(library(janus), [py_call/2, py_free/1, py_initialize/3]).

%!  python(+Call, -Result) is det.
%   Call a function of the module hybrid.bridge.callbacks. One of Hybrid's own errors in it
%   becomes error(hybrid(python(Class, Message, Positions, Hint)), _).
python(Call, Result) :-
    Call =.. [Function|Arguments],
    start_python,
    py_call('hybrid.bridge.callbacks':dispatch(Function, Arguments), Status-Value),
    (   Status == ok
    ->  Result = Value
    ;   Status == cancelled
    ->  throw(hybrid_signal(cancelled))
    ;   Value = -(Class, Message, Positions, Hint),
        throw(error(hybrid(python(Class, Message, Positions, Hint)), _))
    ).

%!  release_python(+Object) is det.
%   Prolog would let go of a Python object only when it next collects atoms.
release_python(Object) :-
    py_free(Object).

:- dynamic started/0.

% Naming swipl as the program makes Python use the environment that swipl is in, whatever
% VIRTUAL_ENV says. Any other swipl is told by `hybrid install-pack` where the packages are.
start_python :-
    started,
    !.
start_python :-
    with_mutex(hybrid_python, ( started -> true ; find_packages, assertz(started) )).

find_packages :-
    current_prolog_flag(executable, Program),
    py_initialize(Program, [], []),
    forall(package_directory(Directory), look_first_in(Directory)).

% The Python half must be the one that came with this Prolog half, but janus must be swipl's own.
look_first_in(Directory) :-
    py_call(importlib:import_module(janus_swi), _),
    py_call(sys:path:insert(0, Directory), _),
    py_call(site:addsitedir(Directory), _).

:- multifile package_directory/1.
