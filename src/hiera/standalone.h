#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hiera/cache.h"
#include "hiera/expansion.h"
#include "hiera/eyaml.h"
#include "hiera/merge.h"

namespace bunraku::hiera {

struct Placeholder;

/// Hiera 3 on its own, as the `hiera` program runs it. Its rules differ from those that Puppet applies to the same
/// configuration: there is one layer, no `lookup_options`, and a variable's name is only a key of `scope`.
class Standalone {
 public:
  enum class Resolution : uint8_t { First, Array, Hash };

  /// Throws Error unless `config_path` is a version 3 configuration.
  Standalone(const std::string& config_path, Hash scope);

  std::optional<Value> find(std::string_view text, Resolution resolution);
  /// Fills in `%{...}` at every depth.
  Value fill(const Value& value);

 private:
  struct Backend {
    std::string name;
    std::string datadir;
    std::string extension;
    Value options;
  };

  std::optional<Value> find_in_backend(const Backend& backend, std::string_view key, Resolution resolution);
  std::optional<Value> read_source(const Backend& backend, const std::string& source, std::string_view key);
  void accumulate(std::optional<Value>& answer, const Value& found, std::string_view key, Resolution resolution) const;
  Value expand(const Placeholder& placeholder);
  Value evaluate(const Placeholder& placeholder);

  Value scope_;
  std::vector<Backend> backends_;
  std::vector<std::string> hierarchy_ = {"nodes/%{::trusted.certname}", "common"};
  std::optional<DeepOptions> deep_;  ///< Absent for the `native` merge.
  std::vector<std::string> pending_;
  Expansion expansion_;  ///< Never reset: the program makes one lookup.
  Cache files_;
  Decryptor decryptor_;
};

}  // namespace bunraku::hiera
