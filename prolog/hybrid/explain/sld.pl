:- module(hybrid_sld, [sld_tree/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../engine/plans').
:- use_module('../program/clauses').
:- use_module(steps).

/** <module> A query's SLD tree, at a size that can be read

A derived goal is resolved with its clauses only once: where it comes again it takes the answers
of its table, so the tree of a cyclic program is finite. Builtins, negations and predicates with
cuts take their answers in one step.

A small tree is drawn `whole`. Of a larger one we draw a `spine`: one branch that succeeds, with
a few stubs beside each of its nodes.
*/

max_nodes(36).
max_branches(whole, 6).
max_branches(spine, 100).

%!  sld_tree(+Goal, +Scope, -Tree) is det.
%   Tree is [Nodes, Rules], where Rules has [Line, Text] for each rule that it names. Nodes has
%   [Id, Parent, Step, Goals, State, Table] for each node, the root being 0. Step is the text of
%   the edge that leads to it, and Goals are texts. State is `resolved`, `proved`, `more` if the
%   tree is cut off here, or `repeat` if node Table has the same first goal. One that is resolved
%   or repeated and has no children fails.
sld_tree(Goal, scope(Module, Inferences), [Nodes, Rules]) :-
    body_goals(Goal, Goals),
    placed(Goals, Module, 0, [], Placed),
    Root = node(0, -1, open, branch("", Placed, [])),
    once(( member(Mode, [whole, spine]), grow([Root], 1, [], Mode-Inferences, Found) )),
    pairs_keys_values(Found, Nodes, Places),
    sort(Places, Distinct),
    findall([Line, Text], ( member(At, Distinct), clause_text(At, Line, Text) ), Rules).

placed([], _, _, Rest, Rest).
placed([Goal|Goals], Module, At, Rest, [goal(Goal, Module, At)|Placed]) :-
    placed(Goals, Module, At, Rest, Placed).

% Breadth first. Fails if the tree is too large to be whole.
grow([], _, _, _, []).
grow([node(Id, Parent, Fate, Branch)|Queue0], Next0, Tables0, Setting, [Node-At|Nodes]) :-
    Branch = branch(Step, Goals, Names),
    Node = [Id, Parent, Step, Texts, State, Table],
    ( Goals = [goal(_, _, At)|_] -> true ; At = 0 ),
    findall(Text, ( member(goal(Goal, _, _), Goals), goal_text(Goal, Names, Text) ), Texts),
    outcome(Fate, Branch, Next0, Tables0, Setting, How, Shown),
    recorded(How, Id, State, Table, Tables0, Tables),
    children(Shown, Id, Next0, Next, Children),
    append(Queue0, Children, Queue),
    grow(Queue, Next, Tables, Setting, Nodes).

outcome(omitted, _, _, _, _, How, Shown) => How-Shown = more-[].
outcome(_, branch(_, [], _), _, _, _, How, Shown) => How-Shown = proved-[].
outcome(fails, _, _, _, _, How, Shown) => How-Shown = resolved-[].
outcome(stub, _, _, _, _, How, Shown) => How-Shown = more-[].
outcome(open, branch(_, Goals, Names), Count, Tables, Mode-Inferences, How, Shown) =>
    (   max_nodes(Max), Count >= Max
    ->  Mode == spine,
        How-Shown = more-[]
    ;   expansion(Goals, Names, Tables, Inferences, How, Generator)
    ->  max_branches(Mode, Most),
        Enough is Most+1,
        findall(Branch, limit(Enough, call(Generator, Branch)), Branches),
        shown(Mode, Branches, Most, Inferences, Shown)
    ;   How-Shown = more-[]
    ).

recorded(first(Goal), Id, resolved, 0, Tables, [Goal-Id|Tables]) :- !.
recorded(repeat(Table), _, repeat, Table, Tables, Tables) :- !.
recorded(State, _, State, 0, Tables, Tables).

children([], _, Next, Next, []).
children([Fate-Branch|Shown], Parent, Id, Next, [node(Id, Parent, Fate, Branch)|Children]) :-
    Following is Id+1,
    children(Shown, Parent, Following, Next, Children).

		 /*******************************
		 *     THE BRANCHES TO SHOW     *
		 *******************************/

% Shown has Fate-Branch pairs. Only an `open` branch is followed.
shown(whole, Branches, Most, _, Shown) :-
    length(Branches, Count),
    Count =< Most,
    findall(open-Branch, member(Branch, Branches), Shown).
shown(spine, [], _, _, []).
shown(spine, [First|Rest], _, Inferences, Shown) :-
    (   append(Before, [Spine|After], [First|Rest]),
        prospect(Inferences, Spine, Fate-_),
        Fate == stub
    ->  true
    ;   Before-Spine-After = []-First-Rest
    ),
    append(Before, After, Others),
    (   Others = [_, _, _|_]
    ->  Others = [Sibling|_],
        ( Before == [] -> Left-Right = []-[Sibling] ; Left-Right = [Sibling]-[] ),
        More = [omitted-branch("and more", [], [])]
    ;   Left-Right-More = Before-After-[]
    ),
    maplist(prospect(Inferences), Left, LeftStubs),
    maplist(prospect(Inferences), Right, RightStubs),
    append(RightStubs, More, Last),
    append(LeftStubs, [open-Spine|Last], Shown).

prospect(Inferences, Branch, Fate-Branch) :-
    Branch = branch(_, Placed, _),
    (   Placed = [goal(_, Module, At)|_],
        maplist(called_from(Module), Placed, Goals),
        conjunction(Goals, Body),
        bounded_answers(Body, scope(Module, Inferences), At, Answers),
        Answers == []
    ->  Fate = fails
    ;   Fate = stub
    ).

called_from(Module, goal(Goal, Home, _), Call) :-
    ( Home == Module -> Call = Goal ; Call = Home:Goal ).

		 /*******************************
		 *           ONE STEP           *
		 *******************************/

% Generator gives each branch(Step, Goals, Names). Fails if the step is too much work.
expansion([goal(Goal, Module, At)|Rest], Names, Tables, Inferences, How, Generator) :-
    ( member(Earlier-Table, Tables), Earlier =@= Goal -> Known = repeat(Table) ; Known = resolved ),
    (   nonvar(Goal), Goal = (Left ; Right), \+ conditional(Left)
    ->  How = resolved,
        Generator = side([Left, Right], Module, At, Rest, Names)
    ;   Known == resolved,
        unfolds(Goal, Module, Home),
        is_pure(Goal, Home)
    ->  ( is_derived(Goal, Home) -> How = first(Goal) ; How = resolved ),
        Generator = resolvent(Goal, Home, Rest, Names)
    ;   How = Known,
        bounded_answers(Goal, scope(Module, Inferences), At, Answers),
        Generator = answer(Goal, Answers, Rest, Names)
    ).

conditional(Goal) :-
    nonvar(Goal),
    ( Goal = (_ -> _) ; Goal = (_ *-> _) ).

is_derived(Goal, Home) :-
    \+ \+ ( written_clause(Goal, Home, Clause), arg(2, Clause, [_|_]) ).

is_pure(Goal, Home) :-
    \+ is_inhibited(Home, Goal),
    \+ ( rule_body(Home, Goal, Body), sub_term(Part, Body), has_no_tree(Part) ).

% The other goals whose names begin with `$` belong to compact conditional probabilities.
has_no_tree(Part) :-
    Part == !.
has_no_tree(Part) :-
    compound(Part),
    compound_name_arity(Part, Name, _),
    sub_atom(Name, 0, _, _, $),
    \+ memberchk(Name, ['$chance', '$choose']).

side(Sides, Module, At, Rest, Names, branch("", Goals, Names)) :-
    member(Side, Sides),
    body_goals(Side, Own),
    placed(Own, Module, At, Rest, Goals).

resolvent(Goal, Home, Rest, Names0, branch(Step, Goals, Names)) :-
    written_clause(Goal, Home, clause(At, Body, Coin, Own)),
    placed(Body, Home, At, Rest, Goals),
    with_names(Own, Goal-Goals, Names0, Names),
    (   Body == []
    ->  goal_text(Goal, Names, Clause)
    ;   clause_line(At, Line),
        ( Line == 0 -> Clause = "rule" ; format(string(Clause), 'line ~d', [Line]) )
    ),
    (   Coin = coin(Probability, _)
    ->  label_text(Probability, Names, Label),
        atomics_to_string([Label, '::', Clause], Step)
    ;   Step = Clause
    ).

label_text(Probability, Names, Text) :-
    (   float(Probability)
    ->  format(string(Text), '~4g', [Probability])
    ;   goal_text(Probability, Names, Text)
    ).

answer(Goal, Answers, Rest, Names, branch(Step, Rest, Names)) :-
    ( ground(Goal) -> Binds = false ; Binds = true ),
    member(Goal-_, Answers),
    ( Binds == true -> goal_text(Goal, Names, Step) ; Step = "" ).
