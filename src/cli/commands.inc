// Every command, a line each, in alphabetical order. Whoever includes this defines the macro.
BUNRAKU_COMMAND(kConfigCommand)
BUNRAKU_COMMAND(kEppCommand)
BUNRAKU_COMMAND(kParserCommand)
