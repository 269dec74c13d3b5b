:- module(hybrid_turns,
          [ in_turn/2,                  % +Module, :Goal
            out_of_turn/2               % +Model, :Goal
          ]).
:- use_module(store).

/** <module> One thread at a time works on a model's clauses

Grounding adds clauses too. If SWI-Prolog 9.2 builds an index in one thread while another adds a
clause to that predicate, the index can hold the clause twice, and findall/3 gives a wrong list.
*/

:- meta_predicate in_turn(+, 0), out_of_turn(+, 0).

%!  in_turn(+Module, :Goal) is semidet.
%   Run Goal once. If Module is a model, other threads wait.
in_turn(Module, Goal) :-
    (   model_mutex(Module, Mutex)
    ->  with_mutex(Mutex, Goal)
    ;   once(Goal)
    ).

%!  out_of_turn(+Model, :Goal) is semidet.
%   Let others have the model during Goal, which is the user's code: it may wait for a question
%   to this model, or never end.
out_of_turn(Model, Goal) :-
    (   model_mutex(Model, Mutex),
        thread_self(Thread),
        mutex_property(Mutex, status(locked(Thread, Depth)))
    ->  setup_call_cleanup(forall(between(1, Depth, _), mutex_unlock(Mutex)),
                           once(Goal),
                           forall(between(1, Depth, _), mutex_lock(Mutex)))
    ;   once(Goal)
    ).
