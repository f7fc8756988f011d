#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/string_map.h"
#include "value/value.h"

namespace bunraku {

class Environment;
class Facts;
class Settings;

/// Facts written in Ruby. No member is called until a fact is wanted that some fact file may define, so an
/// implementation should start Ruby only in `load`.
class CustomFacts {
 public:
  virtual ~CustomFacts() = default;
  /// Runs the files, logging those that fail. Called at most once. `Facter.value` should call `facts.query`, which may
  /// come back to `resolve`, even while the files are loading.
  virtual void load(const std::vector<std::string>& files, Facts& facts) = 0;
  /// The facts defined so far, in lower case.
  virtual std::vector<std::string> names() = 0;
  /// The value of the heaviest suitable resolution that gives one, among those that weigh `least_weight` or more;
  /// otherwise undef. Logs failures and does not throw.
  virtual Value resolve(std::string_view name, int64_t least_weight) = 0;
};

/// Where live facts come from, besides the core resolvers.
struct FactSources {
  /// Directories of Ruby files, searched before FACTERLIB.
  std::vector<std::string> custom_directories;
  /// Runs those files; without it there are no custom facts. It must outlive the Facts.
  CustomFacts* custom = nullptr;
  /// Directories of external facts.
  std::vector<std::string> external_directories;
  /// Whether to read the machine's own facts.d directories as well.
  bool default_external_directories = true;
  bool external = true;
  bool blocklist = true;
  /// facter.conf; empty for its usual paths.
  std::string config_file;
  /// Whose profile the facts follow; without it, 7's. It must outlive the Facts.
  const Settings* settings = nullptr;
};

namespace facts {
class Gatherer;
}

/// A node's facts, resolved on demand, one top-level name at a time, and then kept. Values are frozen.
class Facts {
 public:
  /// No facts.
  Facts();
  Facts(Facts&&) noexcept;
  Facts& operator=(Facts&&) noexcept;
  ~Facts();

  /// From a Hash of facts, as Facter prints it, or Puppet's `{name:, values:}` around one.
  static Facts from_value(const Value& facts);
  /// The same from a JSON or YAML file.
  static Facts from_file(const std::string& path);
  /// This machine's, as Facter sees them.
  static Facts live(FactSources sources);
  /// This machine's, as Puppet sees them: with the facts of the environment's modules, of `factpath` and of
  /// `pluginfactdest`, Puppet's own additions, and no legacy facts unless `include_legacy_facts` is set.
  static Facts live(const Environment& environment, CustomFacts* custom);

  /// What a manifest sees under a top-level name. Null if there is no such fact; the pointer lasts as long as this.
  const Value* find(std::string_view name);
  /// The same for code that names the fact. Throws Error if it is unresolved (unresolved.h), as `query` does.
  const Value* read(std::string_view name);
  /// Every name that `find` can give.
  std::vector<std::string> names();
  /// All that `find` can give, as a Hash: `$facts`.
  const Value& all();
  /// `Facter.value`: the name may be a dotted path or a legacy fact, and its case is ignored. Undef if absent.
  Value query(std::string_view name);
  /// Adds or replaces a fact.
  void set(std::string_view name, Value value);
  /// Adds `puppetversion` and `agent_specified_environment` to live facts, before any is read.
  void add_puppet_facts(const Settings& settings);
  /// Adds `clientcert`, `clientversion` and `clientnoop`, and OpenVox's `implementation`.
  void add_client_facts(const Settings& settings);
  /// Whether `find` and `all` give the legacy facts of a live machine. They do at first.
  void show_legacy(bool shown);
  /// Removes the legacy facts from saved ones.
  void drop_legacy();
  /// The node that the facts were saved for, if the file said.
  const std::string& node_name() const { return node_name_; }

 private:
  void refuse_if_unresolved(std::string_view name);

  std::unique_ptr<facts::Gatherer> gatherer_;
  StringMap<Value> given_;
  std::vector<std::string> given_order_;
  std::optional<Value> all_;
  std::string node_name_;
  bool legacy_shown_ = true;
};

/// `$trusted` for a node that compiles its own catalog.
Value local_trusted_data(std::string_view certname);

}  // namespace bunraku
