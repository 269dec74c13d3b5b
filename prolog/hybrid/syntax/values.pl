:- module(hybrid_values,
          [ term_value/2,               % @Term, -Value
            value_term/2                % +Value, -Term
          ]).

/** <module> Terms as plain data for Python

Atoms, numbers and lists cross as they are. The rest become lists with a mark, which Python never
runs: `[None, Name, Argument...]` for a compound, `[True, Text]` for a string, `[False, Number]`
for a variable. hybrid/bridge/values.py is the other end.

Data for Python is lists throughout, because janus 1.5 never frees what it puts into a tuple.
*/

%!  term_value(@Term, -Value) is det.
term_value(Term, Value) :-
    term_variables(Term, Variables),
    encode(Term, Variables, Value).

encode(Term, Variables, [@(false), Index]) :-
    var(Term),
    !,
    variable_index(Variables, Term, 1, Index).
encode(Term, _, Term) :-
    ( atom(Term) ; number(Term) ),
    !.
encode(Term, _, [@(true), Term]) :-
    string(Term),
    !.
encode(Term, Variables, Values) :-
    is_list(Term),
    !,
    encode_all(Term, Variables, Values).
encode(Term, Variables, [@(none), Name|Values]) :-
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
decode([@(true), Text], _, String) :-
    !,
    atom_string(Text, String).
decode([@(false), Index], Variables, Variable) :-
    !,
    memberchk(Index-Variable, Variables).
decode([@(none), Name|Values], Variables, Term) :-
    !,
    decode(Values, Variables, Arguments),
    compound_name_arguments(Term, Name, Arguments).
decode([Value|Values], Variables, [Term|Terms]) :-
    decode(Value, Variables, Term),
    decode(Values, Variables, Terms).
