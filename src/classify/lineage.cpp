#include "classify/lineage.h"

#include <algorithm>

#include "classify/resolver.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

constexpr size_t kDeepestLineage = 1000;

using Role = Lineage::Member::Role;

class LineageTracer {
 public:
  /// Without `context` there is no node, and classes with references in their names are passed over.
  LineageTracer(Storage& storage, LineageContext* context)
      : storage_(storage), config_(storage.config()), context_(context) {}

  Lineage trace_node(Storage::File& node) {
    const Ref<const Entity> entity = storage_.entity(node);
    lineage_.members.push_back({.role = Role::Node, .name = Value::string(node.name), .entity = entity});
    lineage_.environment = environment_of(*entity, config_);
    lineage_.environment_chosen = !entity->environment.empty() || !config_.default_environment.empty();
    include_all(mapped_classes(node), 0);
    if (config_.automatic_parameters) add_automatic(automatic_parameters(node.name));
    if (!config_.scalar_parameters.empty()) add_automatic(scalar_parameters(*entity));
    include_all(entity->classes, 0);
    lineage_.merge_order.push_back(0);
    return std::move(lineage_);
  }

  void trace_class(Storage::File& file) {
    lineage_.members.push_back({.name = Value::string(file.name), .entity = storage_.entity(file)});
    finished_.set(file.name, Value::boolean(false));
    include_all(storage_.entity(file)->classes, 0);
  }

 private:
  std::vector<ClassMention> mapped_classes(const Storage::File& node) const {
    std::vector<ClassMention> mentions;
    for (const ClassMapping& mapping : config_.class_mappings) {
      for (const std::string& name :
           mapping.classes_for(config_.class_mappings_match_path ? node.path_name : node.name)) {
        mentions.push_back(ClassMention::make(name, mapping.location(), config_));
      }
    }
    return mentions;
  }

  Ref<const Item> automatic_parameters(std::string_view node) const {
    Hash name{{"full", Value::string(node)}, {"short", Value::string(node.substr(0, node.find('.')))}};
    Hash about{{"name", Value::hash(std::move(name))}, {"environment", Value::string(lineage_.environment)}};
    return ItemBuilder().build(Value::hash({{"_reclass_", Value::hash(std::move(about))}}), {});
  }

  /// One of the node's own maps, which is merged early as well so that the names of classes can read it.
  Ref<const Item> scalar_parameters(const Entity& node) const {
    std::vector<Item::Entry> entries;
    if (node.parameters) {
      std::ranges::copy_if(node.parameters->entries, std::back_inserter(entries),
                           [&](const Item::Entry& entry) { return entry.name == config_.scalar_parameters; });
    }
    if (!entries.empty()) return ItemBuilder::map_of(std::move(entries));
    return ItemBuilder().build(Value::hash(Hash().set(config_.scalar_parameters, Value::hash())), {});
  }

  void add_automatic(Ref<const Item> parameters) {
    const auto entity = make_ref<Entity>();
    entity->parameters = std::move(parameters);
    lineage_.merge_order.push_back(lineage_.members.size());
    lineage_.members.push_back({.role = Role::Automatic, .entity = entity, .depth = 1});
  }

  void include_all(const std::vector<ClassMention>& mentions, size_t parent) {
    check_stack();
    Array names;
    names.reserve(mentions.size());
    std::vector<const ClassMention*> chosen;
    for (const ClassMention& written : mentions) {
      const bool known = written.pieces.empty() || context_ != nullptr;
      const ClassMention& mention = *chosen.emplace_back(known ? reading_of(written, parent) : &written);
      names.push_back(known ? resolve_name(mention) : mention.name);
      if (known) include(names.back(), mention.location, parent);
    }
    for (size_t at = 0; at < mentions.size(); ++at) {
      list_once(names[at], listed_, lineage_.classes);
      list_once(chosen[at]->name, listed_as_written_, lineage_.classes_as_written);
    }
  }

  static void list_once(const Value& name, Hash& listed, Array& list) {
    if (listed.set(name, Value()).size() > list.size()) list.push_back(name);
  }

  /// Where reclass finds a class that is not the includer itself, that is the one, so that a working inventory keeps
  /// its meaning.
  const ClassMention* reading_of(const ClassMention& mention, size_t includer) {
    if (!mention.by_manual) return &mention;
    const Value name = resolve_name(mention);
    const Value meant = resolve_name(*mention.by_manual);
    if (name == meant || storage_.find_class(meant.as_string()) == nullptr) return &mention;
    if (storage_.find_class(name.as_string()) == nullptr || name == lineage_.members[includer].name)
      return &*mention.by_manual;
    const std::string message =
        fmt::format("this relative name is taken for '{}', as reclass takes it, and not for '{}'; write it in full",
                    name.as_string(), meant.as_string());
    log::warning_once(message + mention.location.describe(), message, mention.location);
    return &mention;
  }

  Value resolve_name(const ClassMention& mention) {
    if (mention.pieces.empty()) return mention.name;
    try {
      return Value::string(Resolver(config_, lineage_, *context_).render(mention.pieces, mention.location));
    } catch (Error& error) {
      error.note(
          fmt::format("in the class name '{}', which sees only what is merged before it", mention.name.as_string()),
          error.location() == mention.location ? Location() : mention.location);
      throw;
    }
  }

