:- module(hybrid_messages,
          [ explanation/2,              % +Exception, -Explanation
            warn/1,                     % +Error
            misspelt_declarations/2     % +Model, -Explanations
          ]).
:- use_module(library(lists), [member/2]).
:- autoload(library(apply), [maplist/3]).
:- use_module(program/store).
:- use_module(python).
:- use_module(suggestions).
:- use_module(syntax/causes).
:- use_module(syntax/positions).
:- use_module(syntax/writer).

/** <module> The wording of errors

An error is error(hybrid(Fault), hybrid_at(At, Culprit)), or an ISO error with that context. Its
explanation is -(Class, Message, Positions, Hint), where Class names a class of hybrid/errors.py.
*/

:- multifile fault/4.

%!  explanation(+Exception, -Explanation) is det.
explanation(error(Formal, Context), -(Class, Message, Positions, Hint)) :-
    nonvar(Formal),
    !,
    (   subsumes_term(hybrid_at(_, _), Context),
        Context = hybrid_at(At, Culprit),
        position(At, Culprit, Position)
    ->  Here = [Position]
    ;   Here = []
    ),
    (   Formal = hybrid(python(Class, Message, Own, Hint))
    ->  ( Own == [] -> Positions = Here ; Positions = Own )
    ;   Positions = Here,
        (   Formal = hybrid(Fault),
            fault(Fault, Class, Said, Hinted)
        ->  true
        ;   Class = 'ModelError',
            iso_fault(Formal, Context, Said, Hinted)
        ),
        worded(Said, Message),
        worded(Hinted, Hint)
    ).
explanation(Ball, Explanation) :-
    explanation(error(hybrid(thrown(Ball)), _), Explanation).

%!  warn(+Error) is det.
%   Tell the user of Error, and go on.
warn(Error) :-
    explanation(Error, Explanation),
    python('hybrid.bridge.prolog:warn_of'(Explanation), _).

worded(Format-Arguments, Text) :-
    !,
    maplist(shown, Arguments, Shown),
    format(string(Text), Format, Shown).
worded(Text, Text).

shown(term(Term), "a variable") :-
    var(Term),
    !.
shown(term(Term), Text) :-
    !,
    (   acyclic_term(Term), '$term_size'(Term, 60, _)
    ->  term_text(Term, Text)
    ;   format(string(Text), '~W', [Term, [quoted(true), max_depth(8)]])
    ).
shown(predicate(Head), Text) :-
    !,
    (   Head = _:_
    ->  shown(term(Head), Text)
    ;   functor(Head, Name, Arity),
        format(string(Text), '~q/~d', [Name, Arity])
    ).
shown(each(Terms), Text) :-
    !,
    findall(One, ( member(Term, Terms), shown(term(Term), One) ), Texts),
    atomic_list_concat(Texts, ', ', Text).
shown(Text, Text).

%!  fault(+Fault, -Class, -Message, -Hint) is semidet.
%   Hook. Message and Hint are strings or Format-Arguments, where an argument may be term(Term),
%   each(Terms) or predicate(Head).
fault(syntax(What), 'ParseError', "syntax error: ~w"-[Cause], Hint) :-
    syntax_cause(What, Cause, Hint).
fault(goal_syntax(Text, What), 'ParseError', "syntax error in the goal `~w`: ~w"-[Text, Cause], "") :-
    syntax_cause(What, Cause, _).
fault(not_a_head(Head), 'ParseError', "~w cannot be the head of a clause"-[term(Head)], Hint) :-
    head_hint(Head, Hint).
fault(not_a_goal(Goal), 'ModelError', "~w is not a goal"-[term(Goal)], "").
fault(not_a_body(Goal), 'ParseError', "~w is not a goal"-[term(Goal)], Hint) :-
    (   sub_term(Part, Goal), compound(Part), compound_name_arity(Part, _, 0)
    ->  Hint = "a name without arguments takes no brackets"
    ;   compound(Goal)
    ->  Hint = "a full stop must be followed by a blank or a line break"
    ;   Hint = ""
    ).
fault(label_in_body(Goal), 'ParseError', "~w stands in a body"-[term(Goal)],
      "only a head can have a probability; is the full stop before it missing?").
fault(unlabelled_head(Head), 'ParseError', "~w has no probability"-[term(Head)],
      "each head of a disjunction needs one, as in `0.3::a; 0.7::b.`").
fault(unknown_library(library(Name)), 'InputError', "library(~w) is a part of cplint"-[Name],
      "write its `a:0.3; b:0.7` as `0.3::a; 0.7::b`, and leave out its directives") :-
    memberchk(Name, [pita, mcintyre]),
    !.
fault(unknown_library(library(Name)), 'InputError', "there is no ~q"-[library(Name)], Hint) :-
    library_hint(Name, Hint).
fault(bare_library(Name), 'InputError', "there is no file ~q"-[Name],
      "did you mean library(~q)?"-[Name]).
fault(table_with_modes(Spec), 'ModelError', "~w has modes, which a model cannot use"-[term(Spec)],
      "write Name/Arity, and take the best answer with min<X> or aggregate_all/3").
