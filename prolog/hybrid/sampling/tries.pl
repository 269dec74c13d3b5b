:- module(hybrid_tries,
          [ batch/7,                    % +Question, +Seed, +Order, +Way0, -Way, -Batch, -Work
            rules_for/3,                % +Way, +Work, -Rules
            most_rules/2                % +Question, -Max
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../engine/grounder', [grounding/3]).
:- use_module('../engine/run').
:- use_module(code, [clause_count/1]).
:- use_module(compiled).
:- use_module(compiler, [with_compiler/3]).
:- use_module(interpreted).
:- use_module(memos, [is_exhausted/1]).
:- use_module(worlds).

/** <module> Drawing worlds one at a time, and asking a question in each

A question is question(Module, Options, Queries, Evidence), as for grounding/3 and
ground_question/6. With names(true), a sample also tells of the heads of the choices it drew, and
with scored(true) its probability.

Compiled code tries each world first. Where it gives up, the interpreter goes on with the outcomes
that were drawn so far, so no world is lost. Work is counted in steps of compiled code.
*/

:- set_prolog_flag(optimise, true).

most_steps(200_000).                    % of compiled code in one world; its recursion takes memory
most_forks(40).                         % of one try, for Python to remember
step_work(10).                          % of the interpreter
clause_work(400).

%!  batch(+Question, +Seed, +Order, +Way0, -Way, -Batch, -Work) is det.
%   Order is order(Tries, Wanted, Budget): try until Wanted worlds agree with the evidence, or the
%   work passes the Budget. Tries is `free`, or a list with the given outcomes of each.
%
%   Way is `compiled`, or `interpreted` once compiled code has proved to be of little use.
%
%   Batch is batch(Atoms, Results), with the atoms in the order of their places. A result is as
%   from compiled_try/4; with given outcomes, it comes as [Result, Forks, IsWhole].
batch(Question, Seed, Order, Way0, Way, batch(Atoms, Results), Work) :-
    random_property(state(State)),
    setup_call_cleanup(
        ( set_random(seed(Seed)), trie_new(Places) ),
        ( stints(Question, Places, Order, Way0, Way, Results, 0, Work),
          findall(Place-Atom, trie_gen(Places, Atom, Place), Found) ),
        ( set_random(state(State)), trie_destroy(Places) )),
    keysort(Found, Sorted),
    findall(Atom, member(_-Atom, Sorted), Atoms).

% The worlds of a stint share the program's analysis and code. It ends when one changes that.
stints(_, _, order(Tries, Wanted, Budget), Way, Way, [], Work, Work) :-
    ( Tries == [] ; Wanted =< 0 ; Work >= Budget ),
    !.
stints(Question, Places, Order, Way0, Way, Results, Work0, Work) :-
    Question = question(Module, Options, _, _),
    Order = order(Tries, Wanted, Budget),
    Draw = ( stint(Question, Places, Epoch, Way0, Budget, Stint, Lead0),
             tries(Tries, Wanted, Work0, Lead0, Stint, Results, More, End) ),
    grounding(Module, Options, ( run_field(epoch, Epoch), with_compiler(Module, Options, Draw) )),
    End = end(Later, Missing, Done, Lead),
    ( Lead < 0 -> Way1 = interpreted ; Way1 = Way0 ),
    stints(Question, Places, order(Later, Missing, Budget), Way1, Way, More, Done, Work).

stint(Question, Places, Epoch, Way, Budget,
        stint(Question, Places, Epoch, Code, Trace, Most, Budget), Lead) :-
    (   Way == compiled, run_option(semantics(instance))
    ->  compiled_question(Question, Code),
        Lead = 4
    ;   Lead = -1
    ),
    (   ( run_option(names(true)) ; run_option(scored(true)) )
    ->  Trace = traced([])
    ;   Trace = none
    ),
    most_rules(Question, Max),
    most_steps(Steps),
    Most is min(Max, Steps).

% Lead is by how many more worlds the compiled code has finished than it has given up.
tries(Tries, Wanted, Work, Lead0, Stint, Results, More, End) :-
    Stint = stint(Question, Places, Epoch, Code, Usual, Most, Budget),
    (   ( Work < Budget -> true ; is_new_code(Work, Budget) ),
        Wanted > 0,
        (   Tries == free
        ->  Trace = Usual, Later = free
        ;   Tries = [Given|Later], Trace = traced(Given)
        )
    ->  new_world(Trace, Most, World),
        (   Lead0 >= 0, compiled_try(Code, Places, World, Result)
        ->  Lead is Lead0+1, Extra = 2, Changed = false
        ;   interpreted_try(Question, Places, World, Result, Steps, Changed),
            step_work(Each),
            Extra is Each*(Steps+10),   % what starting a run takes
            ( ( Changed == true ; is_exhausted(World) ) -> Lead = -1 ; Lead is Lead0-1 )
        ),
        (   Tries == free
        ->  Results = [Result|Rest]
        ;   Results = [[Result|Forks]|Rest],
            lasting_forks(World, Epoch, Changed, Forks)
        ),
        free_world(World, Size),
        (   Result = [Codes|_]
        ->  Missing is Wanted-1, '$skip_list'(Length, Codes, _)
        ;   Missing = Wanted, Length = 0
        ),
        Done is Work+Size+Length+Extra,
        (   Changed == false
        ->  tries(Later, Missing, Done, Lead, Stint, Rest, More, End)
        ;   Rest = More,
            End = end(Later, Missing, Done, Lead)
        )
    ;   Results = More,
        End = end(Tries, Wanted, Work, Lead0)
    ).

% The code goes with the stint, so that goes on until compiling was a small part of the Work.
is_new_code(Work, Budget) :-
    clause_count(Clauses),
    clause_work(Each),
    Work < min(Each*Clauses, 30*Budget).

% The choices of a clause that was asserted have other names in the next stint.
lasting_forks(World, Epoch, Changed, [Forks, IsWhole]) :-
    (   Epoch == 0, Changed == false
    ->  most_forks(Most),
        forks(World, Most, Forks, IsWhole)
    ;   Forks = [],
        IsWhole = false
    ).

%!  rules_for(+Way, +Work, -Rules) is det.
%   About how many rules a grounding takes for what worlds took Work for.
rules_for(compiled, Work, Work).
rules_for(interpreted, Work, Rules) :-
    step_work(Each),
    Rules is Work//Each.

%!  most_rules(+Question, -Max) is det.
most_rules(question(_, Options, _, _), Max) :-
    (   memberchk(max_rules(Given), Options)
    ->  Max = Given
    ;   hybrid_grounder:default_options(Defaults),
        memberchk(max_rules(Max), Defaults)
    ).