  void include(const Value& name, Location mention, size_t parent) {
    const size_t position = lineage_.members.size();
    const size_t depth = lineage_.members[parent].depth + 1;
    lineage_.members.push_back({.name = name, .parent = parent, .depth = depth, .mention = mention});
    if (const Value* finished = finished_.find(name)) {
      if (!finished->as_boolean()) throw cycle_at(position);
      lineage_.members.back().role = Role::Repeated;
      return;
    }
    if (depth > kDeepestLineage) {
      throw Error("inventory-too-deep", "classes inherit from each other more than {} deep", kDeepestLineage)
          .at(mention);
    }
    Storage::File* file = storage_.find_class(name.as_string());
    if (file == nullptr) {
      pass_over_missing(position);
      return;
    }
    const Ref<const Entity> entity = lineage_.members.back().entity = parsed(*file, position);
    finished_.set(name, Value::boolean(false));
    include_all(entity->classes, position);
    finished_.set(name, Value::boolean(true));
    lineage_.merge_order.push_back(position);
  }

  Ref<const Entity> parsed(Storage::File& file, size_t member) {
    try {
      return storage_.entity(file);
    } catch (Error& error) {
      throw with_route(std::move(error), member);
    }
  }

  void pass_over_missing(size_t position) {
    Lineage::Member& member = lineage_.members[position];
    const std::string_view name = member.name.as_string();
    const std::vector<PythonPattern>& patterns = config_.ignore_class_notfound_regexp;
    const auto matches = [&](const PythonPattern& pattern) {
      const std::optional<Match> match = pattern.search(name);
      return match && match->begin() == 0;
    };
    if (!config_.ignore_class_notfound || (!patterns.empty() && std::ranges::none_of(patterns, matches))) {
      throw with_route(
          Error("inventory-class-not-found", "there is no class '{}' in {}", name, config_.classes_directory())
              .at(member.mention)
              .suggest(name, names_of(storage_.classes())),
          position);
    }
    member.role = Role::Missing;
    if (!config_.ignore_class_notfound_warning || context_ == nullptr) return;
    const std::string message = fmt::format("skipping the class '{}', which was not found", name);
    log::warning_once(message + member.mention.describe(), message, member.mention);
  }

  Error cycle_at(size_t position) const {
    const Lineage::Member& member = lineage_.members[position];
    return with_route(
        Error("inventory-class-cycle", "the class '{}' inherits from itself, in a cycle", member.name.as_string())
            .at(member.mention),
        position);
  }

  Error with_route(Error error, size_t position) const {
    error.note("path of classes: " + lineage_.path_of(position));
    for (; position != 0; position = lineage_.members[position].parent) {
      const Lineage::Member& member = lineage_.members[position];
      const std::string_view includer = lineage_.members[member.parent].name.as_string();
      if (member.mention == error.location()) continue;
      error.note(fmt::format("{} has the class {}", includer, member.name.as_string()), member.mention);
    }
    return error;
  }

  Storage& storage_;
  const Config& config_;
  LineageContext* context_;
  Lineage lineage_;
  Hash finished_;  ///< For each class that has been entered, whether it has also been left.
  Hash listed_;
  Hash listed_as_written_;
};

}  // namespace

Array Lineage::applications() const {
  Array names;     // One that is removed leaves an undef.
  Hash positions;  // Of each name that is there now; otherwise undef.
  for (const size_t member : merge_order) {
    for (const ApplicationMention& mention : members[member].entity->applications) {
      const Value position = positions.get(mention.name);
      if (mention.removes && position.is_integer()) {
        names[position.as_integer()] = Value();
        positions.set(mention.name, Value());
      } else if (!mention.removes && position.is_undef()) {
        positions.set(mention.name, Value::integer(static_cast<int64_t>(names.size())));
        names.push_back(mention.name);
      }
    }
  }
  std::erase_if(names, [](const Value& name) { return name.is_undef(); });
  return names;
}

bool Lineage::may_read_facts() const {
  return std::ranges::any_of(members,
                             [](const Member& member) { return member.entity && member.entity->mentions_facts; });
}

std::vector<InventoryNode::Origin> Lineage::route_to(size_t member) const {
  std::vector<InventoryNode::Origin> route;
  for (; member != 0; member = members[member].parent) {
    const size_t parent = members[member].parent;
    route.push_back({parent == 0 ? "" : std::string(members[parent].name.as_string()), members[member].mention});
  }
  return route;
}

std::string Lineage::path_to(Location location) const {
  const auto holds = [&](const Member& member) { return member.entity && member.entity->file == location.file; };
  const auto found = std::ranges::find_if(members, holds);
  return location.known() && found != members.end() ? path_of(found - members.begin()) : "";
}

std::string Lineage::path_of(size_t member) const {
  std::string path(members[member].name.as_string());
  while (member != 0) {
    member = members[member].parent;
    path = fmt::format("{} -> {}", members[member].name.as_string(), path);
  }
  return path;
}

std::string environment_of(const Entity& entity, const Config& config) {
  if (!entity.environment.empty()) return entity.environment;
  return config.default_environment.empty() ? "base" : config.default_environment;
}

Lineage trace_lineage(Storage& storage, Storage::File& node, LineageContext& context) {
  return LineageTracer(storage, &context).trace_node(node);
}

void check_class_lineage(Storage& storage, Storage::File& class_file) {
  LineageTracer(storage, nullptr).trace_class(class_file);
}

}  // namespace bunraku::inventory
