% Random picks from a list. The rest of library(lists) is SWI-Prolog's.

:- module(lists, [select_uniform/4, select_weighted/4, select_weighted/5, enum_groups/3,
                  enum_groups/4]).

%!  select_uniform(+Id, +Values, ?Value, ?Rest) is nondet.
%   Value is one of Values, each as likely as the others. The same Id and Values make the same pick.
select_uniform(Id, Values, Value, Rest) :-
    system:length(Values, Count),
    Count > 0,
    Share is 1/Count,
    system:findall(Share, lists:member(_, Values), Weights),
    select_weighted(Id, Weights, Values, Value, Rest).

%!  select_weighted(+Id, +Pairs, ?Value, ?Rest) is nondet.
%   Pairs has (Weight, Value) terms.
select_weighted(Id, Pairs, Value, Rest) :-
    unzipped(Pairs, Weights, Values),
    select_weighted(Id, Weights, Values, Value, Rest).

%!  select_weighted(+Id, +Weights, +Values, ?Value, ?Rest) is nondet.
%   As select_uniform/4, with chances in proportion to Weights.
select_weighted(Id, Weights, Values, Value, Rest) :-
    '$pick'(Id, Weights, Values, Index),
    lists:nth0(Index, Values, Value, Rest).

unzipped([], [], []).
unzipped([(Left, Right)|Pairs], [Left|Lefts], [Right|Rights]) :-
    unzipped(Pairs, Lefts, Rights).

%!  enum_groups(+Pairs, ?Group, ?Members) is nondet.
%   Members are the values that Pairs has as (Group, Value), in their order.
enum_groups(Pairs, Group, Members) :-
    unzipped(Pairs, Groups, Values),
    enum_groups(Groups, Values, Group, Members).

%!  enum_groups(+Groups, +Values, ?Group, ?Members) is nondet.
enum_groups(Groups, Values, Group, Members) :-
    pairs:pairs_keys_values(Pairs, Groups, Values),
    '$group'(Pairs, Group, Members).
