name(hybrid).
title('Probabilistic logic programming: ProbLog inside your own Prolog code').
version('0.1.0').
keywords([problog, probability, inference]).
requires(prolog >= '9.2.0').
