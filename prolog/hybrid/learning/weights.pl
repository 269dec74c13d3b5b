:- module(hybrid_weights, [learnt_weights/2]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [list_to_set/2, member/2, nth0/3, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../builtins/arithmetic').
:- use_module('../cpd/parts', [learnable/1]).
:- use_module('../engine/choices').
:- use_module('../engine/plans', [conjuncts/2]).
:- use_module('../program/clauses').
:- use_module('../program/rewrite').
:- use_module('../program/store').
:- use_module('../syntax/values').
:- use_module('../syntax/writer').
:- use_module(written).

/** <module> The weights that a program leaves to be learnt

A *site* is one t(Start, Key...) in a clause. It stands for one weight, or, if it has keys, for one
weight for each of their values. It is site(Id, Index, Label, Head, Room): the Index-th of choice
Id, whose fixed heads leave Room. In a logistic form, Room is `none`.
*/

:- multifile hybrid_messages:fault/4.

%!  learnt_weights(+Module, -Weights) is det.
%   Within a grounding: each site of Module, and each value of its keys that has been reached, as
%   data for hybrid/bridge/learning.py.
learnt_weights(Module, Weights) :-
    findall(Clause, ( choice(Module, Id), has_sites(Module, Id), clause_of(Id, Clause) ), Found),
    ( is_model(Module) -> sort(Found, Clauses) ; list_to_set(Found, Clauses) ),
    setup_call_cleanup(
        trie_new(Reached),
        ( forall(reached(Id, Index, Keys, At), note_reached(Module, Id, Index, Keys, At, Reached)),
          findall(Weight, ( member(Clause, Clauses), weight(Module, Clause, Reached, Weight) ),
                  Weights) ),
        trie_destroy(Reached)).

% A compact form makes several choices of one clause.
clause_of(Id, Clause) :-
    ( Id = At-_, integer(At) -> Clause = At ; Clause = Id ).

choice(Module, Id) :-
    is_model(Module),
    !,
    Module:choice(Id, _, _, _, _).
choice(Module, Id) :-
    hybrid_clauses:host_choice(Id, _, _, _, Heads),
    \+ \+ ( member(Head, Heads), definition(Module, Head, _, host) ; member(\+ _, Heads) ).
choice(Module, Reference) :-
    current_predicate(Module:(::)/2),
    clause(Module:'::'(_, _), _, Reference).
choice(_, Id) :-                        % one that another module keeps to itself
    reached(Id, _, _, _).

has_sites(Module, Id) :-
    stored_cores(Module, Id, Cores),
    \+ \+ site(Cores, _).

% The weights of a logistic form stand in its body, which computes its label.
stored_cores(Module, Id, [choice(Id, Instance, Required, Labels, Heads)|Clauses]) :-
    program_choice(Module, Id, Instance, Required, Labels, Heads),
    (   Labels = [Label], var(Label), Heads = [Head],
        definition(Module, Head, Home, _),
        clause_source(Home, Head, _, Body, Call),
        call(Call),
        conjunct(Body, '$choose'(Id, _, Instance))
    ->  Clauses = [clause(Head, Body)]
    ;   Clauses = []
    ).

conjunct(Body, Goal) :-
    conjuncts(Body, Goals),
    member(Conjunct, Goals),
    nonvar(Conjunct),
    Conjunct = Goal.

site(Cores, site(Id, Index, Label, Head, Room)) :-
    member(choice(Id, _, _, Labels, Heads), Cores),
    (   Labels = [Computed], var(Computed), Heads = [Head],
        member(clause(_, Body), Cores),
        conjunct(Body, '$logistic'(_, Terms, _))
    ->  Room = none,
        nth_learnable(Terms, 0, Index, term(Label, _, _))
    ;   room(Labels, Room),
        pairs_keys_values(Pairs, Labels, Heads),
        nth_learnable(Pairs, 0, Index, Label-Head)
    ).

% Counts only the items whose first argument is learnable.
nth_learnable([First|Items], Count, Index, Item) :-
    (   arg(1, First, Label), learnable(Label)
    ->  (   Index = Count, Item = First
        ;   Next is Count+1, nth_learnable(Items, Next, Index, Item)
        )
    ;   nth_learnable(Items, Count, Index, Item)
    ).

room(Labels, Room) :-
    findall(Value, ( member(Label, Labels), \+ learnable(Label), value(Label, Value) ), Values),
    sum_list(Values, Sum),
    Room is max(0.0, 1.0-Sum).

value(Expression, Value) :-
    ground(Expression),
    catch(( evaluate(Expression, Number), Value is float(Number) ), error(_, _), fail).

reached(Id, Index, Keys, At) :-
    found_choice(choice(_, Id, At, Weights, _)),
    (   Weights = [open(t(Form))], subsumes_term(logistic(_, _), Form)
    ->  Form = logistic(_, Terms),
        member(weight(Index, Label, _), Terms)
    ;   findall(Open, member(open(Open), Weights), Labels),
        nth0(Index, Labels, Label)
    ),
    Label =.. [t, _|Keys].

note_reached(Module, Id, Index, Keys, At, Reached) :-
    (   trie_lookup(Reached, key(Id, Index, Keys), _)
    ->  true
    ;   \+ ground(Keys)
    ->  throw(error(hybrid(unbound_weight_key), hybrid_at(At, clause)))
    ;   trie_insert(Reached, choice(Id), true), \+ has_sites(Module, Id)
    ->  throw(error(hybrid(computed_weight), hybrid_at(At, clause)))
    ;   trie_insert(Reached, key(Id, Index, Keys), true)
    ).

weight(Module, Clause, Reached, Weight) :-
    (   written_clause(Clause, Term, Bindings, _, _)
    ->  core_clauses(Term, Clause, Cores),
        At = Clause
    ;   stored_cores(Module, Clause, Cores),
        Bindings = [],
        At = 0
    ),
    findall(Site-Bindings, site(Cores, Site), Sites),
    findall(Order-Data,
            ( nth0(Number, Sites, Site-Names),
              site_weight(Site, Names, Reached, At, Number, Order, Data) ),
            Found),
    keysort(Found, Sorted),
    member(_-Weight, Sorted).

site_weight(site(Id, Index, Label, Head, Room), Names, Reached, At, Number, Order,
            [Key, At, Number, LabelText, HeadText, Start, Room, Values]) :-
    Label =.. [t, Written|Keys],
    start(Written, Room, Label, At, Start),
    term_variables(Keys, Variables),
    findall(Place-Name,
            ( member(Name=Named, Names), nth0(Place, Variables, Variable), Variable == Named ),
            Wanted),
    (   Order = [],
        ( Variables == [] -> Values = [] ; Values = any )
    ;   Variables \== [],
        trie_gen(Reached, key(Id, Index, Keys), _),
        Order = Variables,
        findall([Name, Text],
                ( member(Place-Name, Wanted), nth0(Place, Variables, Value),
                  operand_text(Value, Text) ),
                Values)
    ),
    format(atom(IdText), '~w', [Id]),
    term_value(Keys, KeyValues),
    Key = [IdText, Index, KeyValues],
    named_text(Label, Names, LabelText),
    named_text(Head, Names, HeadText).

start(Written, Room, Label, At, Start) :-
    (   \+ ground(Written)
    ->  Start = none
    ;   value(Written, Start), ( Room == none -> abs(Start) < inf ; Start >= 0, Start =< 1 )
    ->  true
    ;   throw(error(hybrid(bad_start(Label)), hybrid_at(At, like(Label))))
    ).

operand_text(Value, Text) :-
    term_text(Value, Plain),
    (   ( number(Value), Value >= 0 ; string(Value) ; is_list(Value)
        ; callable(Value), functor(Value, Name, _), \+ current_op(_, _, Name),
          sub_atom(Plain, 0, 1, _, First), ( First == '\'' ; char_type(First, alpha) )
        )
    ->  Text = Plain
    ;   format(string(Text), '(~w)', [Plain])
    ).

named_text(Term, _, Text) :-
    ground(Term),
    !,
    term_text(Term, Text).
named_text(Term, Names, Text) :-
    copy_term(Term-Names, Copy-Copies),
    maplist(name_variable, Copies),
    term_singletons(Copy, Anonymous),
    maplist(=('$VAR'('_')), Anonymous),
    numbervars(Copy, 0, _),
    format(string(Text), '~W', [Copy, [quoted(true), numbervars(true)]]).

name_variable(Name=Variable) :-
    ignore(Variable = '$VAR'(Name)).

hybrid_messages:fault(bad_start(Label), 'ModelError',
                      "~w does not give a probability to start from"-[term(Label)],
                      "write a number from 0 to 1, as in t(0.3), or t(_) for a random start").
hybrid_messages:fault(unbound_weight_key, 'ModelError',
                      "a variable that tells this clause's weights apart has no value",
                      "t(_,X) is one weight for each value of X, so the call or the body must bind X").
hybrid_messages:fault(computed_weight, 'ModelError',
                      "this clause computes a weight that is to be learnt",
                      "write t(_) before the head itself; t(_,X) is one weight for each value of X").
