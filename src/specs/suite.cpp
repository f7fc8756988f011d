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
  define_worker_callbacks(suite);
  const Hash options{{"arguments", Value::strings(suite.arguments)},
                     {"module_path", Value::string(module_path)},
                     {"only_files", suite.only_files ? Value::strings(*suite.only_files) : Value()},
                     {"jobs", Value::integer(static_cast<int64_t>(suite.jobs))},
                     {"watching", Value::boolean(suite.collector != nullptr)}};
  const Value status = ruby::call(ruby::constant("Bunraku::Specs"), "run", {Value::hash(options)});
  return static_cast<int>(status.as_integer());
}

}  // namespace bunraku::specs