fault(misspelt(Head, Meant), 'HybridWarning', "nothing uses ~w"-[predicate(Head)],
      "did you mean ~w?"-[Meant]).
fault(untrusted(What), 'UntrustedError', "a model may not use ~w"-[term(What)],
      "a model is data, and cannot reach the shell, the network, files or Python. \c
       If you trust this one, pass --trust (in Python, trusted=True)").
fault(forbidden(Model, Goal), Class, "~w, and does not define it"-[Text], Hint) :-
    functor(Goal, Name, Arity),
    fault(untrusted(Name/Arity), Class, Refusal, Trust),
    worded(Refusal, Text),
    (   similar(Model, Name, Arity, Near)
    ->  Hint = "did you mean ~q? If not: ~w"-[Near, Trust]
    ;   sub_atom(Name, 0, _, _, random)
    ->  Hint = "for chance, write a probabilistic clause or use select_uniform/4. Otherwise: ~w"-[Trust]
    ;   setting(Model, unknown(fail))
    ->  Hint = "if it is yours, declare it with `:- dynamic ~q.` If not: ~w"-[Name/Arity, Trust]
    ;   Hint = Trust
    ).
fault(undefined(Model, Goal), 'UndefinedPredicateError', "unknown predicate ~w"-[predicate(Goal)],
      Hint) :-
    unscoped(Model, Goal, Inner),
    undefined_hint(Model, Inner, Hint).
fault(unbound_goal(_), 'ModelError', "a goal is unbound when it is called",
      "a name that starts with a capital is a variable").
fault(unbound_root(Use), 'ModelError', "the goal of this ~w is unbound"-[Use],
      "name a predicate, as in ~w(p(X))"-[Use]).
fault(unbound_answer(Use, Term), 'ModelError',
      "this ~w has an uncertain answer with an unbound variable: ~w"-[Use, term(Term)],
      "make each clause bind the variables of its head, or ask for ground atoms").
fault(unbound_choice(Head, At, Index), 'ModelError',
      "the variable ~w is unbound in the probabilistic clause for ~w"-[Name, predicate(Head)],
      "there is one coin for each ground instance of a clause, so the call or the body \c
       must bind every variable") :-
    variable_name(At, Index, Name).
fault(constrained_answer(Goal), 'ModelError',
      "an answer of the uncertain predicate ~w still has constraints on it"-[predicate(Goal)],
      "label the variables before the clause ends").
fault(probability_out_of_range(Value, Head), 'ModelError',
      "the probability of ~w is ~15g, which is not between 0 and 1"-[term(Head), Value], "").
fault(overfull_choice(Sum, Heads), 'ModelError',
      "~w exclude each other, but their probabilities add up to ~12g"-[each(Heads), Sum],
      "the heads of a disjunction may add up to 1 at most; write separate clauses if they are \c
       independent").
fault(not_a_probability(Label, Head), 'ModelError', Message, Hint) :-
    ( Label == t -> Hint = "a weight to be learnt is written t(_)" ; Hint = "" ),
    (   ground(Label)
    ->  Message = "the probability of ~w is ~w, which is not a number"-[term(Head), term(Label)]
    ;   Message = "the probability of ~w is unbound"-[term(Head)]
    ).
fault(open_label(learnable, Label, Head), 'ModelError',
      "the probability of ~w is ~w, which is still to be learnt"-[term(Head), term(Label)],
      "learn it with `hybrid lfi MODEL EXAMPLES -O LEARNT`, and run the learnt model").
fault(open_label(decision, _, Head), 'ModelError',
      "~w is a decision, and has no probability"-[term(Head)],
      "`hybrid dt` finds the best decisions").
fault(open_label(distribution, Label, Head), 'ModelError',
      "~w is drawn from ~w, which exact inference cannot handle"-[term(Head), term(Label)],
      "use `hybrid sample`").
fault(varying_probability(First, Second), 'ModelError',
      "this clause has one coin, but two probabilities: ~w and ~w"-[each(First), each(Second)],
      "with --semantics clause, a probability cannot depend on the instance").
fault(evidence_value(Goal, Value), 'ModelError',
      "the evidence on ~w is ~w"-[term(Goal), term(Value)], "it must be true or false").
fault(uncertain_cut, 'ModelError', "this cut would prune alternatives after an uncertain goal",
      "the alternatives still count in the worlds where that goal fails. Say so with \c
       ( Goal -> Then ; Else ), or start the other clauses with \\+ Goal").
fault(uncertain_throw, 'ModelError', "this would catch an exception after an uncertain goal",
      "it may be thrown in some worlds only. Put catch/3 round just the goal that throws").
fault(collection_cycle(Goal), 'ModelError',
      "a cycle: the answers of ~w are collected while they depend on the result"-[term(Goal)],
      "findall, subquery and the like need all the answers first, so recursion cannot go \c
       through them").
fault(cannot_interpret(Goal), 'ModelError',
      "~w cannot be used with an uncertain goal"-[predicate(Goal)],
      "collect the answers with findall/3 first, and work on that list").
fault(hidden_uncertain_call, 'ModelError',
      "an uncertain predicate was called from code that cannot be interpreted",
      "call it from an ordinary clause, or use prob/2 there").
fault(unrepeatable(Function), 'ModelError', "~w has another value each time"-[term(Function)],
      "chance comes from probabilistic clauses, or from select_uniform/4").
fault(unbound_pick(Key, Values), 'ModelError',
      "the pick ~w from ~w has an unbound variable"-[term(Key), term(Values)],
      "select_uniform and select_weighted need a ground identifier, weights and list").
fault(raised(Message), 'ModelError', "~w"-[Message], "").
fault(thrown(Ball), 'ModelError', "the model threw ~w, and nothing caught it"-[term(Ball)], "").
fault(directive_failed(Goal), 'ModelError', "the directive ~w failed"-[term(Goal)], "").
fault(cyclic_term(Predicate), 'ModelError', "an argument of ~q contains itself"-[Predicate],
      "a variable was unified with a term that it occurs in, as in X = f(X)").
fault(runaway(Limit, Growing), 'LimitError', Message, Hint) :-
    limit(Limit, Passed, Raise),
    (   Growing == []
    ->  Message = "grounding ~w"-[Passed]
    ;   Message = "grounding ~w, in ~w"-[Passed, each(Growing)]
    ),
    Hint = "does the recursion have an end for every call?~w `hybrid sample` can run a \c
            program whose grounding is infinite"-[Raise].

limit(rules(Max), Text, " If so, raise --max-rules.") :-
    format(string(Text), "passed the limit of ~D rules", [Max]).
limit(steps(Max), Text, " If so, raise --max-rules.") :-
    format(string(Text), "passed the limit of ~D steps in one derivation", [Max]).
limit(term_depth(Max), Text, "") :-
    format(string(Text), "built a term that passes the depth limit of ~D", [Max]).
limit(term_growth, "passed the limit on the size of terms", " If so, raise --max-rules.").
limit(integer_size, "built an integer of more than a megabyte", "").
limit(memory, "passed the limit on its memory", "").

iso_fault(instantiation_error, Context, Message, "an earlier goal or the caller must bind it") :-
    subsumes_term(hybrid_at(_, like(_)), Context),
    Context = hybrid_at(At, like(Goal)),
    unbound_names(At, Goal, Names),
    Names = [_|Others],
    !,
    atomic_list_concat(Names, ' or ', Listed),
    ( Others == [] -> Article = "the variable " ; Article = "" ),
    Message = "~w~w is unbound where ~w needs its value"-[Article, Listed, predicate(Goal)].
iso_fault(Formal, _, "a term contains itself", "look for a unification such as X = f(X)") :-
    subsumes_term(type_error(acyclic_term, _), Formal),
    !.
iso_fault(Formal, Context, "~w~w"-[Cause, Where], "") :-
    (   subsumes_term(hybrid_at(_, like(_)), Context)
    ->  Context = hybrid_at(_, like(Goal)),
        worded(", in ~w"-[term(Goal)], Where)
    ;   Where = ""
    ),
    iso_cause(Formal, Said),
    worded(Said, Cause).

iso_cause(instantiation_error, "a variable is unbound where its value is needed") :- !.
iso_cause(type_error([], Text), "~w is not a number"-[term(Text)]) :- string(Text), !.
iso_cause(type_error(evaluable, Name/0), "~w is not a number"-[term(Name)]) :- !.
iso_cause(type_error(evaluable, Function), "~w is not an arithmetic function"-[term(Function)]) :- !.
iso_cause(domain_error(compound_non_zero_arity, t()), "t() needs an argument, as in t(_)") :- !.
iso_cause(domain_error(compound_non_zero_arity, Term), "~w needs no brackets"-[term(Term)]) :- !.
iso_cause(permission_error(define, dcg_nonterminal, Head),
          "~w cannot be the head of a grammar rule"-[term(Head)]) :- !.
iso_cause(evaluation_error(zero_divisor), "division by zero") :- !.
iso_cause(Formal, "expected ~w, but found ~w"-[Expected, term(Found)]) :-
    ( Formal = type_error(Expected, Found) ; Formal = domain_error(Expected, Found) ),
    !.
iso_cause(existence_error(matching_rule, _), "an argument is unbound or of the wrong type") :- !.
iso_cause(evaluation_error(undefined), "the result is undefined") :- !.
iso_cause(evaluation_error(float_overflow), "the result is too large for a float") :- !.
iso_cause(format(Complaint), "format/2 says: ~w"-[Complaint]) :- !.
% SWI-Prolog's own wording would run the goals in a term such as format('~@', [Goal]).
iso_cause(Formal, "~w was raised"-[term(Formal)]).

%!  misspelt_declarations(+Model, -Explanations) is det.
%   Warnings about predicates such as `querry`, which nothing calls and which do nothing.
misspelt_declarations(Model, Explanations) :-
    findall(Explanation,
            ( misspelt_declaration(Model, Head, At, Meant),
              explanation(error(hybrid(misspelt(Head, Meant)), hybrid_at(At, clause)), Explanation) ),
            Explanations).
