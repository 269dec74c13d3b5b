:- module(hybrid_cpd_sums,
          [ sigmoid_rows/4,             % +Items, +At, +Instance, -Rows
            in_units/2,                 % +Number, -Units
            from_units/2                % +Units, -Float
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, partition/4]).
:- use_module(library(lists), [member/2, nth0/3, sum_list/2]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_keys/2, pairs_values/2]).
:- use_module('../engine/choices', [chance_literal/5, made_up_choice/5]).
:- use_module('../engine/collections', [is_certain/1, merged/2, states/4]).
:- use_module('../engine/explanations').
:- use_module('../engine/limits').

/** <module> The sigmoid of an uncertain sum

Weights of a decimal or two have few distinct sums, and each sum gets a row. Twenty weights of
many decimals have a million. Those are added up in groups of a few, and each group's sum is
moved to a point of a coarse grid by a choice with Gaussian odds, so that the total has few values.

The noise is then taken out again. With X and Y Gaussian of one variance, the mean of
sigmoid(S + X + iY) is sigmoid(S), as for any function that is analytic on the discs around S. So
the row at a grid point T gets the mean of sigmoid(T + iY). The constants below keep all that this
neglects (the poles at distance pi, the grid, the Gaussian's tails) under the rounding of a float.
*/

:- set_prolog_flag(optimise, true).

total_variance(0.12).                   % exp(-pi^2 / 2v) is 1e-18
steps_per_deviation(1.4).               % exp(-2 pi^2 1.4^2) is 2e-17
reach(12).                              % in steps: 8.6 deviations
most_plain_cells(25_000_000).           % an engine's table spans the sums before and after a parent
most_sums_in_group(128).
largest_plain_sum(14).                  % 1 - sigmoid(14) keeps ten digits

%!  in_units(+Number, -Units) is det.
%!  from_units(+Units, -Float) is det.
%   Sums are integers, in units of 1e-18, because floats would tell 0.1 + 0.2 from 0.3.
in_units(Number, Units) :-
    Units is round(rationalize(Number)*10^18).

from_units(Units, Float) :-
    Float is float(Units rdiv 10^18).

%!  sigmoid_rows(+Items, +At, +Instance, -Rows) is det.
%   An item Units-Literals adds Units to the sum where Literals hold. Rows has Probability-Literal
%   for literals that exclude each other. At and Instance tell this sum from all others.
sigmoid_rows(Items, At, Instance, Rows) :-
    partition(is_certain, Items, Certain, Uncertain),
    pairs_keys(Certain, Amounts),
    sum_list(Amounts, Start),
    smallest_first(Uncertain, Sorted),
    (   \+ has_few_sums(Sorted, [0], 0),
        groups(Sorted, Groups),
        grid_step(Groups, Step),
        foldl(common_divisor, Sorted, 0, Divisor),
        from_units(Divisor, Spacing),
        Spacing < Step
    ->  foldl(add_group(At, Instance, Step), Groups, 0-[0-1], _-States),
        from_units(Start, Offset),
        findall(Row,
                ( member(Point-Literal, States), Sum is Offset+Point*Step,
                  row(sharpened_sigmoid, Sum, Literal, At, Instance, Row) ),
                Rows)
    ;   states(Sorted, system:plus, Start, States),
        findall(Row,
                ( member(Units-Literal, States), from_units(Units, Sum),
                  row(sigmoid, Sum, Literal, At, Instance, Row) ),
                Rows)
    ).

% A float near 1 loses the digits of its complement, so a rare miss gets a coin of its own.
row(Sigmoid, Sum, Reached, At, Instance, Probability-Literal) :-
    (   largest_plain_sum(Largest), Sum > Largest
    ->  Opposite is -Sum,
        call(Sigmoid, Opposite, Chance),
        chance_literal(miss(At, Instance, Sum), Chance, logistic_miss, At, Miss),
        Hit is -Miss,
        add_literal(Reached, [], Before),
        add_literal(Hit, Before, Literals),
        merged([row-Literals], [_-Literal]),
        Probability = 1.0
    ;   call(Sigmoid, Sum, Probability),
        Literal = Reached
    ).

