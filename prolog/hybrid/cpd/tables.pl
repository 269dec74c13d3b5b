:- module(hybrid_cpd_tables,
          [ table_clauses/5,            % +Parents, +Rows, +Child, +Context, -Clauses
            tree_clauses/4              % +Tree, +Child, +Context, -Clauses
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, reverse/2, same_length/2, sum_list/2]).
:- use_module('../builtins/arithmetic').
:- use_module(parts).

/** <module> Tables and trees: a probabilistic clause for each row or leaf

An entry is what a row or a leaf says: a probability, or a list of Value-Probability.
*/

:- op(1000, xfx, ::).

longest_path(64).

		 /*******************************
		 *            TABLES            *
		 *******************************/

%!  table_clauses(+Parents, +Rows, +Child, +Context, -Clauses) is det.
table_clauses(Parents, Rows, Child, Context, Clauses) :-
    must_be_list(Parents, parents),
    maplist(must_be_parent, Parents),
    must_be_list(Rows, rows),
    maplist(row(Parents), Rows, Keys, Entries),
    columns(Parents, 1, Keys, Child-Context, Entries, Columns),
    must_be_complete(Rows, Keys, Parents, Columns),
    must_be_alike(Entries, Child, Context-Parents),
    guarded_context(Child, Context, Parents, Guarded),
    maplist(row_clause(Columns, Child, Guarded), Keys, Entries, RowClauses),
    phrase(value_checks(Columns, Child, Guarded), Checks),
    append(RowClauses, Checks, Clauses).

row(Parents, Row, Key, Entry) :-
    (   row_parts(Row, Key, Entry), ground(Key)
    ->  ( same_length(Key, Parents) -> true ; refuse(Row, row_length(Key, Parents)) )
    ;   refuse(Row, not_a_row)
    ).

% `[true]-1-P` is read as `([true]-1)-P`.
row_parts(Row, Key, Entry) :-
    nonvar(Row),
    Row = Left-Right,
    (   is_list(Left)
    ->  Key = Left, Entry = Right
    ;   row_parts(Left, Key, First), Entry = First-Right
    ).

% A column is truth(Holds, Fails), two goals, or values(Parent, ItsOwnVariables, Values).
columns([], _, _, _, _, []).
columns([Parent|Parents], Index, Keys, Outer, Entries, [Column|Columns]) :-
    must_keep_its_variables(Parent, Outer, Parents-Entries),
    findall(Value, ( member(Key, Keys), nth1(Index, Key, Value) ), Listed),
    sort(Listed, Values),
    column(Parent, Values, Outer, Keys-Index, Column),
    Next is Index+1,
    columns(Parents, Next, Keys, Outer, Entries, Columns).

column(Parent, Values, Outer, Keys-Index, Column) :-
    (   member(Value, Values), \+ memberchk(Value, [true, false])
    ->  (   value_variable(Parent, Outer, _)
        ->  variables_outside(Parent, Outer, Own),
            Column = values(Parent, Own, Values)
        ;   once(( member(Key, Keys), nth1(Index, Key, Value) )),
            refuse(Key, not_a_truth_value(Value, Parent))
        )
    ;   value_variable(Parent, Outer, Variable)     % its values may be `true` and `false`
    ->  test((Parent, Variable \== false), Outer, Column)
    ;   test(Parent, Outer, Column)
    ).

% A test with variables of its own holds if it has an answer.
test(Goal, Outer, truth(Holds, \+ Goal)) :-
    ( variables_outside(Goal, Outer, []) -> Holds = Goal ; Holds = (\+ \+ Goal) ).

must_keep_its_variables(Parent, Outer, Later) :-
    variables_outside(Parent, Outer, Own),
    (   ( Own == [] ; variables_within(Own, Later, []) )
    ->  true
    ;   refuse(Parent, shared_variable)
    ).

value_variable(Atom, Others, Variable) :-
    with_value(Atom, Variable, Atom),
    var(Variable),
    with_value(Atom, [], Rest),
    variables_outside(Variable, Rest-Others, [_]).

with_value(Module:Atom, Value, Module:Valued) :-
    !,
    with_value(Atom, Value, Valued).
with_value(Atom, Value, Valued) :-
    compound(Atom),
    compound_name_arguments(Atom, Name, Arguments),
    \+ current_op(_, _, Name),
    once(append(Front, [_], Arguments)),
    append(Front, [Value], Changed),
    compound_name_arguments(Valued, Name, Changed).

must_be_complete(Rows, Keys, Parents, Columns) :-
    trie_new(Seen),
    maplist(must_be_new(Seen), Rows, Keys),
    (   maplist(column_value, Columns, Key),
        \+ trie_lookup(Seen, Key, _)
    ->  refuse(table(_, _), missing_row(Key, Parents))
    ;   true
    ).

must_be_new(Seen, Row, Key) :-
    ( trie_insert(Seen, Key, true) -> true ; refuse(Row, repeated_row(Key)) ).

column_value(truth(_, _), true).
column_value(truth(_, _), false).
column_value(values(_, _, Values), Value) :- member(Value, Values).

row_clause(Columns, Child, Context, Key, Entry, (Head :- Body)) :-
    entry_head(Entry, row(Key), Child, Head),
    maplist(cell_goal, Columns, Key, Goals),
    body([Context|Goals], Body).

