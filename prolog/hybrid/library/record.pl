% recorda/2,3, recordz/2,3, recorded/2,3, erase/1, instance/2 and current_key/1 are builtins:
% see builtins/database.pl.
