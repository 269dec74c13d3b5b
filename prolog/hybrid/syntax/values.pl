:- module(hybrid_values,
          [ term_value/2,               % @Term, -Value
            value_term/2                % +Value, -Term
          ]).

/** <module> Terms as plain data for Python

Atoms, numbers and lists cross as they are. The rest become tuples, which Python never runs:
`(Name, Arguments)` for a compound, `(Text,)` for a string, `('_', Number)` for a variable.
hybrid/bridge/values.py is the other end.
*/

%!  term_value(@Term, -Value) is det.
term_value(Term, Value) :-
    term_variables(Term, Variables),
    encode(Term, Variables, Value).

encode(Term, Variables, '_'-Index) :-
    var(Term),
    !,
    variable_index(Variables, Term, 1, Index).
encode(Term, _, Term) :-
    ( atom(Term) ; number(Term) ),
    !.
encode(Term, _, -(Term)) :-
    string(Term),
    !.
encode(Term, Variables, Values) :-
    is_list(Term),
    !,
    encode_all(Term, Variables, Values).
encode(Term, Variables, Name-Values) :-
    compound(Term),
    !,
    compound_name_arguments(Term, Name, Arguments),
    encode_all(Arguments, Variables, Values).
encode(Blob, _, Text) :-
    format(atom(Text), '~q', [Blob]).

encode_all([], _, []).
encode_all([Term|Terms], Variables, [Value|Values]) :-
    encode(Term, Variables, Value),
    encode_all(Terms, Variables, Values).

variable_index([First|Rest], Variable, Count, Index) :-
    (   First == Variable
    ->  Index = Count
    ;   Next is Count+1,
        variable_index(Rest, Variable, Next, Index)
    ).

%!  value_term(+Value, -Term) is det.
value_term(Value, Term) :-
    decode(Value, _Variables, Term).

decode(Value, _, Term) :-
    atomic(Value),
    !,
    Term = Value.
decode(-(Text), _, String) :-
    !,
    atom_string(Text, String).
decode(_-Index, Variables, Variable) :-
    integer(Index),
    !,
    memberchk(Index-Variable, Variables).
decode(Name-Values, Variables, Term) :-
    !,
    decode(Values, Variables, Arguments),
    compound_name_arguments(Term, Name, Arguments).
decode([Value|Values], Variables, [Term|Terms]) :-
    decode(Value, Variables, Term),
    decode(Values, Variables, Terms).
