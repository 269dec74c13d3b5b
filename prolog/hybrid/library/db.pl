% csv_load/2,3 and sqlite_load/1 are builtins: see builtins/external.pl.
