% Five fair poker dice.
% expect: pair 0.907407407407
% expect: three 0.212962962963
% expect: five 0.000771604938272
% expect: full_house 0.0385802469136
die(1). die(2). die(3). die(4). die(5).
1/6::roll(D,nine); 1/6::roll(D,ten); 1/6::roll(D,jack); 1/6::roll(D,queen); 1/6::roll(D,king); 1/6::roll(D,ace) :- die(D).
pair :- roll(A,F), roll(B,F), A<B.
three :- roll(A,F), roll(B,F), A<B, roll(C,F), B<C.
five :- roll(1,F), roll(2,F), roll(3,F), roll(4,F), roll(5,F).
full_house :- roll(A,F), roll(B,F), A<B, roll(C,F), B<C, roll(D,G), G\=F, roll(E,G), D<E.
query(pair).
query(three).
query(five).
query(full_house).
