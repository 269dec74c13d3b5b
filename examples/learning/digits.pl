% Two handwritten digits and their sum. digits.py replaces the probabilities by a network's.
side(left). side(right).
0.1::digit(S,0); 0.1::digit(S,1); 0.1::digit(S,2); 0.1::digit(S,3); 0.1::digit(S,4);
0.1::digit(S,5); 0.1::digit(S,6); 0.1::digit(S,7); 0.1::digit(S,8); 0.1::digit(S,9) :- side(S).

sum(Sum) :- digit(left,A), digit(right,B), Sum is A+B.

query(sum(_)).
