:- module(hybrid_interpreter, [answers/4, all_proofs/4]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload('../cpd/logistic', [logistic_row/6]).
:- use_module('../builtins/forms').
:- use_module('../program/rewrite').
:- use_module(aggregates).
:- use_module(analysis).
:- use_module(attempts).
:- use_module(choices).
:- use_module(collections).
:- use_module(explanations).
:- use_module(limits).
:- use_module(native).
:- use_module(plans).
:- use_module(reducers).
:- use_module(reductions).
:- use_module(routes).
:- use_module(run).
:- use_module(tables).
:- use_module(watch).

/** <module> The tabled meta-interpreter

solve//2 proves a body and collects the literals under which that proof holds. It is tabled on
goals, not on proofs: each proof of a goal is recorded as a rule for the goal's atom, and callers
see only the atom. So any positive recursion ends, and the explanations stay polynomial.

The context is in(Module, At, Order, Cut). Order is `set` where only the set of answers matters.
Under findall/3 and before a cut it is ordered(How, Ancestry), and goals are resolved one proof
at a time, as Prolog would; How is `all`, `first` or `distinct`.
*/

:- set_prolog_flag(optimise, true).

%!  answers(+Goal, +Module, +At, -Answers) is det.
%   Answers has Instance-Literal for each distinct answer of the body Goal.
answers(Goal, Module, At, Answers) :-
    all_proofs(Goal, Module, At, Proofs),
    merge_proofs(Proofs, Answers).

%!  all_proofs(+Goal, +Module, +At, -Proofs) is det.
%   Proofs has Instance-Literals for each proof of the body Goal.
all_proofs(Goal, Module, At, Proofs) :-
    complete_proofs(Goal, Goal, in(Module, At, set, none), Proofs).

		 /*******************************
		 *            BODIES            *
		 *******************************/

solve(Goal, in(_, At, _, _)) -->
    { var(Goal) },
    !,
    { throw(error(hybrid(unbound_goal(Goal)), hybrid_at(At, clause))) }.
solve(true, _) --> !.
solve((A, B), In) --> !, solve(A, In), solve(B, In).
solve((A ; B), In) -->
    !,
    (   { nonvar(A), A = (If -> Then) }
    ->  conditional(If, Then, B, first, In)
    ;   { nonvar(A), A = (If *-> Then) }
    ->  conditional(If, Then, B, all, In)
    ;   ( solve(A, In) ; solve(B, In) )
    ).
solve((If -> Then), In) --> !, conditional(If, Then, fail, first, In).
solve((If *-> Then), In) --> !, solve((call(If), Then), In).
solve(\+ Goal, In) --> !, negation(Goal, In).
solve(!, in(_, At, _, Cut)) --> !, cut(Cut, At).
solve(call(Goal), In) --> !, opaque(Goal, In).
solve('$choose'(Id, Pick, Instance), in(Module, At, _, _)) -->
    !,
    { choice_literal(Module, Id, Pick, Instance, At, Literal) },
    add_coin(Literal).
solve('$logistic'(Instance, Terms, Label), In) -->
    !,
    { arg(2, In, At), logistic_row(parent_answers(In), Instance, Terms, At, Label, Literal) },
    add_literal(Literal).
solve('$shared'(Goal), In) --> { In = in(_, _, set, _) }, !, tabled_body(Goal, In).
solve('$reduce'(Collect, After), In) --> !, reduce(Collect, After, In).
solve('$record'(Atom), _, Literals, _) :- !, add_rule(Atom, Literals), fail.
solve('$item'(Items, Value), _) --> !, { member(Value-Literals, Items) }, add_literals(Literals).
solve(Goal, In) -->
    { In = in(Module, At, _, _), route(Goal, Module, At, Route) },
    follow(Route, Goal, In).

% Only in a sample is a coin known to be true or false.
add_coin(1, Literals, Literals) :- !.
add_coin(Coin, Literals, [Coin|Literals]) :- Coin \== -1.

add_literals(New, Literals0, Literals) :-
    append(New, Literals0, Literals).

follow(native(Call), _, _) -->
    { call(Call) }.
follow(watched(Call, Traits, Home), Goal, In) -->
    { In = in(_, _, Order, _), attempt(Order, Goal, Call, Traits, Outcome) },
    (   { Outcome == proved }
    ->  []
    ;   { give_up(Outcome, Goal, Home) },
        solve(Goal, In)
    ).
follow(interpreted(Home, Clauses), Goal, In) -->
    { In = in(_, At, Order, _) },
    (   { Order == set }
    ->  tabled_goal(Goal, Home, Clauses, At)
    ;   in_order(Goal, Home, Clauses, In)
    ).
follow(varies, Goal, In) -->
    { In = in(Module, _, _, _), meaning(Goal, Module, Meaning) },
    meant(Meaning, Goal, In).

meant(in(Module, Goal), _, in(_, At, Order, Cut)) -->
    !,
    solve(Goal, in(Module, At, Order, Cut)).
meant(open, Goal, in(_, At, _, _)) -->
    !,
    { throw(error(hybrid(unbound_goal(Goal)), hybrid_at(At, clause))) }.
meant(defined(Home, model), Goal, In) -->
    !,
    { In = in(_, At, _, _), predicate_route(model, Goal, Home, Home, At, Route) },
    follow(Route, Goal, In).
meant(Meaning, Goal, In) -->
    { natively(Goal, In, Outcome) },
    (   { Outcome == proved }
    ->  []
    ;   { ( Goal = _:Plain -> true ; Plain = Goal ) },
        uncertain_meta(Plain, Meaning, In)
    ).

% Outcome is `proved` for each native solution, and something else, last, if that will not do.
natively(Goal, in(Module, At, Order, _), Outcome) :-
    (   certain_traits(Goal, Module, Traits)
    ->  native_goal(Goal, Module, At, Call),
        attempt(Order, Goal, Call, Traits, Outcome)
    ;   Outcome = uncertain
    ).

% A builtin or a host's predicate, some of whose arguments are uncertain goals.
uncertain_meta(findall(Template, Goal, List), _, In) -->
    !,
    { items(Template, Goal, In, Items),
      must_be_list(List, In),
      collected_list(Items, List, Literal) },
    add_literal(Literal).
uncertain_meta(distinct(Witness, Goal), _, in(Module, At, _, _)) -->
    !,
    { ordered(distinct, Order),
      complete_proofs(Witness, Goal, in(Module, At, Order, none), Proofs),
      merge_proofs(Proofs, Answers),
      member(Witness-Literal, Answers) },
    add_literal(Literal).
uncertain_meta(possible(Goal), _, in(Module, At, _, _)) -->
    !,
    {   run_option(elsewhere(Ask)), call(Ask, Goal, Module, Found), Found =.. [_, Instances]
    ->  member(Goal, Instances)
    ;   answers(Goal, Module, At, Answers),
        member(Goal-_, Answers)
    }.
uncertain_meta(catch(Goal, Catcher, Recovery), _, In, Literals0, Literals) :-
    !,
    catch(opaque(Goal, In, Literals0, Literals), Ball,
          (   catches(Catcher, Ball)
          ->  In = in(Module, At, _, _),
              must_throw_in_every_world(Goal, Recovery, Module, At),
              opaque(Recovery, In, Literals0, Literals)
          ;   throw(Ball)
          )).
uncertain_meta(Goal, Meaning, In) -->
    { Meaning \= defined(_, host), aggregation(Goal, Template, Each, Aggregation) },
    !,
    { In = in(Module, At, _, _),
      items(Template, Each, In, Items),
      catch(aggregated(Aggregation, Items, Module, Literal, After), error(Formal, Where),
            located(Formal, Where, At, Goal)) },
    add_literal(Literal),
    solve(After, In).
uncertain_meta(Goal, Meaning, In) -->
    { Meaning \= defined(_, host), by_findall(Goal, Equivalent) },
    !,
    solve(Equivalent, In).
uncertain_meta(Goal, Meaning, In) -->
    { In = in(Module, At, _, _),
      handed_over(Meaning, Goal, Module, At, Home:Passed),
      interpreted_route(Passed, Home, Route) },
    follow(Route, Passed, In).

must_be_list(List, in(_, At, _, _)) :-
    catch(must_be(list_or_partial_list, List), error(Formal, Where),
          located(Formal, Where, At, findall(_, _, _))).

		 /*******************************
		 *      GOALS AND CLAUSES       *
		 *******************************/

tabled_goal(Goal, Home, Clauses, At) -->
    { tabled_atom(Home, Goal, Clauses, At, Atom) },
    add_literal(Atom).

tabled_body(Goal, in(Module, At, _, _)) -->
    tabled_goal('$any'(Goal), Module, clauses(true, At, call(Goal), plain), At).

tabled_atom(Home, Goal, Clauses, At, Atom) :-
    Clauses = clauses(_, _, _, Shape),
    tabled_answer(resolve(Clauses, Goal, Home, set), Shape, Goal, Home, At, Atom).

resolve(clauses(Call, At, Body, Shape), Goal, Home, Order, At) -->
    { atom(Shape) },
    !,
    { call(Call) },
    clause_body(Body, Goal, in(Home, At, Order, none)).
resolve(clauses(Call, At, Body, Shape), Goal, Home, Order, At) -->
    guarded(Call, Body, Goal, in(Home, At, Order, _), Rest),
    clause_body(Rest, Goal, in(Home, At, Order, none)),
    (   { memberchk(inhibited, Shape) }
    ->  { inhibitor(Goal, Inhibitor) },
        negation(Inhibitor, in(Home, At, Order, none))
    ;   []
    ).

clause_body('$chance'(Id, Probability), Goal, in(_, At, _, _)) -->
    !,
    { chance_literal(Id, Probability, Goal, At, Literal) },
    add_coin(Literal).
clause_body(Body, _, In) -->
    solve(Body, In).

% A body that is called is like a clause of its own: a cut in it stays local.
opaque(Goal, in(Module, At, Order, _)) -->
    (   { nonvar(Goal), control(Goal, _, _, _), needs_plan(Goal) }
    ->  guarded(true, Goal, Goal, in(Module, At, Order, _), Rest)
    ;   { Rest = Goal }
    ),
    solve(Rest, in(Module, At, Order, none)).

% One proof at a time. A recursion that turns out to loop gives each answer once instead.
in_order(Goal, Home, Clauses, In) -->
    { In = in(_, At, ordered(How, Ancestry), _) },
    (   { answers_once(Goal, Home) ; How == distinct, Ancestry = ancestry(3, _) }
    ->  { complete_atoms(Goal, Home, Clauses, At, Answers), member(Atom-Goal, Answers) },
        add_literal(Atom)
    ;   { Ancestry = ancestry(0, _) }
    ->  { descend(Ancestry, Goal, At, Below),
          Resolve = resolve(Clauses, Goal, Home, ordered(How, Below), _, [], Literals),
          attempt(ordered(How, _), Goal-Literals, hybrid_interpreter:Resolve, [open], Outcome) },
        (   { Outcome == proved }
        ->  add_literals(Literals)
        ;   { give_up(Outcome, Goal, Home) },
            in_order(Goal, Home, Clauses, In)
        )
    ;   { count_step(Goal, At),
          catch(descend(Ancestry, Goal, At, Below), hybrid_signal(loops(_)),
                throw(hybrid_signal(loops_in(Home, Goal)))) },
        resolve(Clauses, Goal, Home, ordered(How, Below), _)
    ).

ordered(How, ordered(How, Ancestry)) :-
    new_ancestry(Ancestry).

		 /*******************************
		 *             CUTS             *
		 *******************************/

% Find a clause and prove its body up to the last cut. A cut takes effect when execution
% backtracks into it. After uncertain goals it cannot, since the alternatives matter in the
% worlds where those fail; so it is refused if there turns out to be one.
guarded(Call, Body, Goal, in(Home, At, Order0, Cut), Rest, Literals0, Literals) :-
    next_in_run(steps, 1, Id),
    Cut = cut(Id, none),
    (   Order0 = ordered(_, Ancestry)
    ->  Order = ordered(first, Ancestry)
    ;   ordered(first, Order)
    ),
    catch(( call(Call),
            no_uncertain_cut(Cut),
            plan(Body, Goal, Guard, Rest),
            solve(Guard, in(Home, At, Order, Cut), [], Own),
            no_uncertain_cut(Cut) ),
          hybrid_signal(cut(Id)),
          fail),
    append(Own, Literals0, Literals).

cut(Cut, At, Literals, Literals) :-
    Cut = cut(Id, _),
    no_uncertain_cut(Cut),
    (   Literals == []
    ->  ( true ; throw(hybrid_signal(cut(Id))) )
    ;   ( true ; nb_setarg(2, Cut, passed(At)), fail )
    ).

no_uncertain_cut(cut(_, State)) :-
    (   State = passed(At)
    ->  throw(error(hybrid(uncertain_cut), hybrid_at(At, like(!))))
    ;   true
    ).

		 /*******************************
		 *    NEGATION AND CONDITIONS   *
		 *******************************/

negation(Goal, in(Module, _, _, _)) -->
    { known_answer(Goal, Module, Literal) },
    !,
    { Negation is -Literal },
    add_literal(Negation).
negation(Goal, In) -->
    { In = in(Module, At, _, _),
      (   is_interpreted(Goal, Module)
      ->  Outcome = uncertain
      ;   Test = (\+ Goal -> Holds = true ; Holds = false),
          once(natively(Test, in(Module, At, set, none), Outcome))
      ) },
    (   { Outcome == proved }
    ->  { Holds == true }
    ;   { some_answer(Goal, In, Literal), Negation is -Literal },
        add_literal(Negation)
    ).

% Literal holds where Goal has an answer. If Goal depends on a table that is still being
% filled, its answers are not all known, so a table of its own collects them as they come.
some_answer(Goal, in(Module, At, _, _), Literal) :-
    run_field(epoch, Epoch),
    (   proofs([], Goal, in(Module, At, set, none), Proofs)
    ->  findall(Literals, member(_-Literals, Proofs), Conjunctions),
        disjunction(Conjunctions, Literal),
        (   is_interpreted(Goal, Module), is_small(Goal), ground(Goal)
        ->  note(holds(Epoch, Module, Goal, Literal))
        ;   true
        )
    ;   copy_term_nat(Goal, Plain),
        variant_sha1(Module:Plain, Hash),
        answer_atom(some(Epoch), Hash, Literal, _),
        note(negated(Literal, At)),
        Record = ( call(Plain), '$record'(Literal) ),
        forall(reset(tabled_atom(Module, '$any'(Hash), clauses(true, At, Record, plain), At, _),
                     _, _),
               true)
    ).

known_answer(Goal, Module, Literal) :-
    is_small(Goal),
    ground(Goal),
    run_field(epoch, Epoch),
    noted(holds(Epoch, Module, Goal, Literal)).

parent_answers(In, Parent, Answers) :-
    In = in(Module, At, _, _),
    (   ground(Parent)
    ->  ( known_answer(Parent, Module, Literal) -> true ; some_answer(Parent, In, Literal) ),
        Answers = [Parent-Literal]
    ;   answers(Parent, Module, At, Answers)
    ).

% On a certain condition this is Prolog's if-then-else, and otherwise (If, Then ; \+ If, Else).
conditional(If, Then, Else, How, In) -->
    { certain_condition(If, How, In, Holds) },
    (   { Holds == true }
    ->  solve(Then, In)
    ;   { Holds == false }
    ->  solve(Else, In)
    ;   (   opaque(If, In), solve(Then, In)
        ;   { Else \== fail }, negation(If, In), solve(Else, In)
        )
    ).

certain_condition(If, How, in(Module, At, Outer, _), Holds) :-
    ordered(How, Order),
    In = in(Module, At, Order, none),
    (   How == first
    ->  Test = ( If -> Native = true ; Native = false )
    ;   Test = ( If *-> Native = true ; Native = false )
    ),
    natively(Test, In, Outcome),
    (   Outcome == proved
    ->  Holds = Native
    ;   How == first,
        proofs([], If, in(Module, At, set, none), Proofs),
        \+ member(_-[_|_], Proofs),
        \+ is_uncertain_elsewhere(Proofs, Outer, If, Module)
    ->  ( opaque(If, In, [], []) -> Holds = true ; Holds = false )
    ;   Holds = uncertain
    ).

% In a sample, no proof shows a coin. That matters only if there may be a second one.
is_uncertain_elsewhere([_|More], Order, If, Module) :-
    run_option(elsewhere(Ask)),
    ( More \== [] ; Order = ordered(all, _) ),
    !,
    \+ call(Ask, If, Module, certain(_)).

		 /*******************************
		 *          COLLECTIONS         *
		 *******************************/

reduce(Collect, After, In) -->
    { In = in(Module, _, _, _) },
    (   { \+ meaning(Collect, Module, defined(_, model)),
          \+ meaning(Collect, Module, defined(_, host)),
          as_findall(Collect, After, findall(Template, Each, List), Uses),
          \+ certain_traits(Each, Module, _),
          reducers(Uses, List, Module, Reducers, Rewritten) }
    ->  { items(Template, Each, In, Items),
          arg(2, In, At),
          catch(reduced_values(Reducers, Items, Literal), error(Formal, Where),
                located(Formal, Where, At, Collect)) },
        add_literal(Literal),
        solve(Rewritten, In)
    ;   solve((Collect, After), In)
    ).

items(Template, Goal, in(Module, At, Outer, _), Items) :-
    (   Outer = ordered(_, Ancestry)
    ->  Order = ordered(all, Ancestry)
    ;   ordered(all, Order)
    ),
    complete_proofs(Template, Goal, in(Module, At, Order, none), Items).

% Proofs has Template-Literals for each proof. Fails if Goal needs a table that is incomplete.
proofs(Template, Goal, In, Proofs) :-
    completed(Template-Literals, opaque(Goal, In, [], Literals), Proofs).

complete_proofs(Template, Goal, In, Proofs) :-
    (   proofs(Template, Goal, In, Found)
    ->  Proofs = Found
    ;   arg(2, In, At),
        throw(error(hybrid(collection_cycle(Goal)), hybrid_at(At, clause)))
    ).

complete_atoms(Goal, Home, Clauses, At, Answers) :-
    (   completed(Atom-Goal, tabled_atom(Home, Goal, Clauses, At, Atom), Found)
    ->  keysort(Found, Answers)
    ;   throw(error(hybrid(collection_cycle(Goal)), hybrid_at(At, clause)))
    ).
