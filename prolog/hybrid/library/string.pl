% Text. Each result is an atom, and each argument may be an atom, a string or any other term.

:- module(string, [concat/2, join/3, str2lst/2, lst2str/2, str2int/2]).

%!  concat(+Parts, -Text) is det.
%!  lst2str(+Parts, -Text) is det.
concat(Parts, Text) :- join('', Parts, Text).
lst2str(Parts, Text) :- join('', Parts, Text).

%!  join(+Separator, +Parts, -Text) is det.
join(Separator, Parts, Text) :-
    apply:maplist(written, Parts, Texts),
    system:atomic_list_concat(Texts, Separator, Joined),
    Text = Joined.

written(Part, Text) :-
    (   system:atomic(Part)
    ->  Text = Part
    ;   system:with_output_to(atom(Text), system:write(Part))
    ).

%!  str2lst(+Text, -Characters) is det.
str2lst(Text, Characters) :-
    system:atom_chars(Text, Characters).

%!  str2int(+Text, -Integer) is semidet.
str2int(Text, Integer) :-
    system:atom_string(Text, String),
    system:number_string(Number, String),
    system:integer(Number),
    Integer = Number.
