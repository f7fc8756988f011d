#include "preview/why/file_users.h"

#include <algorithm>

#include "engine/signals.h"
#include "preview/diff/side.h"
#include "preview/reach/fleet_visit.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

/// The same for every path that leads to one place.
std::string place_of(const CodeTree& tree, std::string_view portable) {
  return tree.portable(absolute_path(tree.paths().resolved(tree.from_portable(portable))));
}

class UserSearch final : public FleetVisit::Visitor {
 public:
  UserSearch(Side& side, const Reach& reach, std::string place, const std::vector<std::string>& nodes, FileUsers& users)
      : side_(side), reach_(reach), place_(std::move(place)), nodes_(nodes), users_(users) {}

  std::string job_for(const std::string& node) override { return Side::job(node, has_real_values); }

  NodeOutcome read(WorkerPool::Outcome outcome) override {
    const SideResult result = side_.unpack(std::move(outcome));
    needs_real_values_ = result.status == SideResult::Status::FailedWithStandIns;
    NodeOutcome compiled = result.to_remember();
    compiled.is_repeatable = compiled.is_repeatable && !has_real_values;
    return compiled;
  }

  void visit(uint32_t node, const std::vector<std::string>& result, const Record* record) override {
    const bool needs_real_values = std::exchange(needs_real_values_, false);
    if (record != nullptr && has_it(record->own)) {
      users_.nodes.push_back(nodes_[node]);
    } else if (needs_real_values) {
      to_repeat.push_back(nodes_[node]);
    } else if (record != nullptr && (record->reads_anything || has_it(record->lasting))) {
      users_.possible_nodes.push_back(nodes_[node]);
    } else if (!result.empty()) {
      users_.failed_nodes.push_back(nodes_[node]);
    }
  }

  bool has_real_values = false;
  std::vector<std::string> to_repeat;  ///< Those that fail with stand-ins for their eyaml values.

 private:
  bool has_it(const IdList& inputs) {
    return std::ranges::any_of(inputs.ids(), [&](uint32_t id) {
      return find_or_make(is_about_it_, id, [&] { return is_about_it(reach_.input(id)); });
    });
  }

  bool is_about_it(std::string_view input) const {
    if (path_of(input).empty() || kind_of(input) == Input::Glob) return false;
    const std::string place = place_of(side_.tree(), path_of(input));
    return is_within(place, place_) || (kind_of(input) == Input::Served && is_within(place_, place));
  }

  Side& side_;
  const Reach& reach_;
  std::string place_;
  const std::vector<std::string>& nodes_;
  FileUsers& users_;
  bool needs_real_values_ = false;  ///< The node that has just been compiled.
  std::unordered_map<uint32_t, bool> is_about_it_;
};

/// A node's classification is worked out anew for each preview, and what that reads is not recorded.
void refuse_inventory_file(const CodeTree& tree, const std::string& place) {
  const Settings& settings = tree.settings();
  if (settings.string("node_terminus") != "inventory") return;
  if (!is_within(place, place_of(tree, tree.portable(settings.string("inventory"))))) return;
  throw Error("inventory-file", "why --file cannot tell who uses a file of the inventory")
      .note("the nodes that have one of its classes are those of: bunraku nodes --class NAME");
}

}  // namespace

std::vector<std::string> FileUsers::remarks() const {
  std::vector<std::string> lines;
  if (listed().empty()) lines.push_back(fmt::format("none of {} uses {}", counted(node_count, "node"), file));
  if (nodes.empty() && !possible_nodes.empty())
    lines.push_back(
        fmt::format("{} is read once for many nodes, or by a program, so some of these may not need it", file));
  if (!failed_nodes.empty())
    lines.push_back("it may also be used where compiling fails, on " + some_nodes(failed_nodes));
  return lines;
}

Value FileUsers::to_data() const {
  Hash data = json_document();
  data.set("file", json_text(file)).set("node_count", Value::integer(node_count));
  data.set("compiled_nodes", Value::integer(compiled_nodes)).set("nodes", array_from(nodes, json_text));
  data.set("possible_nodes", array_from(possible_nodes, json_text));
  return Value::hash(data.set("failed_nodes", array_from(failed_nodes, json_text)));
}

FileUsers find_file_users(const Settings& settings, const Options& options, const std::string& path) {
  const engine::GracefulStop tidy_stop;
  const Repository repository(options.repository);
  CodeTree tree(repository, std::nullopt, settings, options);
  // As with git's -C, a relative path starts from the directory that the option names.
  const std::string place = place_of(tree, tree.portable(absolute_path(path, options.repository)));
  refuse_inventory_file(tree, place);
  Fleet fleet(tree, options);
  const std::vector<std::string> nodes = fleet.select();
  if (nodes.empty()) throw fleet.none_selected();
  tree.install_modules_or_advise();

  FileUsers users{.file = std::string(without_prefix(place, "./")), .node_count = nodes.size()};
  Side side(tree, fleet, nullptr, false);
  Reach reach(Side::kPurpose, tree, fleet, options);
  UserSearch search(side, reach, place, nodes, users);
  users.compiled_nodes = FleetVisit(side, search, &reach, nodes, options).run();
  UserSearch again(side, reach, place, search.to_repeat, users);
  again.has_real_values = true;
  FleetVisit(side, again, &reach, search.to_repeat, options).run();
  for (std::vector<std::string>* names : {&users.nodes, &users.possible_nodes, &users.failed_nodes})
    std::ranges::sort(*names);
  return users;
}

}  // namespace bunraku::preview
