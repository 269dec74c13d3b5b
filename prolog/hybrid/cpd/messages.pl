:- module(hybrid_cpd_messages, []).

/** <module> The wording of errors in compact conditional probabilities
*/

:- multifile hybrid_messages:fault/4.

hybrid_messages:fault(cpd(Culprit, Reason), Class, Message, Hint) :-
    wording(Reason, Culprit, Message, Hint),
    ( Reason = too_many_rows(_) -> Class = 'LimitError' ; Class = 'ModelError' ).

wording(unknown_form, Form, "~w is not a form of conditional probability"-[term(Form)],
        "after `~` comes table(Parents, Rows), tree(if(Test, Then, Else)), \c
         noisy_or(Leak, [P*Parent, ...]) or logistic(W0 + W1*Parent + ...)").
wording(not_a_list(What), Term, "the ~w must be a list, not ~w"-[What, term(Term)], "").
wording(not_a_parent, Term, "the parent ~w is not a goal"-[term(Term)], "").
wording(not_a_cause, Term, "~w is not a cause of a noisy-or"-[term(Term)],
        "write Probability*Parent, as in 0.3*rain").
wording(not_a_branch, Term, "~w is not a branch of a tree"-[term(Term)],
        "write if(Test, Then, Else), with brackets around a test of several goals").
wording(not_a_row, Term, "~w is not a row of a table"-[term(Term)],
        "write a value for each parent and then the probability, as in [true, false]-0.8").
wording(row_length(Key, Parents), _,
        "the row ~w must have one value for each of the parents ~w"-[term(Key), term(Parents)], "").
wording(not_a_truth_value(Value, Parent), Key,
        "the row ~w has ~w for ~w, which is either true or false"
        -[term(Key), term(Value), term(Parent)],
        "a parent with other values takes them in its last argument, as in weather(_)").
wording(missing_row(Key, Parents), _,
        "the row ~w is missing from the table over ~w"-[term(Key), term(Parents)],
        "a table needs a row for each combination of its parents' values; a tree needs fewer").
wording(repeated_row(Key), _, "the row ~w is repeated in this table"-[term(Key)], "").
wording(unlisted_value(Value), Parent,
        "the rows for the value ~w are missing from this table, though ~w can hold"
        -[term(Value), term(Parent)], "").
wording(shared_variable, Parent,
        "the parent ~w shares a variable that is neither in the child nor in the body"
        -[term(Parent)],
        "bind the variable in the body, or join the goals in one parent, as in (p(X), q(X))").
wording(unbound_child, Predicate,
        "~w is called with an unbound argument that its parents need"-[term(Predicate)],
        "bind it in the body, as in `wet(D) ~ ... :- day(D).`").
wording(mixed_entries(First), Entry,
        "~w and ~w cannot both be entries for one child"-[term(First), term(Entry)],
        "give a probability everywhere, or a list of Value-Probability everywhere").
wording(no_value_argument, Child, "~w has no argument to take its value"-[term(Child)],
        "the last argument of a many-valued child is a variable of its own, as in coat(_)").
wording(not_a_probability(Where), Term,
        "~w, in ~w~w, is not a probability between 0 and 1"-[term(Term)|Place], "") :-
    place(Where, Place).
wording(not_a_share(Where), Term, "~w, in ~w~w, is not Value-Probability"-[term(Term)|Place],
        "write dry-0.9, or with brackets dry-(1-P)") :-
    place(Where, Place).
wording(no_values(Where), _, "~w~w lists no value"-Place, "") :-
    place(Where, Place).
wording(repeated_value(Value, Where), _, "the value ~w is repeated in ~w~w"-[term(Value)|Place], "") :-
    place(Where, Place).
wording(overfull(Sum, Where), _, "the probabilities in ~w~w add up to ~12g"-[Name, Detail, Float],
        "they may add up to 1 at most") :-
    place(Where, [Name, Detail]),
    Float is float(Sum).
wording(not_a_weight, Term, "the weight ~w of this logistic is not a finite number"-[term(Term)],
        "write each term as Weight*Parent; a variable in a weight must be bound by the child, \c
         the body or that weight's parent").
wording(too_many_rows(Max), _,
        "this logistic has weights to learn, and passes the limit of ~D combinations of its \c
         uncertain parents"-[Max],
        "parents that are certain cost nothing: give each case its own facts, as in rain(day1)").

place(row(Key), ["the row ", term(Key)]).
place(cause(Cause), ["the cause ", term(Cause)]).
place(leaf, ["this leaf", ""]).
place(leak, ["the leak", ""]).
