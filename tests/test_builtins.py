"""Builtins, libraries and modules. Each answer is worked out by hand, or is what ProbLog gives."""

import pytest

from hybrid import ModelError, Program, UndefinedPredicateError

CONTROL = ":- use_module(library(control)). "
LISTS = ":- use_module(library(lists)). "
RULES = ":- use_module(library(cut)). 0.5::r(1,a). 0.5::r(2,b). r(10,c). "
SCOPES = ":- use_module(library(scope)). s:a. 0.5::t:b. 0.2::c. "
COLLECT = ":- use_module(library(collect)). w(2,x). w(1,x). w(2,y). w(2,y). "
TEXT = ":- use_module(library(string)). "

HOLDS = [
    ("i(1). i(2).", "foreach(member(X, [1,2]), i(X))"),
    ("j(1). j(1).", "findall(X, distinct(j(X)), [1]), findall(X, reduced(j(X)), [1])"),
    ("0.3::p(1).", "clause(p(X), B, P), [X,B,P] == [1,true,0.3]"),
    ("0.2::a; 0.3::b :- c, d.", "clause(b, B, P), B-P == (c,d)-0.3"),
    ("a :- b.", "clause(H, b), H == a, \\+ clause(z, _)"),
    ("", "\\+ try_call(nothing), \\+ try_call(_ is a)"),
    (":- unknown(fail).", "\\+ nothing"),
    ("", "atom([]), is_list([a|_]), simple(_), primitive(1), \\+ simple(f(a))"),
    (
        "",
        "numbervars(f(X,_,X), N), N == f('$Var'(0),'$Var'(1),'$Var'(0)), "
        "varnumbers(N, f(A,B,C)), A == C, A \\== B",
    ),
    (":- between(1,3,X), assertz(p(X)).", "findall(X, p(X), [1,2,3])"),
    (
        "0.1::a. 0.7::b. 0.3::c.",
        "subquery((a,b;c), 0.349), subquery(a, 1.0, [a]), subquery(a, 0.1, [], s, e)",
    ),
    (
        "",
        "catch(catch(nothing, E, throw(E)), error(existence_error(procedure, nothing/0), _), true)",
    ),
    ("", "normalize_space(atom('a b'), ' a  b'), with_output_to(atom('  '), tab(1+1))"),
    (
        ":- dynamic n/1. n(0). 0.5::a. up(G) :- retract(n(N)), M is N+1, assertz(n(M)), G.",
        "up((a ; true)), n(1)",
    ),
    ("", "seq(1), seq(2)"),
    ("", "-4 is -2**2, 4 is (-2)**2, -1 is 3-2**2"),
    ("", "max_member([1,5,3], 5), max_member(5, [1,5,3]), sum_list([1,4/2], 3.0)"),
    ("", "format(atom(A), '~w~t~4|~2f', [a,1]), A == 'a   1.00'"),
    ("", 'with_output_to(string(S), (write(a), nl)), S == "a\\n"'),
    ("", "term_to_atom(T, 'a::b'), T == (a::b), term_to_atom(f('A'), 'f(\\'A\\')')"),
    ("", 'split_string("a,b", ",", "", [_,B]), string_upper(B, "B"), atom_length(日本, 2)'),
    ("", "list_to_assoc([a-1], A), get_assoc(a, A, 1), ord_union([a], [b], [a,b]), dif(_, a)"),
    ("", "predsort([O,A,B]>>compare(O,B,A), [1,2,3], [3,2,1])"),
    (":- use_module(library(clpfd)).", "X in 1..5, X*X #= 9, label([X]), X == 3"),
    (
        ":- use_module(library(dcg/basics)). pair(A-B) --> integer(A), blanks, integer(B).",
        "phrase(pair(1-23), `1  23`)",
    ),
    (LISTS, "findall(G-V, enum_groups([(b,1),(a,2),(b,3)], G, V), [b-[1,3], a-[2]])"),
    (
        ":- use_module(library(apply)).",
        "scanl(plus, [1,2], 10, [11,13]), foldl_noinit(plus, [1,2,3], 6)",
    ),
    ("", "scanl(plus, [1,2], 10, [10,11,13])"),
    (
        ":- use_module(library(aggregate)).",
        "avg([1,2], 1.5), sum([0.1,0.2], 0.3), sum([], 0), min([2,1], 1)",
    ),
    (TEXT, "concat([a,\"b\",1,f(x)], 'ab1f(x)'), join(\", \", [a,b], 'a, b')"),
    (TEXT, "str2lst(\"a1\", [a,'1']), lst2str([a,1], a1), str2int('12', 12), \\+ str2int(a, _)"),
    (COLLECT, "w(X,_) => list(X, [2,1,2])"),
    (
        COLLECT + "collect_top(G, By, X, T) :- aggregate(max, X, By, G, (By,T)).",
        "w(X,G) => G/top(X, 2), G == y",
    ),
    (COLLECT, "all(X, w(X,_), [2,1,2]), all_or_none(X, w(X,z), [])"),
    (
        SCOPES + "s:last(a,b).",
        "s:between(1,2,2), s:member(X,[1]), s:findall(Y,member(Y,[X]),[1]), "
        "findall(A, s:last(A,_), [a])",
    ),
    (
        "f(1). f(2).",
        "retract(f(1)), asserta(f(0)), findall(X, f(X), [0,2]), retractall(f(_)), \\+ f(_)",
    ),
    ("f(1). p(X) :- f(X).", "p(1), assertz(p(5)), p(5)"),
    (":- dynamic g/1. f(1).", "assertz((g(X) :- f(X))), g(1), retract((g(_) :- f(_))), \\+ g(_)"),
    (":- assertz(g(1)).", "g(1), current_predicate(g/1)"),
    (
        "",
        "recordz(k,a), recorda(k,b,R), findall(X, recorded(k,X), [b,a]), instance(R,b), "
        "erase(R), \\+ recorded(k,b), current_key(k)",
    ),
    (":- use_module(library(lists), [member/2 as has]). member(a,b).", "has(1, [1]), member(a,b)"),
    (TEXT + "join(a,b,c).", "join(a,b,c), concat([x,y], xy)"),
]

