#include "preview/check/node_checks.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/withholding.h"
#include "preview/check/catalog_errors.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// A worker's answer is a run of these, each followed by its contents.
enum class CheckRecord : uint8_t { Error, Warning, NodeWarning, Failure, Usage, InventoryKey };

/// What one compile of a node gave.
struct CheckResult {
  std::vector<std::pair<CheckRecord, Problem>> problems;

  std::string ending() const {
    std::string endings;
    for (const auto& [record, problem] : problems) {
      if (record == CheckRecord::Failure) endings += problem.ending();
    }
    return endings;
  }

  static bool may_come_from_stand_in(const std::pair<CheckRecord, Problem>& entry) {
    return entry.first == CheckRecord::Failure ||
           (entry.first == CheckRecord::Error && contains(entry.second.message, kStandInPrefix));
  }

  const Problem* find_like(const Problem& wanted) const {
    const auto* found = find_where(problems, [&](const auto& one) { return one.second.ending() == wanted.ending(); });
    return found != nullptr ? &found->second : nullptr;
  }
};

/// Runs in a worker. A job is a node's name.
class NodeChecker final : public WorkerPool::Task, private Provenance {
 public:
  NodeChecker(const CodeTree& tree, Fleet& fleet, const Site& site) : tree_(tree), fleet_(fleet), site_(site) {}

  std::string perform(size_t /*team*/, std::string_view job) override {
    if (!std::exchange(started_, true)) quieten_worker();
    LoadedEnvironment::forget_warnings();
    usage_.emplace(tree_);
    CheckResult result = check(job);
    const bool had_stand_ins = compiler_ && compiler_->encrypted_values().take_stand_ins_given();
    if (had_stand_ins && std::ranges::any_of(result.problems, CheckResult::may_come_from_stand_in))
      retry_with_real_values(job, result);
    for (const auto& entry : result.problems) pack(answer_, entry);
    answer_ += packed(CheckRecord::Usage) + usage_->to_bytes();
    return std::exchange(answer_, {});
  }

 private:
  CheckResult check(std::string_view job) {
    secrets_.clear();
    WarningTrap trap(site_);
    std::unique_ptr<Compiler> compiler;
    try {
      if (!compiler_) compiler_.emplace(tree_, fleet_);
      compiler = compiler_->prepare(std::string(job), this);
      usage_->watch(*compiler);
      check_node(*compiler);
    } catch (const Error& error) {
      tell(CheckRecord::Failure, error);
    }
    if (compiler) usage_->conclude(*compiler);
    for (const Error& warning : trap.warnings) tell(CheckRecord::Warning, warning);
    return std::exchange(result_, {});
  }

  void retry_with_real_values(std::string_view job, CheckResult& result) {
    auto [real, obstacle, control, secrets] =
        compiler_->encrypted_values().retry_with_real_values([&] { return check(job); });
    if (obstacle) {
      for (auto& entry : result.problems) {
        if (CheckResult::may_come_from_stand_in(entry))
          entry.second.details.push_back(stand_in_advice(tree_.relative(*obstacle)));
      }
      return;
    }
    for (auto& [record, problem] : real.problems)
      problem.conceal_derived(control ? control->find_like(problem) : nullptr, secrets);
    // Most warnings are given only once for a node.
    for (const auto& entry : result.problems) {
      if (entry.first == CheckRecord::Warning && real.find_like(entry.second) == nullptr)
        real.problems.push_back(entry);
    }
    result = std::move(real);
  }

  void check_node(Compiler& compiler) {
    dependencies_.clear();
    for (const NodeKey& key : compiler.node().keys) {
      if (!site_.wrote(key.location.path())) continue;
      const FileLine location = tree_.relative(key.location);
      answer_ += packed(CheckRecord::InventoryKey, key.name, location.file, location.line);
    }
    const Catalog catalog = compiler.compile();
    for (const Error& error : find_cycles(compiler, catalog, dependencies_)) tell(CheckRecord::Error, error);
    for (const Error& error : find_missing_sources(compiler)) tell(CheckRecord::Error, error);
    for (const Error& error : find_refused_values(compiler, catalog)) tell(CheckRecord::Error, error);
    for (const Error& error : find_placeholders(catalog)) tell(CheckRecord::Error, error);
    for (const Error& warning : find_sensitive_exports(compiler)) tell(CheckRecord::NodeWarning, warning);
  }

  void attribute_set(const Declaration& resource, const AttributeValue& attribute,
                     AttributeOrigin /*origin*/) override {
    if (is_relationship_parameter(attribute.name))
      dependencies_.push_back({&resource, attribute.value, attribute.location});
  }

  void secret_opened(const Value& contents) override { secrets_.push_back(contents); }

  void tell(CheckRecord record, const Error& error) {
    result_.problems.emplace_back(record, problem_of(error, tree_, secrets_));
  }

  const CodeTree& tree_;
  Fleet& fleet_;
  const Site& site_;
  bool started_ = false;
  std::optional<NodeCompiler> compiler_;
  std::vector<Dependency> dependencies_;
  Array secrets_;
  CheckResult result_;
  std::optional<NodeUsage> usage_;
  std::string answer_;
};

void read_answer(std::string_view answer, uint32_t node, Usage& usage, Findings& findings) {
  for (Unpacker in(answer); !in.done();) {
    switch (in.get<CheckRecord>()) {
      case CheckRecord::Failure: ++usage.failed_nodes; [[fallthrough]];
      case CheckRecord::Error: findings.add(Severity::Error, unpack_problem(in), node); break;
      // A worker parses a file once, so the nodes that a warning concerns are not known.
      case CheckRecord::Warning: findings.add(Severity::Warning, unpack_problem(in)); break;
      case CheckRecord::NodeWarning: findings.add(Severity::Warning, unpack_problem(in), node); break;
      case CheckRecord::Usage: usage.add(node, in); break;
      case CheckRecord::InventoryKey: usage.inventory_keys.insert(in.get<Usage::InventoryKey>()); break;
    }
  }
}

}  // namespace

Usage check_nodes(const CodeTree& tree, Fleet& fleet, const Site& site, const Options& options, Findings& findings) {
  const std::vector<std::string>& nodes = findings.nodes;
  Usage usage{.covers_fleet = !nodes.empty() && options.selection.empty()};
  NodeChecker checker(tree, fleet, site);
  WorkerPool pool(checker, pool_options(options, 1));
  for (size_t i = 0; i < nodes.size(); ++i) pool.submit(i, nodes[i]);
  for (size_t compiled = 0; pool.unfinished() > 0;) {
    const std::optional<WorkerPool::Outcome> outcome = pool.next();
    stop_if_asked();
    if (!outcome) continue;
    const auto node = static_cast<uint32_t>(outcome->id);
    if (outcome->ending == WorkerPool::Ending::Answered) {
      read_answer(outcome->text, node, usage, findings);
    } else {
      findings.add(Severity::Error, problem_of(error_of(*outcome, "the compile"), tree), node);
      ++usage.failed_nodes;
    }
    log::show_progress(fmt::format("Compiled {} of {}", ++compiled, counted(nodes.size(), "node")));
  }
  log::show_progress("");
  return usage;
}

}  // namespace bunraku::preview
