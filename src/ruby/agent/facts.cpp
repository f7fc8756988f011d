#include "ruby/agent/facts.h"

#include "catalog/parameter_values.h"
#include "compiler/compiler.h"
#include "facts/unresolved.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "support/log.h"
#include "support/scoped_value.h"

namespace bunraku::ruby {
namespace {

class RubyFacts final : public CustomFacts {
 public:
  /// The facts on whose behalf Ruby is running, or null.
  static Facts* being_gathered() { return being_gathered_; }

  void load(const std::vector<std::string>& files, Facts& facts) override {
    facts_ = &facts;
    ask("load_files", {Value::strings(files)});
  }

  std::vector<std::string> names() override { return strings_of(ask("names", {})); }

  Value resolve(std::string_view name, int64_t least_weight) override {
    try {
      return ask("resolve", {Value::string(name), Value::integer(least_weight)});
    } catch (const Error& error) {
      log::error(fmt::format("Facter: cannot resolve the fact '{}': {}", name, error.summary()));
      return {};
    }
  }

 private:
  Value ask(std::string_view request, std::initializer_list<Value> arguments) const {
    const ScopedValue gathering(being_gathered_, facts_);
    return call(constant("Bunraku::CustomFacts"), request, arguments);
  }

  static inline Facts* being_gathered_ = nullptr;
  Facts* facts_ = nullptr;
};

// Facter's values are not frozen, and some modules change them in place.
constexpr NamedCallback kFactCallbacks[] = {
    {"fact", [](CallbackArguments given) { return facts_in_use().query(given.string(0)).fresh_copy(); }},
    {"refuse_unresolved_fact", [](CallbackArguments given) { throw facts::unresolved_fact(given.string(0)); }},
    {"all_facts", [](CallbackArguments) { return facts_in_use().all().fresh_copy(); }},
};

}  // namespace

std::unique_ptr<CustomFacts> make_custom_facts(const Environment& environment) {
  use_environment(environment);
  return std::make_unique<RubyFacts>();
}

Facts& facts_in_use() {
  if (Facts* facts = RubyFacts::being_gathered()) return *facts;
  if (const Session* session = Session::active()) return *session->compiler().node().facts;
  if (const Bridge* bridge = Bridge::active()) return bridge->run().facts();
  throw Error("facts-unavailable", "Ruby code asked for a fact, but no node is being compiled or applied");
}

void define_fact_callbacks() { define_callbacks(kFactCallbacks); }

}  // namespace bunraku::ruby
