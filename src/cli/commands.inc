// Every command, a line each, in alphabetical order. Whoever includes this defines the macro.
