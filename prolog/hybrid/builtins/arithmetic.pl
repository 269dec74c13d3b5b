:- module(hybrid_arithmetic,
          [ evaluate/2,                 % +Expression, -Value
            arithmetic_goal/2,          % +Goal, -Call
            is_plain_arithmetic/1,      % +Goal
            fast_arithmetic/3           % +Goal, -Guard, -Fast
          ]).

/** <module> Arithmetic by ProbLog's conventions

They are Python's: `/` always gives a float, `//` and `rem` round down, `round` goes to the even
neighbour and `integer` truncates. Every other function is SWI-Prolog's.
*/

:- set_prolog_flag(optimise, true).

%!  evaluate(+Expression, -Value) is det.
evaluate(Expression, Value) :-
    (   number(Expression)
    ->  Value = Expression
    ;   compound(Expression)
    ->  compound_value(Expression, Value)
    ;   atom(Expression), memberchk(Expression, [random, random_float, cputime, realtime])
    ->  throw(error(hybrid(unrepeatable(Expression)), _))
    ;   Value is Expression
    ).

compound_value(A+B, Value) :- !, evaluate(A, X), evaluate(B, Y), Value is X+Y.
compound_value(A-B, Value) :- !, evaluate(A, X), evaluate(B, Y), Value is X-Y.
compound_value(A*B, Value) :- !, evaluate(A, X), evaluate(B, Y), Value is X*Y.
compound_value([Code], Value) :- !, Character = [Code], Value is Character.
compound_value(Expression, Value) :-
    compound_name_arguments(Expression, Name, Arguments),
    evaluate_all(Arguments, Numbers),
    compound_name_arguments(Function, Name, Numbers),
    (   convention(Function, Equivalent)
    ->  Value is Equivalent
    ;   Value is Function
    ).

evaluate_all([], []).
evaluate_all([Expression|Expressions], [Value|Values]) :-
    evaluate(Expression, Value),
    evaluate_all(Expressions, Values).

convention(random(X), _) :- throw(error(hybrid(unrepeatable(random(X))), _)).
convention(X/Y, float(X/Y)).
convention(X//Y, Quotient) :- floor_division(X, Y, Quotient).
convention(X div Y, Quotient) :- floor_division(X, Y, Quotient).
convention(X mod Y, Rest) :- remainder(X, Y, Rest).
convention(X rem Y, Rest) :- remainder(X, Y, Rest).
convention(X^Y, Power) :- power(X, Y, Power).
convention(X**Y, Power) :- power(X, Y, Power).
convention(exp(X, Y), float(X)**Y).
convention(#(X, Y), X xor Y).
convention(><(X, Y), X xor Y).
convention(integer(X), truncate(X)).
convention(float_integer_part(X), truncate(X)).
convention(round(X), 2*round(X/2.0)) :- float(X), abs(X-truncate(X)) =:= 0.5.
convention(sign(X), truncate(sign(X))).
convention(max(X, Y), X) :- X =:= Y.
convention(min(X, Y), X) :- X =:= Y.
convention(gamma(X), Value) :- gamma(X, Value).

floor_division(X, Y, X div Y) :- integer(X), integer(Y), !.
floor_division(X, Y, float(round((X-Rest)/Y))) :- remainder(X, Y, Rest).

remainder(X, Y, X mod Y) :- integer(X), integer(Y), !.
remainder(X, Y, float(Exact - Divisor*floor(Exact rdiv Divisor))) :-
    Exact is rational(X),
    Divisor is rational(Y).

power(X, Y, float(X)**Y) :- Y < 0, !.
power(X, Y, float(X**Y)) :- ( float(X) ; float(Y) ), !.
power(X, Y, X**Y).

gamma(X, float(round(exp(lgamma(X))))) :- X > 0, X < 16, X =:= truncate(X), !.
gamma(X, exp(lgamma(X))) :- ( X > 0 ; floor(X) mod 2 =:= 0 ), !.
gamma(X, -exp(lgamma(X))).

%!  arithmetic_goal(+Goal, -Call) is semidet.
%   Goal is is/2 or a comparison, and Call runs it.
arithmetic_goal(Value is Expression, hybrid_arithmetic:has_value(Expression, Value)).
arithmetic_goal(A < B, hybrid_arithmetic:compare_by(<, A, B)).
arithmetic_goal(A > B, hybrid_arithmetic:compare_by(>, A, B)).
arithmetic_goal(A =< B, hybrid_arithmetic:compare_by(=<, A, B)).
arithmetic_goal(A >= B, hybrid_arithmetic:compare_by(>=, A, B)).
arithmetic_goal(A =:= B, hybrid_arithmetic:compare_by(=:=, A, B)).
arithmetic_goal(A =\= B, hybrid_arithmetic:compare_by(=\=, A, B)).

:- public has_value/2, compare_by/3.

has_value(Expression, Value) :-
    evaluate(Expression, Found),
    Value = Found.

compare_by(Test, A, B) :-
    evaluate(A, X),
    evaluate(B, Y),
    call(Test, X, Y).

%!  is_plain_arithmetic(+Goal) is semidet.
%   Goal is one of the commonest, which mean the same to SWI-Prolog and cannot raise.
is_plain_arithmetic(_ is Expression) :-
    !,
    nonvar(Expression),
    ( Expression = A+B -> true ; Expression = A-B ),
    integer(A),
    integer(B).
is_plain_arithmetic(Comparison) :-
    arg(1, Comparison, A), number(A),
    arg(2, Comparison, B), number(B).

%!  fast_arithmetic(+Goal, -Guard, -Fast) is semidet.
%   Where Guard holds, Fast is Goal in a form that SWI-Prolog compiles inline.
fast_arithmetic(Value is Expression, Guard, Value is Fast) :-
    !,
    inline(Expression, Fast, true, Guard).
fast_arithmetic(Goal, Guard, Fast) :-
    arithmetic_goal(Goal, _),
    Goal =.. [Test, A, B],
    inline(A, X, true, Partial),
    inline(B, Y, Partial, Guard),
    Fast =.. [Test, X, Y].

% Only integers take this path, and only through functions that cannot raise.
inline(X, X, Guard, (Guard, integer(X))) :- var(X), !.
inline(X, X, Guard, Guard) :- integer(X), !.
inline(-A, -X, Before, After) :- inline(A, X, Before, After).
inline(abs(A), abs(X), Before, After) :- inline(A, X, Before, After).
inline(Expression, Fast, Before, After) :-
    total(Expression, A, B, Fast, X, Y),
    inline(A, X, Before, Between),
    inline(B, Y, Between, After).

total(A+B, A, B, X+Y, X, Y).
total(A-B, A, B, X-Y, X, Y).
total(A*B, A, B, X*Y, X, Y).
total(max(A, B), A, B, max(X, Y), X, Y).
total(min(A, B), A, B, min(X, Y), X, Y).
total(A mod B, A, B, X mod Y, X, Y) :- integer(B), B =\= 0.
total(A // B, A, B, X div Y, X, Y) :- integer(B), B =\= 0.
