:- module(hybrid_causes,
          [ syntax_cause/3,             % +What, -Cause, -Hint
            head_hint/2                 % +Head, -Hint
          ]).

/** <module> The wording of syntax errors, in the form that hybrid_messages takes
*/

%!  syntax_cause(+What, -Cause, -Hint) is det.
%   What comes from hybrid/bridge/spelling.py, or else from SWI-Prolog's reader.
syntax_cause(missing_full_stop, "a full stop is missing", "end the clause with `.`") :- !.
syntax_cause(unclosed_bracket, "this bracket is never closed", "") :- !.
syntax_cause(unopened_bracket, "this bracket closes nothing", "") :- !.
syntax_cause(unclosed_quote, "this quote is never closed", "") :- !.
syntax_cause(curly_quote, "this is a typographic quote", "use a plain ' or \"") :- !.
syntax_cause(decimal_comma, "a number has a decimal comma", "write a point, as in 0.5") :- !.
syntax_cause(blank_before_bracket, "a blank stands between a name and its arguments",
             "remove it") :- !.
syntax_cause(constraint_operator, "this operator is not defined",
             "it comes with `:- use_module(library(clpfd)).`") :- !.
syntax_cause(foreign_operator, "Prolog has no such operator",
             "it compares with =<, >=, \\= and =\\=, and negates with \\+") :- !.
syntax_cause(foreign_comment, "this does not start a comment", "comments start with %") :- !.
syntax_cause(unclosed_comment, "this comment is never closed", "end it with */") :- !.
syntax_cause(percentage, "a probability is written as a percentage",
             "% starts a comment; write a fraction, as in 0.5::a") :- !.
syntax_cause(capital_name, "a predicate's name starts with a capital",
             "start it with a small letter, or put it in quotes") :- !.
syntax_cause(comma_between_heads, "a comma stands between two heads",
             "join alternatives with `;`, and end independent facts with a full stop") :- !.
syntax_cause(word_operator, "Prolog has no such operator",
             "it writes `,` for and, `;` for or, and `:-` for if") :- !.
syntax_cause(last_comma, "nothing follows this comma", "") :- !.
syntax_cause(double_comma, "nothing stands before this comma", "") :- !.
syntax_cause(invisible_character, "there is an invisible character here", "delete it") :- !.
syntax_cause(operator_clash, "two operators clash here", "add brackets") :- !.
syntax_cause(operator_expected, "an operator or a comma is missing here", "") :- !.
syntax_cause(operator_balance, "an operator lacks its argument here", "") :- !.
syntax_cause(punct(_, _), "an operator lacks its argument here", "") :- !.
syntax_cause(example_separator, "a line of dashes belongs in a file of examples",
             "the model comes first: `hybrid lfi MODEL EXAMPLES`") :- !.
syntax_cause(range, "Prolog has no ranges", "use between(Low, High, X) in a body") :- !.
syntax_cause(joined_clauses, "a full stop must be followed by a blank or a line break", "") :- !.
syntax_cause(end_of_clause, "the clause ends too early", "is there a comma too many?") :- !.
syntax_cause(What, Cause, "") :-
    functor(What, Name, _),
    atomic_list_concat(Words, '_', Name),
    atomic_list_concat(Words, ' ', Cause).

%!  head_hint(+Head, -Hint) is det.
%   What may have been meant by a Head that cannot be one.
head_hint(Head, "a variable starts with a capital; a predicate does not") :- var(Head), !.
head_hint(Number:Head, "did you mean ~w::~w?"-[Number, term(Head)]) :- number(Number), !.
head_hint(Number, "a probability comes first, as in 0.5::a") :- number(Number), !.
head_hint((If -> Then), "a rule has its conclusion first: `~w :- ~w.`"-[term(Then), term(If)]) :- !.
head_hint((First, _), Hint) :-
    !,
    (   integer(First)
    ->  Hint = "write a decimal point, as in 0.5::a"
    ;   Hint = "end each clause with a full stop, and join alternatives with `;`"
    ).
head_hint((_ ; _), "each head of a disjunction needs a probability, as in `0.3::a; 0.7::b.`") :- !.
head_hint(Head, "a full stop must be followed by a blank or a line break") :-
    compound(Head),
    compound_name_arity(Head, '.', 2),
    !.
head_hint(Head, "a name without arguments takes no brackets") :-
    compound(Head),
    compound_name_arity(Head, _, 0),
    !.
head_hint(Head, "its name is a part of the language; choose another") :-
    memberchk(Head, [true, call(_)]),
    !.
head_hint((_ :- _), "a rule takes no brackets, as in `0.5::a :- b.`") :- !.
head_hint(_, "").
