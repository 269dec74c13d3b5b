:- module(hybrid_distributions,
          [ distribution/1,             % @Label
            random_value/4,             % +Label, +Head, +At, -Value
            distribution_code/4         % +Distribution, -Value, -Condition, -Call
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- autoload(library(apply), [maplist/3]).
:- use_module('../builtins/arithmetic').

/** <module> The distributions that can stand in the place of a probability

    normal(20, 3)::temperature.

Parameters are those of Python's `random` module, as in ProbLog.
*/

:- set_prolog_flag(optimise, true).
:- multifile hybrid_messages:fault/4.

%!  distribution(@Label) is semidet.
distribution(Label) :-
    compound(Label),
    \+ \+ requires(Label, _, _).

requires(normal(_, Deviation),    Deviation >= 0,         "a deviation of at least 0").
requires(gaussian(_, Deviation),  Deviation >= 0,         "a deviation of at least 0").
requires(uniform(Low, High),      Low =< High,            "its lower end first").
requires(in_range(Low, High),     (integer(Low), integer(High), Low =< High),
                                                          "two integers, the lower first").
requires(poisson(Mean),           Mean >= 0,              "a mean of at least 0").
requires(exponential(Rate),       Rate > 0,               "a positive rate").
requires(beta(A, B),              (A > 0, B > 0),         "two positive numbers").
requires(gamma(Shape, Scale),     (Shape > 0, Scale > 0), "a positive shape and scale").
requires(weibull(Scale, Shape),   (Scale > 0, Shape > 0), "a positive scale and shape").
requires(triangular(Low, High, Mode), (Low =< Mode, Mode =< High),
                                                          "two ends, and a mode between them").
requires(vonmises(_, Kappa),      Kappa >= 0,             "a concentration of at least 0").
requires(constant(_),             true,                   "a number").

%!  random_value(+Label, +Head, +At, -Value) is det.
%   Draw from the distribution Label, which the clause at At gives to Head.
random_value(Label, Head, At, Value) :-
    Label =.. [Name|Expressions],
    (   catch(maplist(evaluate, Expressions, Numbers), error(_, _), fail),
        Distribution =.. [Name|Numbers],
        distribution_code(Distribution, Value, Condition, Call),
        call(Condition)
    ->  call(Call)
    ;   requires(Label, _, Needed),
        throw(error(hybrid(bad_distribution(Label, Head, Needed)), hybrid_at(At, clause)))
    ).

%!  distribution_code(+Distribution, -Value, -Condition, -Call) is det.
%   Once the parameters are numbers for which Condition holds, Call draws Value.
distribution_code(Distribution, Value, Condition, Call) :-
    requires(Distribution, Condition, _),
    Call = hybrid_distributions:draw(Distribution, Value).

draw(normal(Mean, Deviation), Value) :-
    Value is Mean + Deviation * sqrt(-2*log(random_float)) * cos(2*pi*random_float).
draw(gaussian(Mean, Deviation), Value) :-
    draw(normal(Mean, Deviation), Value).
draw(uniform(Low, High), Value) :-
    Value is Low + (High-Low)*random_float.
draw(in_range(Low, High), Value) :-
    Value is Low + random(High-Low+1).
draw(poisson(Mean), Value) :-
    arrivals(Mean, 0, Value).
draw(exponential(Rate), Value) :-
    Value is -log(random_float)/Rate.
draw(beta(A, B), Value) :-
    log_gamma(A, X),
    log_gamma(B, Y),
    Value is exp(X-max(X, Y)) / (exp(X-max(X, Y)) + exp(Y-max(X, Y))).
draw(gamma(Shape, Scale), Value) :-
    log_gamma(Shape, Log),
    Value is Scale*exp(Log).
draw(weibull(Scale, Shape), Value) :-
    Value is Scale * (-log(random_float))**(1.0/Shape).
draw(triangular(Low, High, Mode), Value) :-
    U is random_float,
    V is random_float,
    Value is Low + (Mode-Low)*max(U, V) + (High-Mode)*min(U, V).
draw(vonmises(Mean, Kappa), Value) :-
    angle(Kappa, Angle),
    Value is Mean+Angle - 2*pi*floor((Mean+Angle)/(2*pi)).
draw(constant(Value), Value).

% Marsaglia and Tsang's method. With a small shape the value itself would underflow.
log_gamma(Shape, Log) :-
    Shape < 1,
    !,
    Larger is Shape+1,
    log_gamma(Larger, Above),
    Log is Above + log(random_float)/Shape.
log_gamma(Shape, Log) :-
    D is Shape - 1.0/3,
    repeat,
    draw(normal(0, 1), X),
    V is (1 + X/sqrt(9*D))**3,
    V > 0,
    log(random_float) < X*X/2 + D - D*V + D*log(V),
    !,
    Log is log(D*V).

% Count the events of a Poisson process. Half of those that are expected are passed at once, by
% drawing the time of the last of them.
arrivals(Time, Before, Count) :-
    Step is max(1, floor(Time/2)),
    draw(gamma(Step, 1), Taken),
    (   Taken =< Time
    ->  Left is Time-Taken,
        Passed is Before+Step,
        arrivals(Left, Passed, Count)
    ;   Others is Step-1,
        aggregate_all(count, ( between(1, Others, _), random_float*Taken < Time ), Early),
        Count is Before+Early
    ).

% Rejection from a uniform angle, or for a high concentration from a normal one, which lies above
% the density because 1 - cos(A) >= 2 (A/pi)^2.
angle(Kappa, Angle) :-
    repeat,
    (   Kappa < 1
    ->  Angle is pi*(2*random_float-1),
        Envelope = 0
    ;   Deviation is pi/sqrt(4*Kappa),
        draw(normal(0, Deviation), Angle),
        abs(Angle) =< pi,
        Envelope is -2*Kappa*(Angle/pi)**2
    ),
    log(random_float) < Kappa*(cos(Angle)-1) - Envelope,
    !.

hybrid_messages:fault(bad_distribution(Label, Head, Needed), 'ModelError',
    "~w cannot be drawn from ~w"-[term(Head), term(Label)], "this distribution needs ~w"-[Needed]).
