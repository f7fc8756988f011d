#include "preview/check/node_checks.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/withholding.h"
#include "preview/check/catalog_errors.h"
#include "preview/reach/fleet_visit.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// Each piece of a node's result is one of these, and then its contents. The first four have a Problem.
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

/// A job is a node's name. Its answer is whether it may be remembered, and the pieces of its result.
class NodeChecker final : public NodeWork, private Provenance {
 public:
  NodeChecker(const CodeTree& tree, Fleet& fleet, const Site& site)
      : NodeWork(tree, fleet), nodes_(fleet), site_(site) {}

  std::string answer(std::string_view job) override {
    usage_.emplace(tree());
    CheckResult result = check(job);
    const bool had_stand_ins = has_compiler() && compiler().encrypted_values().take_stand_ins_given();
    const bool needs_real = had_stand_ins && std::ranges::any_of(result.problems, CheckResult::may_come_from_stand_in);
    if (needs_real) retry_with_real_values(job, result);
    for (const auto& entry : result.problems) pieces_.push_back(packed(entry));
    for (const std::string& piece : usage_->pieces()) pieces_.push_back(packed(CheckRecord::Usage) + piece);
    return packed(!needs_real, std::exchange(pieces_, {}));
  }

 private:
  CheckResult check(std::string_view job) {
    CheckResult result = check_once(job);
    const Fleet::Assumed* assumed = nodes_.assumed(job);
    if (assumed == nullptr || assumed->fallback.empty() || result.ending().empty()) return result;
    return check_once(assumed->fallback);
  }

  CheckResult check_once(std::string_view job) {
    secrets_.clear();
    WarningTrap trap(site_);
    std::unique_ptr<Compiler> prepared;
    try {
      prepared = compiler().prepare(std::string(job), this);
      usage_->watch(*prepared);
      check_node(*prepared);
    } catch (const Error& error) {
      tell(CheckRecord::Failure, error);
    }
    if (prepared) usage_->conclude(*prepared);
    if (prepared) compiler().withhold(secrets_);
    for (const Error& warning : trap.warnings) tell(CheckRecord::Warning, warning);
    return std::exchange(result_, {});
  }

  void retry_with_real_values(std::string_view job, CheckResult& result) {
    auto [real, obstacle, control, secrets] = compiler().retry_with_real_values([&] { return check(job); });
    if (obstacle) {
      for (auto& entry : result.problems) {
        if (CheckResult::may_come_from_stand_in(entry))
          entry.second.details.push_back(stand_in_advice(tree().relative(*obstacle)));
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
      const FileLine location = tree().relative(key.location);
      pieces_.push_back(packed(CheckRecord::InventoryKey, key.name, location.file, location.line));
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
    result_.problems.emplace_back(record, problem_of(error, tree(), secrets_));
  }

  const Fleet& nodes_;
  const Site& site_;
  std::vector<Dependency> dependencies_;
  Array secrets_;
  CheckResult result_;
  std::optional<NodeUsage> usage_;
  std::vector<std::string> pieces_;
};

/// Gathers the nodes' results, whether they are new or remembered.
class NodeFindings final : public FleetVisit::Visitor {
 public:
  NodeFindings(const CodeTree& tree, Usage& usage, Findings& findings)
      : tree_(tree), usage_(usage), findings_(findings) {}

  std::string job_for(const std::string& node) override { return node; }

  NodeOutcome read(WorkerPool::Outcome outcome) override {
    if (outcome.ending != WorkerPool::Ending::Answered)
      return {.result = {packed(CheckRecord::Failure, problem_of(error_of(outcome, "the compile"), tree_))}};
    NodeOutcome compiled;
    Unpacker(outcome.text).read(compiled.is_repeatable, compiled.result);
    for (const std::string& piece : compiled.result) {
      Unpacker in(piece);
      const auto record = in.get<CheckRecord>();
      if (record > CheckRecord::Failure) continue;
      compiled.problems.push_back(unpack_problem(in));
      if (record == CheckRecord::Failure) compiled.failure = compiled.problems.back().name;
    }
    return compiled;
  }

  void visit(uint32_t node, const std::vector<std::string>& result, const Record* /*record*/) override {
    for (const std::string& piece : result) {
      Unpacker in(piece);
      switch (in.get<CheckRecord>()) {
        case CheckRecord::Failure: ++usage_.failed_nodes; [[fallthrough]];
        case CheckRecord::Error: findings_.add(Severity::Error, unpack_problem(in), node); break;
        // A worker parses a file once, so the nodes that a warning concerns are not known.
        case CheckRecord::Warning: findings_.add(Severity::Warning, unpack_problem(in)); break;
        case CheckRecord::NodeWarning: findings_.add(Severity::Warning, unpack_problem(in), node); break;
        case CheckRecord::Usage: usage_.add(node, in); break;
        case CheckRecord::InventoryKey: usage_.inventory_keys.insert(in.get<Usage::InventoryKey>()); break;
      }
    }
  }

 private:
  const CodeTree& tree_;
  Usage& usage_;
  Findings& findings_;
};

}  // namespace

Usage check_nodes(const CodeTree& tree, Fleet& fleet, const Site& site, const Options& options, Findings& findings) {
  const std::vector<std::string>& nodes = findings.nodes;
  Usage usage{.covers_fleet = !nodes.empty() && options.selection.empty() && fleet.assumed(nodes[0]) == nullptr};
  NodeChecker checker(tree, fleet, site);
  NodeFindings gathered(tree, usage, findings);
  std::optional<Reach> reach;
  // Whose a module is decides which warnings are kept.
  if (!options.full && !nodes.empty())
    reach.emplace(packed(std::string("check"), site.foreign_modules()), tree, fleet, options);
  findings.compiled_nodes = FleetVisit(checker, gathered, reach ? &*reach : nullptr, nodes, options).run();
  return usage;
}

}  // namespace bunraku::preview
