#include "ruby/agent/facts.h"

#include "compiler/compiler.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "support/log.h"

namespace bunraku::ruby {
namespace {

/// Marks the facts on whose behalf Ruby is running, for as long as it lives.
class Gathering {
 public:
  explicit Gathering(Facts* facts) : outer_(std::exchange(current(), facts)) {}
  Gathering(const Gathering&) = delete;
  Gathering& operator=(const Gathering&) = delete;
  ~Gathering() { current() = outer_; }

  static Facts*& current() {
    static Facts* facts = nullptr;
    return facts;
  }

 private:
  Facts* outer_;
};

class RubyFacts final : public CustomFacts {
 public:
  void load(const std::vector<std::string>& files, Facts& facts) override {
    facts_ = &facts;
    ask("load_files", {Value::strings(files)});
  }

  std::vector<std::string> names() override {
    std::vector<std::string> defined;
    const Value listed = ask("names", {});
    for (const Value& name : listed.as_array()) defined.emplace_back(name.as_string());
    return defined;
  }

  Resolved resolve(std::string_view name, int64_t least_weight) override {
    try {
      const Value answer = ask("resolve", {Value::string(name), Value::integer(least_weight)});
      return {answer.as_array()[0], answer.as_array()[1].as_integer()};
    } catch (const Error& error) {
      log::error(fmt::format("Facter: cannot resolve the fact '{}': {}", name, error.summary()));
      return {};
    }
  }

 private:
  Value ask(std::string_view request, std::initializer_list<Value> arguments) const {
    const Gathering gathering(facts_);
    return call(constant("Bunraku::CustomFacts"), request, arguments);
  }

  Facts* facts_ = nullptr;
};

// Facter's values are not frozen, and some modules change them in place.
constexpr NamedCallback kFactCallbacks[] = {
    {"fact", [](CallbackArguments given) { return facts_in_use().query(given.string(0)).fresh_copy(); }},
    {"all_facts", [](CallbackArguments) { return facts_in_use().all().fresh_copy(); }},
};

}  // namespace

std::unique_ptr<CustomFacts> make_custom_facts(const Environment& environment) {
  use_environment(environment);
  return std::make_unique<RubyFacts>();
}

Facts& facts_in_use() {
  if (Gathering::current() != nullptr) return *Gathering::current();
  if (const Session* session = Session::active()) return *session->compiler().node().facts;
  if (const Bridge* bridge = Bridge::active()) return bridge->run().facts();
  throw Error("facts-unavailable", "Ruby code asked for a fact, but no node is being compiled or applied");
}

void define_fact_callbacks() { define_callbacks(kFactCallbacks); }

}  // namespace bunraku::ruby
