% Compact conditional probabilities: `Child ~ Form :- Context`, where Form is table/2, tree/1,
% noisy_or/2 or logistic/1. They are rewritten as they are read, by cpd/forms.pl, so this
% library needs no clauses.
