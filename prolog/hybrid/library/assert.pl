% assertz/1, retract/1 and retractall/1 are builtins: see builtins/database.pl.
