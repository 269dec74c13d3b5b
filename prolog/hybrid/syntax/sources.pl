:- module(hybrid_sources,
          [ add_source/4,               % +Owner, +Name, +Text, -Base
            unwritten_places/2,         % +Count, -First
            drop_sources/1,             % +Owner
            source_at/5                 % +At, -Owner, -Name, -Text, -Offset
          ]).

/** <module> The text of loaded sources

All sources share one range of character offsets, so that a single integer, called `At`
throughout, says where a clause starts. Lines and columns are worked out only for messages.
*/

:- dynamic source/5.                    % Owner, Base, End, Name, Text

%!  add_source(+Owner, +Name, +Text:atom, -Base) is det.
%   Base is the `At` of the first character of Text.
add_source(Owner, Name, Text, Base) :-
    atom_length(Text, Length),
    flag(hybrid_source_end, Last, Last+Length+1),
    Base is Last+1,
    End is Base+Length,
    assertz(source(Owner, Base, End, Name, Text)).

%!  unwritten_places(+Count, -First) is det.
%   Each of Count places from First is for a clause that comes from no text. It still tells that
%   clause's choice from others.
unwritten_places(Count, First) :-
    flag(hybrid_source_end, Last, Last+Count),
    First is Last+1.

%!  drop_sources(+Owner) is det.
drop_sources(Owner) :-
    retractall(source(Owner, _, _, _, _)).

%!  source_at(+At, -Owner, -Name, -Text, -Offset) is semidet.
source_at(At, Owner, Name, Text, Offset) :-
    integer(At),
    source(Owner, Base, End, Name, Text),
    between(Base, End, At),
    !,
    Offset is At-Base.
