// Every command, a line each, in alphabetical order. Whoever includes this defines the macro.
BUNRAKU_COMMAND(kCatalogCommand)
BUNRAKU_COMMAND(kCompileCommand)
BUNRAKU_COMMAND(kConfigCommand)
BUNRAKU_COMMAND(kEppCommand)
BUNRAKU_COMMAND(kFacterCommand)
BUNRAKU_COMMAND(kFactsCommand)
BUNRAKU_COMMAND(kModuleCommand)
BUNRAKU_COMMAND(kParserCommand)
