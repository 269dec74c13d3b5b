:- module(hybrid_positions,
          [ position/3,                 % +At, +Culprit, -Position
            unbound_names/3,            % +At, +Goal, -Names
            variable_name/3             % +At, +Index, -Name
          ]).
:- autoload(library(lists), [member/2, nth0/3, nth1/3]).
:- autoload(library(occurs), [sub_term/2, sub_var/2]).
:- use_module('../python').
:- use_module(reader).
:- use_module(sources).

/** <module> From an `At` to a line and a column

Clauses are stored without their layout. A message reads its clause again, and looks for the
culprit in it.
*/

%!  position(+At, +Culprit, -Position) is semidet.
%   Position is -(File, Line, Column, LineText, Width). At may also be a clause reference of the
%   host. Culprit is one of:
%
%     - `here`: the very character;
%     - `clause`: the start of the clause that follows;
%     - like(Term): the part of that clause that Term is an instance of;
%     - variable(Index): the first occurrence of its Index-th variable.
position(Reference, _, -(File, Line, 1, '', 1)) :-
    blob(Reference, clause),
    !,
    clause_property(Reference, file(File)),
    clause_property(Reference, line_count(Line)).
position(At, Culprit, -(File, Line, Column, LineText, Width)) :-
    source_at(At, Module, File, Text, Offset),
    span(Culprit, Module, Text, Offset, From, Width),
    python(line_at(Text, From), -(Line, Column, LineText)).

span(here, _, _, Offset, Offset, 1) :-
    !.
span(Culprit, Module, Text, Offset, From, Width) :-
    reread_clause(Module, Text, Offset, Term, _, Layout),
    nonvar(Layout),
    !,
    (   culprit_layout(Culprit, Term, Layout, Part)
    ->  true
    ;   Part = Layout
    ),
    arg(1, Part, Start),
    arg(2, Part, End),
    From is Offset+Start,
    Width is End-Start.
span(_, _, Text, Offset, From, 1) :-
    python(clause_start(Text, Offset), From).

culprit_layout(variable(Index), Term, Layout, Part) :-
    term_variables(Term, Variables),
    nth0(Index, Variables, Variable),
    part(Term, Layout, Found, Part),
    Found == Variable.
culprit_layout(like(Culprit), Term, Layout, Part) :-
    nonvar(Culprit),
    body_first_part(Term, Layout, Found, Part),
    nonvar(Found),
    \+ Found \= Culprit.

body_first_part((_:-Body), term_position(_, _, _, _, [_, BodyLayout]), Found, Part) :-
    part(Body, BodyLayout, Found, Part).
body_first_part(Term, Layout, Found, Part) :-
    part(Term, Layout, Found, Part).

part(Term, parentheses_term_position(_, _, Layout), Found, Part) :-
    !,
    part(Term, Layout, Found, Part).
part(Term, Layout, Term, Layout).
part(Term, term_position(_, _, _, _, Layouts), Found, Part) :-
    nth1(Index, Layouts, Layout),
    arg(Index, Term, Argument),
    part(Argument, Layout, Found, Part).
part(List, list_position(_, _, Layouts, _), Found, Part) :-
    nth1(Index, Layouts, Layout),
    nth1(Index, List, Element),
    part(Element, Layout, Found, Part).

%!  unbound_names(+At, +Goal, -Names) is det.
%   Names are the variables that Goal, as written in the clause at At, needed but left unbound.
unbound_names(At, Goal, Names) :-
    source_at(At, Module, _, Text, Offset),
    reread_clause(Module, Text, Offset, Clause, Bindings, _),
    ( Clause = (_ :- Body) -> true ; Body = Clause ),
    sub_term(Written, Body),
    nonvar(Written),
    \+ Written \= Goal,
    !,
    ( Written = (_ is Needed) -> true ; Needed = Written ),
    findall(Name,
            ( member(Name=Variable, Bindings),
              once(sub_var(Variable, Needed)),
              copy_term_nat(Goal, Written),
              \+ ground(Variable) ),
            Names).
unbound_names(_, _, []).

%!  variable_name(+At, +Index, -Name) is det.
%   Name is what the source calls the Index-th variable of its clause at At, or else `_`.
variable_name(At, Index, Name) :-
    source_at(At, Module, _, Text, Offset),
    reread_clause(Module, Text, Offset, Term, Bindings, _),
    term_variables(Term, Variables),
    nth0(Index, Variables, Variable),
    member(Name=Named, Bindings),
    Named == Variable,
    !.
variable_name(_, _, '_').
