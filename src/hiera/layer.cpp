#include "hiera/layer.h"

#include <algorithm>

#include "environment/environment.h"
#include "environment/tree_pin.h"
#include "hiera/explanation.h"
#include "hiera/key.h"
#include "hiera/lookup.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

/// The items that `mapped_paths` goes through.
Array mapped_items(const Value& value) {
  if (value.is_undef() || value == "") return {};
  if (value.is_string()) return {value};
  if (value.is_array()) return value.as_array();
  if (!value.is_hash()) {
    throw Error("hiera-mapped-paths", "mapped_paths needs an Array or a String, not {}", a_type_label(value));
  }
  return vector_of<Value>(value.as_hash(), [](const auto& entry) { return Value::array({entry.key, entry.value}); });
}

}  // namespace

Layer::Layer(Tier tier, std::string_view module, Ref<const Config> config)
    : tier_(tier), module_(module), config_(std::move(config)) {
  if (tier != Tier::Module && config_->default_hierarchy) {
    throw Error("hiera-wrong-layer", "only a module's hiera.yaml may have a default_hierarchy")
        .at(config_->default_hierarchy_location);
  }
  if (tier != Tier::Global && config_->hiera3_backend_location.known()) {
    throw Error("hiera-wrong-layer", "only the global hiera.yaml may have a hiera3_backend")
        .at(config_->hiera3_backend_location);
  }
  if (tier == Tier::Global && config_->version == 4) {
    throw Error("hiera-wrong-layer", "the global hiera.yaml cannot be version 4; convert it to version 5")
        .at(location_at_line(config_->path, 1));
  }
}

std::optional<Value> Layer::find(const Key& key, const Merge& merge, const Search& search, Part part) {
  const Lookup::LoopGuard guard(search.lookup, key.text());
  if (config_->version == 3) return find_in_version3(key, merge, search);
  return find_in_levels(key, merge, search, part);
}

std::optional<Value> Layer::find_in_version3(const Key& key, const Merge& merge, const Search& search) {
  Search inner = search;
  inner.version3 = true;
  inner.global_only = search.global_only || !search.lookup.has_environment_data();
  if (!search.classic) return find_in_levels(key, merge, inner, Part::Main);

  // `hiera_hash` alone follows the configuration's merge_behavior.
  const bool of_hashes = merge.strategy() == Merge::Strategy::Hash;
  const bool deep = of_hashes && config_->merge_behavior != "native";
  const Merge configured(config_->merge_behavior == "deep" ? Merge::Strategy::ReverseDeep : Merge::Strategy::Deep,
                         config_->deep_merge_options);
  std::optional<Value> found = find_in_levels(key, deep ? configured : merge, inner, Part::Main);
  if (!found) return found;
  if ((of_hashes || merge.strategy() == Merge::Strategy::Deep) && !found->is_hash()) {
    throw Error(errors::kHieraMergeMismatch, "the value of '{}' is {}, not a Hash", key.text(), a_type_label(*found));
  }
  if (!key.path().empty() && !deep && (of_hashes || merge.strategy() == Merge::Strategy::Unique)) {
    throw Error("hiera-dotted-merge", "version 3 of Hiera cannot merge the dotted key '{}'", key.text());
  }
  return found;
}

std::optional<Value> Layer::find_in_levels(const Key& key, const Merge& merge, const Search& search, Part part) {
  const Trace trace(search.explanation, Step::Sort::Layer, search.explanation != nullptr ? title() : "", config_->path);
  const Ref<const Resolution> resolution = resolve(search);
  const std::vector<Level>& levels = part == Part::Main ? resolution->main : resolution->defaults;
  return merge.gather(levels.size(), search.explanation, [&](size_t position) {
    if (config_->version == 3 && !search.extra_levels.is_undef()) {
      return find_in_level(with_extra_levels(levels[position], search), key, merge, search);
    }
    return find_in_level(levels[position], key, merge, search);
  });
}

std::optional<Value> Layer::find_in_level(const Level& level, const Key& key, const Merge& merge,
                                          const Search& search) const {
  const Trace trace(search.explanation, Step::Sort::Level, level.config->name);
  return merge.gather(level.sources.size(), search.explanation, [&](size_t position) {
    Source& source = *level.sources[position];
    std::optional<Value> found = source.find(key, search);
    if (Verdict* verdict = found ? verdict_of(search.explanation) : nullptr) {
      const auto [location, value] = source.origin_of(key, *found, search);
      verdict->candidates.push_back({label(), level.config->name, source.path_or_uri(), location, true, value});
    }
    return found;
  });
}

Layer::Level Layer::with_extra_levels(const Level& level, const Search& search) const {
  Level extended{.config = level.config, .datadir = level.datadir, .options = level.options};
  Interpolator interpolator(search, Interpolator::Methods::Refused);
  for (const Value& name : flatten(search.extra_levels)) add_sources(extended, ruby_to_s(name), interpolator, search);
  extended.sources.insert(extended.sources.end(), level.sources.begin(), level.sources.end());
  return extended;
}