ANSWERS = [
    (
        LISTS + "q(X,R) :- select_uniform(i,[a,a,b],X,R).",
        {"q(a,[a, b])": 2 / 3, "q(b,[a, a])": 1 / 3},
    ),
    (
        LISTS + "q(X,Y) :- select_uniform(i,[a,b],X,_), select_uniform(i,[a,b],Y,_).",
        {"q(a,a)": 0.5, "q(b,b)": 0.5},
    ),
    (
        LISTS + "q(X,x) :- select_uniform(i,[a,b],X,_), select_uniform(j,[a,b],X,_).",
        {"q(a,x)": 0.25, "q(b,x)": 0.25},
    ),
    (
        LISTS + "q(X,R) :- select_weighted(i,[(1,a),(3,b),(0,c)],X,R).",
        {"q(a,[b, c])": 0.25, "q(b,[a, c])": 0.75},
    ),
    ("q(X,x) :- sample_uniform1(k,[a,b],X).", {"q(a,x)": 0.5, "q(b,x)": 0.5}),
    (RULES + "q(X,N) :- cut(r(X),N).", {"q(a,1)": 0.5, "q(b,2)": 0.25, "q(c,10)": 0.25}),
    (CONTROL + RULES + "q(X,N) :- cut(r(X),[2,1],N).", {"q(b,2)": 0.5, "q(a,1)": 0.25}),
    (CONTROL + "0.5::r(1,a). r(2,b). q(X,x) :- cut(r(X),[2,1]).", {"q(b,x)": 1}),
    (
        SCOPES + "q(1,x) :- [s,t]:(a,b). q(2,x) :- s:c. q(3,x) :- t:(\\+b). q(4,x) :- s:b.",
        {"q(1,x)": 0.5, "q(2,x)": 0.2, "q(3,x)": 0.5},
    ),
    (":- dynamic g/1. q(X,x) :- assertz(0.4::g(1)), g(X).", {"q(1,x)": 0.4}),
    (
        "0.5::a(b,1). 0.5::a(b,2). q(N,x) :- all(X,a(X,_),L), length(L,N).",
        {"q(1,x)": 0.5, "q(2,x)": 0.25},
    ),
    (CONTROL + "0.4::a(1). q(X,x) :- on_fail(a(X), X = 2).", {"q(1,x)": 0.4, "q(2,x)": 0.6}),
    ("0.5::a. 0.4::b. q(1,x) :- \\+ try_call((a, absent)), b.", {"q(1,x)": 0.4}),
    ("0.5::a. q(X,x) :- possible(a), X = 1.", {"q(1,x)": 1}),
]


