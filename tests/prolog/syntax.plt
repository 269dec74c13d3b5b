:- module(test_syntax, []).
:- use_module(library(plunit)).
:- use_module(library(hybrid/program/rewrite)).
:- use_module(library(hybrid/syntax/operators)).
:- use_module(library(hybrid/syntax/reader)).
:- use_module(library(hybrid/syntax/writer)).

/** <module> From text to terms to core clauses, and back to text */

:- op(1000, xfx, ::).
:- op(1200, xfx, <-).

parsed(Text, Term) :-
    syntax_module(Module),
    read_goal(Module, Text, Term, _).

:- dynamic seen/2.

see_clause(Clause, At) :-
    assertz(seen(At, Clause)).

clauses(Text, Clauses, Errors) :-
    syntax_module(Module),
    read_clauses(Module, Text, 100, see_clause, Errors),
    findall(At-Clause, retract(seen(At, Clause)), Clauses).

:- begin_tests(reader).

spelling('a:-\\+b', (a :- \+ b)).
spelling('.5::a', 0.5::a).
spelling('?::a', (?)::a).
spelling('0.5::\\+a', 0.5:: \+ a).
spelling('a<-b', (a <- b)).
spelling('X=-1', _ = -1).
spelling('s(avg<X>, X)', s('$aggregate'(avg, X), X)).
spelling('0.5::table; 0.5::dynamic', (0.5::(table) ; 0.5::(dynamic))).
spelling('\'a\\qb\'', 'a\\qb').

test(spellings_of_problog, [forall(spelling(Text, Expected)), true(Term =@= Expected)]) :-
    parsed(Text, Term).

test(each_clause_has_its_place, Clauses == [100-a, 102-b]) :-
    clauses('a. b.', Clauses, []).

test(a_negative_base, Clauses == [100-p(-(2**2), (-2)**2)]) :-
    clauses('p(-2**2, (-2)**2).', Clauses, []).

test(a_fact_called_end_of_file, Clauses == [100-end_of_file, 112-a]) :-
    clauses('end_of_file. a.', Clauses, []).

test(reading_goes_on_after_an_error, Places-Read == [102, 109]-[104-c, 112-e]) :-
    clauses('a b. c. d(]. e.', Read, Errors),
    findall(At, member(error(_, hybrid_at(At, _)), Errors), Places).

test(no_quasi_quotation, error(hybrid(goal_syntax(_, _)))) :-
    parsed('{|string(X)||a|}', _).

:- end_tests(reader).

:- begin_tests(rewrite).

core(0.5::a, [clause(a, '$chance'(7, 0.5))]).
core((a(X) <- X), [clause(a(X), call(X))]).
core((\+ a :- b), [clause('\\+a', b)]).
core((0.3::a(X) ; 0.6::b :- c(X), \+ d(Y)),
     [ choice(7, [X, Y], [X], [0.3, 0.6], [a(X), b]),
       clause(a(X), ((c(X), \+ d(Y)), '$choose'(7, 0, [X, Y]))),
       clause(b, ((c(X), \+ d(Y)), '$choose'(7, 1, [X, Y]))) ]).
core((0.5::a :- findall(X, b(X), L), length(L, N)),
     [ choice(7, [X, [], N], [[], N], [0.5], [a]),
       clause(a, ((findall(X, b(X), L), length(L, N)), '$choose'(7, 0, [X, [], N]))) ]).
core((s(G, '$aggregate'(avg, X)) :- v(G, X)),
     [clause(s(G, R), aggregate([avg], [X], [G], v(G, X), ([G], [R])))]).
core((a --> b), [clause(a(S0, S), b(S0, S))]).

test(cores, [forall(core(Clause, Expected)), true(Cores =@= Expected)]) :-
    core_clauses(Clause, 7, Cores).

malformed(3, not_a_head(3)).
malformed(((a, b) :- c), not_a_head((a, b))).
malformed((0.5::a ; b), unlabelled_head(b)).
malformed((a :- 3), not_a_body(3)).
malformed((a :- 0.5::b), label_in_body(0.5::b)).

test(refusals, [forall(malformed(Clause, Fault)), error(hybrid(Fault))]) :-
    core_clauses(Clause, 7, _).

:- end_tests(rewrite).

:- begin_tests(writer).

written(p(a, 'B c', "s", 1.5), "p(a,'B c',\"s\",1.5)").
written(p([1, 2|_]), "p([1, 2 | X1])").
written(p(X, _, X), "p(X1,X2,X1)").
written(p((a, b ; c)), "p((a, b); c)").
written(0.5::a, "0.5::a").
written(1 - -1, "1 - -1").
written(p(1.0e-7, -2.5e-120, 1.0e20, 0.001), "p(1e-07,-2.5e-120,1e+20,0.001)").
written(-(1), "-(1)").
written(\+ a, "\\+a").
written(s:(a, b), "s:(a, b)").
written(2*(3+4), "2*(3+4)").
written(p('$VAR'(1)), "p('$VAR'(1))").

test(as_problog_writes, [forall(written(Term, Expected)), true(Text == Expected)]) :-
    term_text(Term, Text).

test(reads_back, [forall(written(Term, Text)), true(Read =@= Term)]) :-
    parsed(Text, Read).

test(no_cycle, error(type_error(acyclic_term, _))) :-
    X = f(X),
    term_text(X, _).

:- end_tests(writer).
