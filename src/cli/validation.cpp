#include "cli/validation.h"

#include "support/error.h"
#include "support/log.h"

namespace bunraku::cli {

ast::ParseOptions validation_options(const Settings& settings) {
  const std::string strict = settings.string("strict");
  if (strict == "off") return {.strict = ast::Strictness::Off};
  return {.strict = strict == "error" ? ast::Strictness::Error : ast::Strictness::Warning};
}

bool passes(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    log::error(error.render());
    return false;
  }
}

}  // namespace bunraku::cli