void Layer::note_hidden_candidates(const Key& key, const Search& search, Part part) {
  Search inner = search;
  inner.version3 = config_->version == 3;
  const Ref<const Resolution> resolution = resolve(inner);
  std::vector<Candidate>& candidates = search.explanation->verdict()->candidates;
  for (const Level& level : part == Part::Main ? resolution->main : resolution->defaults) {
    for (const Ref<Source>& source : level.sources) {
      const Candidate here{label(), level.config->name, source->path_or_uri()};
      const auto is_here = [&](const Candidate& other) {
        return other.layer == here.layer && other.level == here.level && other.source == here.source;
      };
      if (std::ranges::any_of(candidates, is_here)) continue;
      const std::optional<KeyOrigin> origin = source->hidden_origin_of(key, inner);
      // Two levels may lead to one file.
      if (!origin ||
          (origin->location.known() && std::ranges::count(candidates, origin->location, &Candidate::location) > 0))
        continue;
      candidates.push_back({here.layer, here.level, here.source, origin->location, false, origin->value});
    }
  }
}

Ref<const Layer::Resolution> Layer::resolve(const Search& search) {
  const auto holds = [&](const Watch& watch) {
    return read_variable(search, watch.name).value_or(Value()) == watch.value;
  };
  if (resolution_ && std::all_of(resolution_->watches.begin(), resolution_->watches.end(), holds)) return resolution_;

  // Every level starts afresh, as in Puppet: what backends have cached may have been interpolated with the old values.
  const auto resolution = make_ref<Resolution>();
  // A configuration reads the caller's variables and nothing else of the lookup that happens to need it.
  const Search plain{.lookup = search.lookup, .caller = search.caller, .version3 = search.version3};
  for (const LevelConfig& level : config_->hierarchy) {
    resolution->main.push_back(resolve_level(level, plain, resolution->watches));
  }
  if (config_->default_hierarchy) {
    for (const LevelConfig& level : *config_->default_hierarchy) {
      resolution->defaults.push_back(resolve_level(level, plain, resolution->watches));
    }
  }
  resolution_ = resolution;
  return resolution_;
}

Layer::Level Layer::resolve_level(const LevelConfig& config, const Search& search, std::vector<Watch>& watches) const {
  Interpolator interpolator(search, Interpolator::Methods::Refused, &watches);
  Level level{.config = &config, .datadir = config.datadir};
  if (level.datadir.empty() && config_->version == 3) {
    level.datadir = join_path(search.lookup.settings().string("codedir"), "environments/%{::environment}/hieradata");
  }
  Location location = config.location;
  const auto pattern = [&](size_t index) -> const std::string& {
    if (index < config.pattern_locations.size()) location = config.pattern_locations[index];
    return config.patterns[index];
  };
  try {
    if (config_->version != 4) level.datadir = interpolator.fill_to_string(level.datadir);
    level.options = interpolator.fill(config.options);
    if (config.form == LevelConfig::Form::None) {
      level.sources.push_back(make_ref<Source>(config, level.options, module_, "", "", true));
    } else if (config.form == LevelConfig::Form::Mapped) {
      for (const Value& item : mapped_items(interpolator.variable(pattern(0)))) {
        interpolator.bind(pattern(1), item);
        add_sources(level, pattern(2), interpolator, search);
      }
    } else {
      for (size_t index = 0; index < config.patterns.size(); ++index) {
        add_sources(level, pattern(index), interpolator, search);
      }
    }
  } catch (Error& error) {
    throw error.at(location);
  }
  return level;
}

void Layer::add_sources(Level& level, const std::string& pattern, Interpolator& interpolator,
                        const Search& search) const {
  const LevelConfig& config = *level.config;
  const auto add = [&](std::string path_or_uri, bool exists) {
    level.sources.push_back(make_ref<Source>(config, level.options, module_, std::move(path_or_uri), pattern, exists));
  };
  std::string filled = interpolator.fill_to_string(pattern);
  if (config.form == LevelConfig::Form::Uris) {
    add(std::move(filled), true);
    return;
  }
  if (filled.find('\0') != std::string::npos) throw Error("hiera-bad-path", "a path holds a NUL character");
  if (!filled.ends_with(config.extension)) filled += config.extension;
  // A global hierarchy may name the environment by its absolute path, and a backend in Ruby opens what it is given.
  const std::string path = search.lookup.environment().pin().locate(path_from(level.datadir, filled));
  if (config.form != LevelConfig::Form::Globs) {
    add(path, search.lookup.files().exists(path));
    return;
  }
  for (const std::string& match : search.lookup.files_matching(path)) add(match, true);
}

std::string Layer::label() const {
  if (tier_ == Tier::Module) return "module " + module_;
  return tier_ == Tier::Global ? "global" : "environment";
}

std::string Layer::title() const {
  const std::string owner = tier_ == Tier::Module   ? fmt::format("Module \"{}\"", module_)
                            : tier_ == Tier::Global ? "Global"
                                                    : "Environment";
  return fmt::format("{} Data Provider (hiera configuration version {})", owner, config_->version);
}

}  // namespace bunraku::hiera