cell_goal(truth(Holds, Fails), Value, Goal) :-
    ( Value == true -> Goal = Holds ; Goal = Fails ).
cell_goal(values(Parent, Own, _), Value, Goal) :-
    with_value(Parent, Value, Valued),
    ( Own = [_] -> Goal = Valued ; Goal = (\+ \+ Valued) ).

% Which values a parent can take is known only to the grounding.
value_checks([], _, _) --> [].
value_checks([Column|Columns], Child, Context) -->
    (   { Column = values(Parent, _, Values) }
    ->  { with_value(Parent, Value, Valued),
          body([Context, Valued, '$cpd'(unlisted(Valued, Value, Values))], Body) },
        [(Child :- Body)]
    ;   []
    ),
    value_checks(Columns, Child, Context).

		 /*******************************
		 *             TREES            *
		 *******************************/

%!  tree_clauses(+Tree, +Child, +Context, -Clauses) is det.
%   A long path is named by a helper predicate, so that Clauses grow only with the leaves.
tree_clauses(Tree, Child, Context, Clauses) :-
    tree_parts(Tree, Tests, [], Entries, []),
    must_be_alike(Entries, Child, Context-Tests),
    guarded_context(Child, Context, Tests, Guarded),
    variables_within(Child-Context, Tests, Shared),
    variant_sha1(Tree-Child-Context, Hash),
    phrase(branch(Tree, [], tree(Child, Guarded, Shared, Hash), 0, _), Clauses).

tree_parts(Tree, Tests0, Tests, Entries0, Entries) :-
    (   subsumes_term(if(_, _, _), Tree)
    ->  Tree = if(Test, Then, Else),
        must_be_parent(Test),
        Tests0 = [Test|Tests1],
        tree_parts(Then, Tests1, Tests2, Entries0, Entries1),
        tree_parts(Else, Tests2, Tests, Entries1, Entries)
    ;   compound(Tree), compound_name_arity(Tree, if, _)
    ->  refuse(Tree, not_a_branch)
    ;   Tests0 = Tests,
        Entries0 = [Tree|Entries]
    ).

% Path has the goals that lead here, last first. The numbers count the helpers.
branch(Tree, Path, Whole, Count, Count) -->
    { \+ subsumes_term(if(_, _, _), Tree) },
    !,
    { Whole = tree(Child, Context, _, _),
      entry_head(Tree, leaf, Child, Head),
      reverse(Path, Goals),
      body([Context|Goals], Body) },
    [(Head :- Body)].
branch(Tree, Path, Whole, Count0, Count) -->
    { longest_path(Length), length(Path, Length) },
    !,
    { Whole = tree(_, _, Shared, Hash),
      Count1 is Count0+1,
      atomic_list_concat(['$branch', Count1, Hash], '_', Name),
      Helper =.. [Name|Shared],
      reverse(Path, Goals),
      body(Goals, Body) },
    [(Helper :- Body)],
    branch(Tree, [Helper], Whole, Count1, Count).
branch(if(Test, Then, Else), Path, Whole, Count0, Count) -->
    { Whole = tree(_, _, Shared, _),
      must_keep_its_variables(Test, Shared, Then-Else),
      test(Test, Shared, truth(Holds, Fails)) },
    branch(Then, [Holds|Path], Whole, Count0, Count1),
    branch(Else, [Fails|Path], Whole, Count1, Count).

		 /*******************************
		 *            ENTRIES           *
		 *******************************/

must_be_alike([First|Entries], Child, Others) :-
    (   member(Entry, Entries),
        ( is_list(First) -> \+ is_list(Entry) ; is_list(Entry) )
    ->  refuse(Entry, mixed_entries(First))
    ;   is_list(First), \+ value_variable(Child, Others, _)
    ->  refuse(Child, no_value_argument)
    ;   true
    ).

entry_head(Entry, Where, Child, Head) :-
    (   is_list(Entry)
    ->  maplist(share(Where), Entry, Values, Probabilities),
        must_be_distribution(Entry, Values, Probabilities, Where),
        maplist(with_value(Child), Values, Atoms),
        alternatives(Probabilities, Atoms, Head)
    ;   must_be_probability(Entry, Where),
        Head = (Entry::Child)
    ).

share(Where, Share, Value, Probability) :-
    (   nonvar(Share), Share = Value-Probability,
        \+ ( subsumes_term(_-1, Value), arg(1, Value, Name), \+ number(Name) )    % `dry-1-P`
    ->  must_be_probability(Probability, Where)
    ;   refuse(Share, not_a_share(Where))
    ).

must_be_distribution(Entry, Values, Probabilities, Where) :-
    msort(Values, Sorted),
    findall(Number,
            ( member(Known, Probabilities), ground(Known), \+ learnable(Known),
              evaluate(Known, Number) ),
            Numbers),
    sum_list(Numbers, Sum),
    (   Entry == []
    ->  refuse(Entry, no_values(Where))
    ;   append(_, [Value, Next|_], Sorted), Value == Next
    ->  refuse(Entry, repeated_value(Value, Where))
    ;   Sum > 1+1.0e-9
    ->  refuse(Entry, overfull(Sum, Where))
    ;   true
    ).

alternatives([Probability|Probabilities], [Atom|Atoms], Head) :-
    (   Atoms == []
    ->  Head = (Probability::Atom)
    ;   Head = (Probability::Atom ; Others),
        alternatives(Probabilities, Atoms, Others)
    ).
