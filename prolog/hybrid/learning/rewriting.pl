:- module(hybrid_rewriting, []).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../cpd/parts', [learnable/1, variables_outside/3]).
:- use_module('../program/store').
:- use_module('../syntax/sources').
:- use_module('../syntax/writer').
:- use_module(mentions).
:- use_module(written).

/** <module> What must change in a model's text when its weights have been learnt

Spans are From-To, in the text of their clause. hybrid/tasks/learning/rewriting.py makes the changes.
*/

:- multifile hybrid_bridge:request/2.

hybrid_bridge:request(model_sources(Model), [Libraries, Sources, Facts]) :-
    findall(Setting, setting(Model, Setting), Settings),
    once(( append(Before, [directory(_, _)|_], Settings) ; Before = Settings )),
    findall(Text, ( member(library(Name), Before), term_text(library(Name), Text) ), Libraries),
    findall([Base, Name, Text, Mentions],
            ( hybrid_sources:source(Model, Base, _, Name, Text),
              \+ sub_atom(Name, 0, _, _, 'library('),
              file_mentions(Model, Base, Text, Mentions) ),
            Sources),
    findall(Fact, unwritten_fact(Model, Fact), Facts).
hybrid_bridge:request(clause_outlines(Ats), Outlines) :-
    findall(Outline, ( member(At, Ats), outline(At, Outline) ), Outlines).

unwritten_fact(Model, Text) :-
    stored(Model, Head, At, Body, Stored),
    call(Stored),
    \+ source_at(At, _, _, _, _),
    ( Body = '$chance'(_, Probability) -> Fact = '::'(Probability, Head) ; Fact = Head ),
    term_text(Fact, Text).

outline(At, -(Base, Stretch, From-To, Labels, Variables, Body, Parts)) :-
    written_clause(At, Term, Bindings, Outer, Stretch),
    arg(2, Stretch, Start),
    Base is At-Start,
    span(Outer, From-To),
    bare(Outer, Layout),
    (   Term =.. [Neck, Head, _], memberchk(Neck, [(:-), (<-), (-->)])
    ->  arg(2, Term, Context),
        arg(5, Layout, [HeadLayout, BodyLayout]),
        span(BodyLayout, Span),
        Body = [Neck-Span]
    ;   Head = Term, HeadLayout = Layout, Body = [], Context = true
    ),
    findall(Place, label(Head, HeadLayout, Place), Labels),
    findall(Part, open_part(Head, HeadLayout, Context, Part), Parts),
    findall(Name-Place,
            ( subterm(Term, Layout, Part, Place0), var(Part), span(Place0, Place),
              member(Name=Variable, Bindings), Variable == Part ),
            Variables).

% The t(...) terms of a head that are weights, from left to right. An atom may be called t too.
label(Term, Outer, Span) :-
    compound(Term),
    bare(Outer, Layout),
    (   learnable(Term)
    ->  span(Layout, Span)
    ;   child(Term, Layout, Index, Child, ChildLayout),
        may_hold_weight(Term, Index),
        label(Child, ChildLayout, Span)
    ).

may_hold_weight((_;_), _).
may_hold_weight('::'(_, _), 1).
may_hold_weight(~(_, _), 2).
may_hold_weight(table(_, _), 2).
may_hold_weight(tree(_), 1).
may_hold_weight(if(_, _, _), Index) :- Index > 1.
may_hold_weight(noisy_or(_, _), _).
may_hold_weight(logistic(_), 1).
may_hold_weight([_|_], _).
may_hold_weight(_*_, 1).
may_hold_weight(_+_, _).
may_hold_weight(Left-_, Index) :- ( is_list(Left) -> Index = 2 ; true ).
may_hold_weight(-(_), 1).
may_hold_weight(+(_), 1).

% A cause or a summand whose weight goes by a variable of its parent. All the values of that act on
% one child, so they need copies of the part, where others get copies of the clause.
open_part(Head, HeadLayout, Context, -(Kind, Span, ParentSpan)) :-
    subsumes_term(~(_, _), Head),
    Head = ~(Child, Form),
    bare(HeadLayout, BareHead),
    child(Head, BareHead, 2, _, FormOuter),
    bare(FormOuter, FormLayout),
    form_part(Form, FormLayout, Part, Layout),
    once(( subterm(Part, Layout, Label, _), learnable(Label) )),
    Label =.. [t, _|Keys],
    variables_outside(Keys, Child-Context, [_|_]),
    functor(Form, Kind, _),
    span(Layout, Span),
    child(Part, Layout, 2, _, ParentLayout),
    span(ParentLayout, ParentSpan).

form_part(noisy_or(Leak, Causes), Layout, Part, PartLayout) :-
    child(noisy_or(Leak, Causes), Layout, 2, _, CausesLayout),
    operand(['[|]'], Causes, CausesLayout, Part, PartLayout).
form_part(logistic(Sum), Layout, Part, PartLayout) :-
    child(logistic(Sum), Layout, 1, _, SumLayout),
    operand([+, -], Sum, SumLayout, Part, PartLayout).

operand(Operators, Term, Outer, Part, PartLayout) :-
    bare(Outer, Layout),
    (   compound(Term), compound_name_arity(Term, Name, 2), memberchk(Name, Operators)
    ->  child(Term, Layout, _, Child, ChildLayout),
        operand(Operators, Child, ChildLayout, Part, PartLayout)
    ;   Part = Term, PartLayout = Layout
    ).
