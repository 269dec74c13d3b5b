:- module(diagnosis, [report/1, likely_faults/1, main/0]).
:- use_module(library(hybrid)).

/** <module> A plant monitor that gains a diagnosis

    ./run swipl -g main -t halt examples/diagnosis.pl

The first half is an ordinary application. The second half is all that the diagnosis adds.
*/

:- dynamic reading/2.
:- table feeds/2.

component(pump, 9).                     % its age in years
component(valve, 2).
component(filter, 5).

pipe(pump, valve).
pipe(valve, kitchen).
pipe(pump, filter).
pipe(filter, garden).

feeds(From, To) :- pipe(From, To).
feeds(From, To) :- feeds(From, Between), pipe(Between, To).

wear(Age, high) :- Age > 7, !.
wear(_, low).

%!  report(+Reading) is det.
report(Tap-State) :-
    retractall(reading(Tap, _)),
    assertz(reading(Tap, State)).

% The diagnosis.

0.1::broken(Part) :- component(Part, Age), wear(Age, high).
0.02::broken(Part) :- component(Part, Age), wear(Age, low).

dry(Tap) :- feeds(Part, Tap), broken(Part).

explains_readings :-
    forall(reading(Tap, dry), dry(Tap)),
    forall(reading(Tap, running), \+ dry(Tap)).

%!  likely_faults(-Ranked) is det.
%   Ranked has Probability-Part for each component, the likeliest first.
likely_faults(Ranked) :-
    findall(P-Part, prob(broken(Part), explains_readings, P), Faults),
    sort(1, @>=, Faults, Ranked).

main :-
    forall(member(Reading, [kitchen-dry, garden-running]),
           ( report(Reading), show(Reading) )).

show(Tap-State) :-
    format("The ~w tap is ~w.~n", [Tap, State]),
    likely_faults(Ranked),
    forall(member(P-Part, Ranked), format("  ~w~t~10|~3f~n", [Part, P])).
