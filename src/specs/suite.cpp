#include "specs/suite.h"

#include "compiler/puppet_wording.h"
#include "ruby/vm.h"
#include "specs/callbacks.h"
#include "specs/example_compiler.h"
#include "support/text.h"

namespace bunraku::specs {

int run_suite(const Suite& suite) {
  use_puppet_wording();
  // Ruby's `at_exit` blocks may still use it.
  static auto* const compiler = new ExampleCompiler(suite.settings);
  const std::string module_path = join(suite.module_path, ":");
  compiler->configure({.environment = "rp_env", .module_path = module_path});
  define_example_callbacks(*compiler);
  define_worker_callbacks();
  const Value status = ruby::call(
      ruby::constant("Bunraku::Specs"), "run",
      {Value::strings(suite.arguments), Value::string(module_path), Value::integer(static_cast<int64_t>(suite.jobs))});
  return static_cast<int>(status.as_integer());
}

}  // namespace bunraku::specs
