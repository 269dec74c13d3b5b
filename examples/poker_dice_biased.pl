% Five poker dice loaded towards the ace.
% expect: pair 0.91495
% expect: three 0.236575
% expect: five 0.00135625
% expect: full_house 0.0433125
die(1). die(2). die(3). die(4). die(5).
0.15::roll(D,nine); 0.15::roll(D,ten); 0.15::roll(D,jack); 0.15::roll(D,queen); 0.15::roll(D,king); 0.25::roll(D,ace) :- die(D).
pair :- roll(A,F), roll(B,F), A<B.
three :- roll(A,F), roll(B,F), A<B, roll(C,F), B<C.
five :- roll(1,F), roll(2,F), roll(3,F), roll(4,F), roll(5,F).
full_house :- roll(A,F), roll(B,F), A<B, roll(C,F), B<C, roll(D,G), G\=F, roll(E,G), D<E.
query(pair).
query(three).
query(five).
query(full_house).
