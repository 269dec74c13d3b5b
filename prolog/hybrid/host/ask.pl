:- module(hybrid_ask,
          [ ask/5,                      % +Function, +Question, +Arguments, -Terms, -Reply
            question_setting/3,         % +Question, -Observations, -Options
            each_answer/4,              % +Terms, +Rows, ?Goal, -Row
            with_iso_errors/1,          % :Goal
            text_term/2                 % +Text, -Term
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(pairs), [pairs_keys_values/3]).
:- use_module('../engine/draws', []).
:- use_module('../engine/grounder').
:- use_module('../engine/plans').
:- use_module('../engine/subqueries', []).
:- use_module('../messages').
:- use_module('../program/store').
:- use_module('../python').
:- use_module('../syntax/operators').
:- use_module(arguments).

/** <module> What all the predicates of library(hybrid) do: ground here, then ask Python
*/

:- meta_predicate with_iso_errors(0).

%!  ask(+Function, +Question, +Arguments, -Terms, -Reply) is det.
%   Ground Question, and call Function of hybrid/host/ on the result and Arguments. Terms are
%   the answers to the queries, in the order of the grounding's roots.
%
%   Question is question(Module:Goals, Evidence, Options). Goals is a list, or `declared` for the
%   query/1 clauses of Module. Evidence is a conjunction, to which a model adds its own. Options
%   are those of grounding/3, and utilities(true) to ground the utility/2 clauses of Module.
ask(Function, question(Module:Goals, Evidence, Given), Arguments, Terms, Reply) :-
    findall(goal(Goal), ( Goals \== declared, member(Goal, Goals) ), Listed),
    ( Goals == declared -> Queries = [declared] ; Queries = Listed ),
    question_setting(question(Module:Goals, Evidence, Given), Observations, Options),
    ( memberchk(utilities(true), Given) -> Utilities = declared ; Utilities = none ),
    Call =.. [Function, Data|Arguments],
    with_iso_errors(( grounding(Module, Options,
                                ground_question(Module, Queries, Observations, Utilities,
                                                Terms, Data)),
                      python(Call, Reply) )).

%!  question_setting(+Question, -Observations, -Options) is det.
%   Check Question, and give the evidence for ground_question/6 and the options for grounding/3.
question_setting(question(Module:Goals, Evidence, Given), Observations, Options) :-
    check_module(Module),
    observations(Evidence, Module, Observations),
    forall(( member(Goal, Goals) ; member(seen(Goal, _), Observations) ), check_goal(Module, Goal)),
    findall(Option, ( is_model(Module), setting(Module, option(Option)) ), Own),
    append(Given, Own, Options).

% Evidence that is asked of a model is about the model, wherever the question stands.
observations(Qualified, Module, Observations) :-
    strip_module(Qualified, Home, Evidence),
    ( is_list(Evidence) -> Literals = Evidence ; conjuncts(Evidence, Literals) ),
    findall(seen(Goal, true),
            (   member(Literal, Literals),
                Literal \== true,
                (   ( is_model(Module) ; Home == Module )
                ->  Goal = Literal
                ;   nonvar(Literal), Literal = (\+ Inner)
                ->  Goal = (\+ Home:Inner)
                ;   Goal = Home:Literal
                )
            ),
            Seen),
    ( is_model(Module) -> Observations = [declared|Seen] ; Observations = Seen ).

%!  each_answer(+Terms, +Rows, ?Goal, -Row) is nondet.
%   Goal is each of Terms, in the standard order, and Row is what Rows has in its place.
each_answer(Terms, Rows, Goal, Row) :-
    pairs_keys_values(Answers, Terms, Rows),
    sort(1, @=<, Answers, Sorted),
    member(Goal-Row, Sorted).

%!  text_term(+Text, -Term) is det.
%   Read back an atom's text that Python returned.
text_term(Text, Term) :-
    syntax_module(Module),
    term_string(Term, Text, [module(Module)]).

%!  with_iso_errors(:Goal) is semidet.
%   Our own errors leave Goal as ISO error terms, with the full message in their context. The
%   host's errors pass as they are.
with_iso_errors(Goal) :-
    catch(once(Goal), Exception, rethrow(Exception)).

rethrow(Exception) :-
    (   Exception = error(Formal, Context),
        ( subsumes_term(hybrid(_), Formal) ; subsumes_term(hybrid_at(_, _), Context) )
    ->  (   Formal = hybrid(syntax_errors([First|_]))
        ->  rethrow(First)
        ;   explanation(Exception, Explanation),
            once(iso(Formal, Explanation, Iso)),
            described(Explanation, Message),
            throw(error(Iso, context(_, Message)))
        )
    ;   throw(Exception)
    ).

iso(Formal, _, Formal) :- Formal \= hybrid(_).
iso(hybrid(Fault), _, Iso) :- fault_iso(Fault, Iso).
iso(_, -(Class, _, _, _), Iso) :- class_iso(Class, Iso).
iso(hybrid(Fault), _, domain_error(probabilistic_program, Name)) :- functor(Fault, Name, _).

fault_iso(probability_out_of_range(Value, _), domain_error(probability, Value)).
fault_iso(overfull_choice(Sum, _), domain_error(probability, Sum)).
fault_iso(not_a_probability(Label, _), Iso) :-
    ( ground(Label) -> Iso = type_error(probability, Label) ; Iso = instantiation_error ).
fault_iso(open_label(_, Label, _), type_error(probability, Label)).
fault_iso(unbound_goal(_), instantiation_error).
fault_iso(unbound_root(_), instantiation_error).
fault_iso(unbound_answer(_, _), instantiation_error).
fault_iso(unbound_choice(_, _, _), instantiation_error).
fault_iso(unknown_library(Library), existence_error(source_sink, Library)).
fault_iso(bare_library(Name), existence_error(source_sink, Name)).
fault_iso(python('ModelError', _, _, _), domain_error(probabilistic_program, model)).
fault_iso(not_a_goal(Goal), type_error(callable, Goal)).
fault_iso(uncertain_cut, permission_error(cut, uncertain_goal, !)).
fault_iso(undefined(_, Goal), existence_error(procedure, Name/Arity)) :-
    functor(Goal, Name, Arity).

class_iso('ParseError', syntax_error(model)).
class_iso('FileError', existence_error(source_sink, file)).
class_iso('InputError', domain_error(usable_input, argument)).
class_iso('ImpossibleEvidenceError', evaluation_error(undefined)).
class_iso('NegativeCycleError', domain_error(stratified_program, negative_cycle)).
class_iso('UntrustedError', permission_error(call, untrusted, model)).
class_iso('LimitError', resource_error(inference)).
class_iso('TimeLimitError', resource_error(time)).

described(-(_, Message, Positions, Hint), Text) :-
    findall(Part,
            (   Part = Message
            ;   member(-(File, Line, _, _, _), Positions),
                format(string(Part), 'at ~w:~d', [File, Line])
            ;   \+ atom_length(Hint, 0),
                Part = Hint
            ),
            Parts),
    atomic_list_concat(Parts, '; ', Text).
