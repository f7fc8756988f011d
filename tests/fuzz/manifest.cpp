#include "support/text.h"
#include "syntax/default_source.h"
#include "syntax/parser.h"
#include "syntax/type_expression.h"
#include "targets.h"
#include "value/display.h"

namespace bunraku::fuzz {

bool manifest(std::string_view input) {
  // Rich data names its types in text, which reaches the parser without a manifest around it.
  if (!input.empty() && is_upper(input.front())) return succeeds([&] { BuiltinTypes().parse(input)->to_string(); });
  // A file in a module has rules of its own.
  const bool in_module = input.starts_with("# module");
  return succeeds([&] {
    const ast::Program program = ast::parse_string(
        std::string(input), in_module ? "/modules/web/manifests/init.pp" : "/site.pp", {.module_path = {"/modules"}});
    const ast::DefaultSources sources(program);
  });
}

}  // namespace bunraku::fuzz
