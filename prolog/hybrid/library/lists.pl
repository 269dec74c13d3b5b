% Random picks from a list, and grouping. The rest of library(lists) is SWI-Prolog's.
% A goal such as lists:member/2 is the builtin, even in a model that defines its own.

:- module(lists, [select_uniform/4, select_weighted/4, select_weighted/5, enum_groups/3,
                  enum_groups/4]).

%!  select_uniform(+Id, +Values, ?Value, ?Rest) is nondet.
%   Value is one of Values, each as likely as the others. The same Id and Values pick the same.
select_uniform(Id, Values, Value, Rest) :-
    '$offer'(Id, equal, Values, Choice, Index),
    lists:nth0(Index, Values, Value, Rest),
    '$pick'(Choice, Index).

%!  select_weighted(+Id, +Pairs, ?Value, ?Rest) is nondet.
%   Pairs has (Weight, Value) terms.
select_weighted(Id, Pairs, Value, Rest) :-
    unzipped(Pairs, Weights, Values),
    select_weighted(Id, Weights, Values, Value, Rest).

%!  select_weighted(+Id, +Weights, +Values, ?Value, ?Rest) is nondet.
%   As select_uniform/4, with chances in proportion to Weights.
select_weighted(Id, Weights, Values, Value, Rest) :-
    '$offer'(Id, Weights, Values, Choice, Index),
    lists:nth0(Index, Values, Value, Rest),
    '$pick'(Choice, Index).

%!  enum_groups(+Pairs, ?Group, ?Members) is nondet.
%   Members are the values that Pairs has as (Group, Value), in their order.
enum_groups(Pairs, Group, Members) :-
    unzipped(Pairs, Groups, Values),
    enum_groups(Groups, Values, Group, Members).

%!  enum_groups(+Groups, +Values, ?Group, ?Members) is nondet.
enum_groups(Groups, Values, Group, Members) :-
    pairs:pairs_keys_values(Pairs, Groups, Values),
    system:keysort(Pairs, Sorted),
    pairs:group_pairs_by_key(Sorted, Grouped),
    assoc:ord_list_to_assoc(Grouped, ByGroup),
    lists:list_to_set(Groups, InOrder),
    lists:member(Group, InOrder),
    assoc:get_assoc(Group, ByGroup, Members).

unzipped([], [], []).
unzipped([(Left, Right)|Pairs], [Left|Lefts], [Right|Rights]) :-
    unzipped(Pairs, Lefts, Rights).