@pytest.mark.parametrize(("text", "goal"), HOLDS)
def test_holds(text, goal):
    assert Program(f"{text}\nq :- {goal}.").probability("q") == 1


@pytest.mark.parametrize("semantics", ["instance", "clause"])
@pytest.mark.parametrize(("text", "expected"), ANSWERS)
def test_answers(text, expected, semantics):
    found = Program(text, semantics=semantics).marginals("q(_,_)")
    assert {atom: p for atom, p in found.items() if p} == pytest.approx(expected)


def test_a_negated_query_with_variables_is_one_for_each_instance():
    program = Program("0.25::a(1). 0.5::a(2). query(\\+a(_)).")
    assert dict(program.marginals()) == {"\\+a(1)": 0.75, "\\+a(2)": 0.5}
    assert program.probability("\\+a(_)") == 0.375


def test_a_change_ends_with_its_question():
    program = Program(":- dynamic seen/0. q :- \\+ seen, assertz(seen).")
    assert [program.probability("q"), program.probability("q")] == [1, 1]


def test_a_later_definition_replaces_the_library_one():
    program = Program(":- use_module(library(aggregate)). 0.5::p(1). q(max<X>) :- p(X).")
    program.add_facts("min", [("a", 1)]).add_clauses("max(_, own).")
    assert dict(program.marginals(["min(_,_)", "q(_)"])) == {"min(a,1)": 1, "q(own)": 0.5}


def test_a_library_survives_a_load_that_is_taken_back(hybrid_command):
    typed = "bad :- use_module(library(clpb)).\nbad.\nuse_module(library(clpb)), sat(X*X).\n"
    done = hybrid_command("shell", stdin=typed)
    assert (done.stderr, "X = 1" in done.stdout) == ("", True)


def test_printing(capsys):
    goal = "write(a,'B c',[1,'X']), nl, writenl(\"s\"), writeq('A'), debugprint('B c',1)"
    assert Program(f"q :- {goal}.").probability("q") == 1
    assert tuple(capsys.readouterr()) == ("a B c [1, 'X']\ns\n'A'", "'B c' 1\n")


def test_error():
    with pytest.raises(ModelError, match="too big: 3"):
        Program("q :- error('too big: ', 3).").probability("q")


def test_arguments_name_a_file(model_file):
    data = model_file("0.3::a. :- assertz(b).", "data.pl")
    program = Program(":- cmd_args([File]), consult(File). q :- a, b.", arguments=[str(data)])
    assert program.probability("q") == 0.3


def test_modules_keep_their_helpers_apart(model_file):
    model_file(
        ":- module(one, [p/1, op(700, xfx, likes)]).\n"
        "0.5::helper(1). p(L) :- findall(X, helper(X), L).",
        "one.pl",
    )
    model_file(":- module(two, [r/1, s/0]).\nhelper(2). r(X) :- maplist(helper, [X]). s.", "two.pl")
    main = ":- use_module(one). :- use_module(two, [r/1 as t]). helper(3). a likes b."
    program = Program.from_file(model_file(main))
    found = program.marginals(["p([1])", "t(_)", "helper(_)"])
    assert dict(found) == {"p([1])": 0.5, "t(2)": 1, "helper(3)": 1}
    with pytest.raises(UndefinedPredicateError):
        program.probability("s")


def test_a_directory_of_libraries(model_file, tmp_path):
    model_file("0.25::a.", "mine.pl")
    assert (
        Program(":- use_module(library(mine)).", libraries=[str(tmp_path)]).probability("a") == 0.25
    )
    assert Program(libraries=["lists"]).probability("select_uniform(1,[a,b],a,_)") == 0.5
