:- module(test_both_ways, []).

/** <module> Asks a model's own question in the same worlds by compiled code and by the interpreter
*/

:- multifile hybrid_bridge:request/2.

% Each of Pairs is [Compiled, Interpreted], and Compiled is `gave_up` or a result.
hybrid_bridge:request(both_ways(Model, Count), Pairs) :-
    Question = question(Model, [], [declared], [declared]),
    set_random(seed(1)),
    trie_new(Places),
    hybrid_grounder:grounding(Model, [],
        hybrid_compiler:with_compiler(Model, [],
            test_both_ways:pairs(Question, Places, Count, Pairs))).

pairs(Question, Places, Count, Pairs) :-
    hybrid_compiled:compiled_question(Question, Code),
    findall([Compiled, Interpreted],
            ( between(1, Count, _),
              hybrid_worlds:new_world(none, 10_000, World),
              ( hybrid_compiled:compiled_try(Code, Places, World, Compiled) -> true
              ; Compiled = gave_up
              ),
              hybrid_interpreted:interpreted_try(Question, Places, World, Interpreted, _, _) ),
            Pairs).