smallest_first(Items, Sorted) :-
    map_list_to_pairs(size, Items, Sized),
    keysort(Sized, InOrder),
    pairs_values(InOrder, Sorted).

size(Units-_, Size) :-
    Size is abs(Units).

common_divisor(Units-_, Divisor0, Divisor) :-
    Divisor is gcd(Units, Divisor0).

has_few_sums([], _, _).
has_few_sums([Item|Items], Sums0, Cells0) :-
    more_sums(Item, Sums0, Sums, Count),
    Cells is Cells0+Count*Count,
    most_plain_cells(Most),
    Cells =< Most,
    has_few_sums(Items, Sums, Cells).

more_sums(Units-_, Sums0, Sums, Count) :-
    findall(Sum, ( member(Old, Sums0), ( Sum = Old ; Sum is Old+Units ) ), Found),
    sort(Found, Sums),
    length(Sums, Count).

groups([], []).
groups([Item|Items], [Group|Groups]) :-
    group([Item|Items], [0], Group, Rest),
    groups(Rest, Groups).

group(Items, Sums0, Group, Rest) :-
    (   Items = [Item|Later],
        more_sums(Item, Sums0, Sums, Count),
        most_sums_in_group(Most),
        Count =< Most
    ->  Group = [Item|More],
        group(Later, Sums, More, Rest)
    ;   Group = [],
        Rest = Items
    ).

grid_step(Groups, Step) :-
    length(Groups, Count),
    total_variance(Variance),
    steps_per_deviation(Steps),
    Step is sqrt(Variance/Count)/Steps.

% A state is Point-Literal: the groups so far add up to that point of the grid.
add_group(At, Instance, Step, Group, Number-States0, Next-States) :-
    Next is Number+1,
    states(Group, system:plus, 0, Sums),
    findall(Point-[Outcome, Reached],
            ( member(Units-Reached, Sums),
              grid_outcome(rounding(At, Instance, Number, Units), At, Step, Point, Outcome) ),
            Rounded),
    merged(Rounded, Points),
    findall(Total-Literals,
            ( member(Before-Earlier, States0),
              member(Point-Literal, Points),
              count_step(logistic(_), At),
              Total is Before+Point,
              add_literal(Earlier, [Literal], Literals) ),
            Added),
    merged(Added, States).

grid_outcome(Key, At, Step, Point, Outcome) :-
    arg(4, Key, Units),
    from_units(Units, Sum),
    Centre is Sum/Step,
    steps_per_deviation(Deviation),
    gaussian(Centre, Deviation, Points, Probabilities),
    findall(logistic_grid(Each), member(Each, Points), Heads),
    made_up_choice(Key, Probabilities, Heads, At, First),
    nth0(Pick, Points, Point),
    Outcome is First+Pick.

% The integers around Centre, and their shares of a Gaussian.
gaussian(Centre, Deviation, Points, Probabilities) :-
    reach(Reach),
    Low is round(Centre)-Reach,
    High is round(Centre)+Reach,
    findall(Point, between(Low, High, Point), Points),
    findall(Share,
            ( member(Point, Points),
              Share is exp(-(((Point-Centre)/Deviation)**2)/2) / (Deviation*sqrt(2*pi)) ),
            Probabilities).

sharpened_sigmoid(Sum, Probability) :-
    total_variance(Variance),
    steps_per_deviation(Deviation),
    gaussian(0.0, Deviation, Points, Shares),
    foldl(add_turned(Sum, sqrt(Variance)/Deviation), Points, Shares, 0.0, Mean),
    Probability is max(0.0, min(1.0, Mean)).

add_turned(Sum, Step, Point, Share, Mean0, Mean) :-
    Cosine is cos(Point*Step),
    turned_sigmoid(Sum, Cosine, Value),
    Mean is Mean0+Share*Value.

sigmoid(Sum, Probability) :-
    turned_sigmoid(Sum, 1.0, Probability).

% The real part of sigmoid(Sum + iY), where Cosine is cos(Y).
turned_sigmoid(Sum, Cosine, Value) :-
    Small is exp(-abs(Sum)),
    Lesser is Small*(Small+Cosine) / (1+Small*(Small+2*Cosine)),
    ( Sum < 0 -> Value = Lesser ; Value is 1-Lesser ).
