#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hiera/cache.h"
#include "hiera/expansion.h"
#include "hiera/eyaml.h"
#include "hiera/key_options.h"
#include "hiera/search.h"
#include "support/non_copyable.h"

namespace bunraku {
class Environment;
class Settings;
}  // namespace bunraku

namespace bunraku::hiera {

class Key;
class Layer;
class Merge;
class Observer;

/// How to search, beyond the key.
struct Request {
  /// A strategy's name, or a hash with `strategy` and its options. Undef leaves the choice to `lookup_options`.
  Value merge;
  /// Hashes or undef. Interpolation reads these before and after the scope's variables.
  Value overrides;
  Value defaults;
  /// Set for `hiera()` and the like, which have rules of their own.
  bool classic = false;
  /// For `hiera()` and the like: a level, or an array of them, to search before a version 3 hierarchy.
  Value extra_levels;
  /// Receives every step, if given.
  Explanation* explanation = nullptr;
};

/// One compile's view of the three layers of data. What it is built from must outlive it. Values that it returns share
/// no container with the cache. Nothing means not found; undef may be found.
class Lookup : NonCopyable {
 public:
  Lookup(Cache& cache, const Settings& settings, const Environment& environment);
  ~Lookup();

  /// Makes `value` the answer for `key`, above all three layers. It is not interpolated, and is merged with theirs only
  /// by a lookup that asks for a merge itself. `location` is for explanations.
  void give_key(std::string_view key, Value value, Location location);
  /// The automatic lookup of "class::parameter".
  std::optional<Value> class_parameter(std::string_view key, Caller& caller);
  /// `key` may be dotted.
  std::optional<Value> find(std::string_view key, Caller& caller, const Request& request);
  /// Searches the CSV files that `$extlookup_datadir` and `$extlookup_precedence` name, after `first_file` unless that
  /// is empty.
  std::optional<Value> extlookup(std::string_view key, std::string_view first_file, Caller& caller);
  /// Warns once for each `key`, unless the settings silence Hiera's deprecations.
  void deprecate(std::string_view key, std::string message) const;
  /// Every eyaml value of the compile passes through it.
  Decryptor& decryptor() { return decryptor_; }

  /// Tells `observer`, which must outlive the lookups, what they read from now on.
  void observe(Observer* observer) { observer_ = observer; }

  // The rest is for the parts of Hiera.
  /// A search for `caller` that continues that of the backend now running, if there is one.
  Search start_search(Caller& caller);
  /// `merge` is undef to leave the choice to `lookup_options`.
  std::optional<Value> find(std::string_view text, const Value& merge, const Search& search);
  /// Whether the environment has a version 5 layer. Without one, Hiera 3's features see only the global layer.
  bool has_environment_data();

  const Environment& environment() const { return environment_; }
  const Settings& settings() const { return settings_; }
  /// Null if there is none.
  Observer* observer() const { return observer_; }
  Cache& files() const { return files_; }
  Expansion& expansion() { return expansion_; }
  const std::vector<std::string>& files_matching(const std::string& glob);

  /// What backends have had from `cached_file_data` in this compile.
  StringMap<Cache::BackendFile>& backend_files() { return backend_files_; }
  const Search* exchange_calling_search(const Search* search) { return std::exchange(calling_search_, search); }

  /// Throws `problem` if `strict` is `error`, and otherwise warns of it once.
  void fail_if_strict(const Error& problem) const;
  void report_unknown_variable(std::string_view name, bool in_configuration,
                               const std::optional<std::string>& hint) const;
  /// Unless the settings silence such warnings.
  void warn_of_unknown_variable(const std::string& message) const;

  /// Marks a key or a variable as being worked out, and throws Error if it already is. `name` must outlive it.
  class LoopGuard : NonCopyable {
   public:
    LoopGuard(Lookup& lookup, std::string_view name, bool is_variable = false);
    ~LoopGuard() { lookup_.pending_.pop_back(); }

   private:
    Lookup& lookup_;
  };

 private:
  struct Pending {
    std::string_view name;
    bool is_variable;
  };

  struct GivenKey {
    Value value;
    Location location;
  };

  struct ModuleData {
    std::string name;
    std::optional<std::unique_ptr<Layer>> layer;
    std::optional<KeyOptions> options;
    std::optional<KeyOptions> default_options;
  };

  std::string strictness() const;
  void tell_key_sought(std::string_view root) const;
  Layer* global_layer(const Search& search);
  Layer* environment_layer();
  Layer* module_layer(ModuleData& module);
  ModuleData& module_of(const Key& key);

  const KeyOptions& options_for(ModuleData& module, const Search& search);
  std::optional<Value> find_given(const Key& key, const Search& search) const;
  std::optional<Value> find_in_layers(const Key& key, ModuleData& module, const Merge& merge, const Search& search);
  std::optional<Value> find_in_defaults(const Key& key, ModuleData& module, const Search& search);
  void note_hidden_candidates(const Key& key, ModuleData& module, const Search& search);

  Cache& files_;
  const Settings& settings_;
  const Environment& environment_;
  StringMap<GivenKey> given_keys_;
  std::optional<bool> global_layer_is_on_;
  std::optional<std::unique_ptr<Layer>> global_layer_;
  std::optional<std::unique_ptr<Layer>> environment_layer_;
  StringMap<ModuleData> modules_;  ///< Keys of no module are under the empty name.
  std::optional<Value> global_options_;
  std::optional<Value> site_options_;  ///< The global layer's over the environment's.
  std::vector<Pending> pending_;
  Expansion expansion_;
  const Search* calling_search_ = nullptr;
  StringMap<std::vector<std::string>> globs_;
  StringMap<Cache::BackendFile> backend_files_;
  Decryptor decryptor_;
  Observer* observer_ = nullptr;
};

}  // namespace bunraku::hiera
