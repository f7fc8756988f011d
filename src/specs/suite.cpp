#include "specs/suite.h"

#include "compiler/puppet_wording.h"
#include "ruby/vm.h"
#include "specs/callbacks.h"
#include "specs/example_compiler.h"
#include "support/text.h"

namespace bunraku::specs {

namespace {

/// RSpec makes much short-lived garbage beside a large heap of examples, and Ruby's own numbers would have it spend a
/// tenth of its time collecting. Only the environment can give others.
void start_ruby_for_rspec() {
  constexpr std::pair<const char*, const char*> kTuning[] = {{"RUBY_GC_HEAP_INIT_SLOTS", "600000"},
                                                             {"RUBY_GC_HEAP_FREE_SLOTS", "600000"},
                                                             {"RUBY_GC_MALLOC_LIMIT", "64000000"},
                                                             {"RUBY_GC_MALLOC_LIMIT_MAX", "64000000"},
                                                             {"RUBY_GC_OLDMALLOC_LIMIT", "128000000"}};
  std::vector<const char*> ours;
  for (const auto& [name, value] : kTuning) {
    if (getenv(name) == nullptr && setenv(name, value, 1) == 0) ours.push_back(name);
  }
  ruby::constant("Bunraku::Specs");
  for (const char* name : ours) unsetenv(name);
}

}  // namespace

int run_suite(const Suite& suite) {
  use_puppet_wording();
  // Ruby's `at_exit` blocks may still use it.
  static auto* const compiler = new ExampleCompiler(suite.settings);
  const std::string module_path = join(suite.module_path, ":");
  compiler->configure({.environment = "rp_env", .module_path = module_path});
  define_example_callbacks(*compiler);
  define_worker_callbacks(suite);
  start_ruby_for_rspec();
  const Hash options{{"arguments", Value::strings(suite.arguments)},
                     {"module_path", Value::string(module_path)},
                     {"control_repository", Value::boolean(suite.is_control_repository)},
                     {"only_files", suite.only_files ? Value::strings(*suite.only_files) : Value()},
                     {"jobs", Value::integer(static_cast<int64_t>(suite.jobs))},
                     {"watching", Value::boolean(suite.collector != nullptr)}};
  const Value status = ruby::call(ruby::constant("Bunraku::Specs"), "run", {Value::hash(options)});
  return static_cast<int>(status.as_integer());
}

}  // namespace bunraku::specs
