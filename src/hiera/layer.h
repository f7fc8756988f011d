#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hiera/config.h"
#include "hiera/interpolation.h"
#include "hiera/merge.h"
#include "hiera/source.h"

namespace bunraku::hiera {

class Key;

/// The global layer, the environment's or a module's: one configuration, resolved with the variables of whoever asks.
class Layer {
 public:
  enum class Tier : uint8_t { Global, Environment, Module };
  /// Which of a configuration's two hierarchies to search.
  enum class Part : uint8_t { Main, Defaults };

  /// Throws Error if `config` uses what this tier may not.
  Layer(Tier tier, std::string_view module, Ref<const Config> config);

  const Config& config() const { return *config_; }
  std::optional<Value> find(const Key& key, const Merge& merge, const Search& search, Part part = Part::Main);
  /// Adds to the search's verdict the sources that hold `key` but that `find` had no need to read.
  void note_hidden_candidates(const Key& key, const Search& search, Part part);

 private:
  struct Level {
    const LevelConfig* config = nullptr;
    std::string datadir;
    Value options;
    std::vector<Ref<Source>> sources;
  };

  /// Reference-counted, because a nested lookup may replace the resolved level.
  struct Resolution : Cell {
    std::vector<Level> main;
    std::vector<Level> defaults;
    std::vector<Watch> watches;
  };

  std::optional<Value> find_in_version3(const Key& key, const Merge& merge, const Search& search);
  std::optional<Value> find_in_levels(const Key& key, const Merge& merge, const Search& search, Part part);
  std::optional<Value> find_in_level(const Level& level, const Key& key, const Merge& merge,
                                     const Search& search) const;
  Level with_extra_levels(const Level& level, const Search& search) const;

  Ref<const Resolution> resolve(const Search& search);
  Level resolve_level(const LevelConfig& config, const Search& search, std::vector<Watch>& watches) const;
  void add_sources(Level& level, const std::string& pattern, Interpolator& interpolator, const Search& search) const;
  std::string label() const;
  std::string title() const;

  Tier tier_;
  std::string module_;
  Ref<const Config> config_;
  Ref<const Resolution> resolution_;
};

// Each gives null if the layer has no data, and throws Error if its configuration is invalid.
std::unique_ptr<Layer> open_global_layer(Lookup& lookup);
std::unique_ptr<Layer> open_environment_layer(Lookup& lookup);
std::unique_ptr<Layer> open_module_layer(Lookup& lookup, std::string_view name);

}  // namespace bunraku::hiera
