#include "classify/entity.h"

#include "classify/python_scalars.h"
#include "classify/python_text.h"
#include "support/error.h"
#include "support/function_ref.h"
#include "support/log.h"
#include "support/text.h"
#include "value/key_locations.h"

namespace bunraku::inventory {
namespace {

/// Each leading dot drops one part of the name of the class that includes it.
std::string absolute_class_name(std::string_view name, std::string_view includer) {
  if (!name.starts_with('.')) return std::string(name);
  for (; name.starts_with('.'); name.remove_prefix(1)) {
    const size_t dot = includer.rfind('.');
    includer = includer.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  return includer.empty() ? std::string(name) : fmt::format("{}.{}", includer, name);
}

class EntityReader {
 public:
  EntityReader(uint32_t file, std::string_view name, bool is_index, const Config& config)
      : name_(name), is_index_(is_index), config_(config), builder_(config, locations_) {
    entity_->file = file;
    entity_->mentions_facts = contains(source_text(file), "facts");
  }

  Ref<const Entity> read() {
    const Value document = parse_yaml_source(entity_->file, {.rules = &kPythonRules, .locations = &locations_});
    if (document.is_undef()) return entity_;
    if (!document.is_hash()) {
      throw Error("inventory-bad-file", "this file must be a map of classes, applications and parameters")
          .at({.file = entity_->file});
    }
    size_t position = 0;
    for (const auto& [key, value] : document.as_hash()) {
      const Location location = locations_.of_entry(document, position++);
      if (key.is_string() && !value.is_undef()) read_section(key.as_string(), value, location);
    }
    return entity_;
  }

 private:
  void read_section(std::string_view key, const Value& value, Location location) {
    if (key == "classes") {
      each_name(key, value, location,
                [&](std::string_view name, Location at) { entity_->classes.push_back(mention_of(name, at)); });
    } else if (key == "applications" || key == "playbooks") {
      each_name(key, value, location, [&](std::string_view name, Location at) {
        entity_->applications.push_back({Value::string(without_prefix(name, "~")), at, name.starts_with('~')});
      });
    } else if (key == "parameters" || key == "variables") {
      add_to_map(entity_->parameters, key, value, location);
    } else if (key == "exports") {
      add_to_map(entity_->exports, key, value, location);
    } else if (key == "environment") {
      if (value.is_array() || value.is_hash())
        throw Error("inventory-bad-file", "'environment' must be a name").at(location);
      entity_->environment = python_str(value);
    } else {
      warn_if_misspelt(key, location);
    }
  }

  ClassMention mention_of(std::string_view name, Location location) const {
    ClassMention mention = ClassMention::make(absolute_class_name(name, name_), location, config_);
    if (is_index_ && name.starts_with('.')) {
      std::string meant = absolute_class_name(name, fmt::format("{}.init", name_));
      if (meant.ends_with(".init")) meant.resize(meant.rfind('.'));
      mention.by_manual = std::make_shared<ClassMention>(ClassMention::make(meant, location, config_));
    }
    return mention;
  }

  /// Any other key is allowed, but a slip of the finger would take a node's classes or parameters away in silence.
  static void warn_if_misspelt(std::string_view key, Location location) {
    const std::optional<std::string> meant = nearest_name(
        key, {"classes", "applications", "playbooks", "parameters", "variables", "exports", "environment"});
    if (meant) log::warning(fmt::format("ignoring '{}'; did you mean '{}'?", key, *meant), location);
  }

  void each_name(std::string_view key, const Value& list, Location location,
                 FunctionRef<void(std::string_view, Location)> visit) const {
    if (!list.is_array()) {
      throw Error("inventory-bad-file", "'{}' must be a list", key)
          .at(location)
          .note(fmt::format("write {}: [one, two]", key));
    }
    size_t position = 0;
    for (const Value& name : list.as_array()) {
      const Location at = locations_.of_entry(list, position++);
      if (!name.is_string() || name == "") {
        throw Error("inventory-bad-name", "each entry of '{}' must be a name", key)
            .at(at)
            .note("a name that YAML would read as a number, a boolean or a map must be in quotes");
      }
      visit(name.as_string(), at);
    }
  }

  /// `given` is a map, or a list of maps that are merged in turn.
  void add_to_map(Ref<const Item>& map, std::string_view key, const Value& given, Location location) {
    size_t position = 0;
    std::vector<Item::Entry> entries = map ? map->entries : std::vector<Item::Entry>();
    for (const Value& part : given.is_array() ? given.as_array() : Array{given}) {
      const Location at = given.is_array() ? locations_.of_entry(given, position++) : location;
      if (!part.is_hash()) throw Error("inventory-bad-file", "'{}' must be a map, or a list of maps", key).at(at);
      const Ref<const Item> built = builder_.build(part, at);
      if (!map && given.is_hash()) {
        map = built;
        return;
      }
      entries.insert(entries.end(), built->entries.begin(), built->entries.end());
    }
    map = ItemBuilder::map_of(std::move(entries));
  }

  std::string_view name_;
  bool is_index_;
  const Config& config_;
  KeyLocations locations_;
  ItemBuilder builder_;
  Ref<Entity> entity_ = make_ref<Entity>();
};

}  // namespace

ClassMention ClassMention::make(std::string_view name, Location location, const Config& config) {
  if (const size_t bad = name.find_first_of(" /"); bad != std::string_view::npos) {
    throw Error("inventory-bad-name", "the class name '{}' may not hold a {}", name,
                name[bad] == ' ' ? "space" : "slash")
        .at(location)
        .note("the class in classes/a/b.yml is called a.b");
  }
  return located_at(location, [&] {
    return ClassMention{Value::string(name), location,
                        has_sentinels(name, config) ? parse_pieces(name, config) : std::vector<Piece>()};
  });
}

Ref<const Entity> Entity::parse(uint32_t file, std::string_view name, bool is_index, const Config& config) {
  return EntityReader(file, name, is_index, config).read();
}

}  // namespace bunraku::inventory
