#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "facts/cloud/cloud_facts.h"
#include "facts/configuration.h"
#include "facts/core/resolvers.h"
#include "facts/custom_index.h"
#include "facts/facts.h"
#include "facts/machine.h"

namespace bunraku::facts {

/// Decides each live fact between its sources, as Facter does: a FACTER_ variable, then an external fact, then a custom
/// fact that has weight, then the core fact, then any other custom fact. A source is read when it is first needed.
/// `owner` is the Facts through which custom facts ask for others.
class Gatherer {
 public:
  struct Fact {
    Value value;  ///< Frozen; undef if there is no such fact.
    Value sanitized;
    bool legacy = false;
    bool unresolved = false;  ///< See unresolved.h. It then has no value.
  };

  explicit Gatherer(FactSources sources);

  /// The reference lasts as long as this.
  const Fact& find(std::string_view name, Facts& owner);
  /// Every name that may have a value, sorted.
  std::vector<std::string> names(Facts& owner, bool with_legacy);
  /// Adds a fact that other sources can override, like a core one.
  void add_builtin(std::string_view name, Value value) { builtin_.set(name, std::move(value)); }
  /// Call it when code reads an unresolved fact. If that is a custom fact's code, this makes that fact unresolved too,
  /// and returns true.
  bool pass_on_unresolved(std::string_view name);

 private:
  Fact decide(std::string_view name, Facts& owner);
  Fact core_fact(std::string_view name);
  Fact cloud_fact(std::string_view name);
  Fact list_unresolved(Facts& owner);
  const Hash& run_resolver(const CoreResolver& resolver);
  const Hash& external();
  void load_custom(Facts& owner);
  Fact custom_fact(std::string_view name, int64_t least_weight, Facts& owner);

  Configuration configuration_;
  FactSources sources_;
  Machine machine_;
  CloudFacts cloud_{machine_, sources_.settings};
  CustomFactIndex index_;
  Hash builtin_;
  Hash environment_;
  std::optional<Hash> external_;
  std::vector<std::optional<Hash>> core_;  ///< By position in `core_resolvers`.
  enum class Loading : uint8_t { NotStarted, Running, Done } loading_ = Loading::NotStarted;
  StringSet custom_names_;
  StringSet resolving_;
  /// Whether the custom fact that is being resolved has read an unresolved one.
  bool read_unresolved_ = false;
  StringMap<Fact> decided_;
  StringMap<Fact> provisional_;
};

/// Where Puppet looks for facts in an environment.
FactSources puppet_fact_sources(const Environment& environment, CustomFacts* custom);

}  // namespace bunraku::facts
