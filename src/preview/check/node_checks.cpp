#include "preview/check/node_checks.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/withholding.h"
#include "engine/attributes.h"
#include "hiera/key.h"
#include "preview/check/catalog_errors.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// A worker's answer is a run of these, each followed by its contents.
enum class CheckRecord : uint8_t { Error, Warning, NodeWarning, Failure, Key, Class, InventoryKey };

constexpr char kNodeJob = 'n';
constexpr char kRubyJob = 'r';

/// What one compile of a node, or one Ruby file, gave.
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

/// Runs in a worker, and reports each key and class only once.
class NodeChecker final : public WorkerPool::Task, private Provenance {
 public:
  NodeChecker(const CodeTree& tree, Fleet& fleet, const Site& site) : tree_(tree), fleet_(fleet), site_(site) {}

  std::string perform(size_t /*team*/, std::string_view job) override {
    if (!std::exchange(started_, true)) quieten_worker();
    CheckResult result = check(job);
    const bool had_stand_ins = compiler_ && compiler_->encrypted_values().take_stand_ins_given();
    if (had_stand_ins && std::ranges::any_of(result.problems, CheckResult::may_come_from_stand_in))
      retry_with_real_values(job, result);
    for (const auto& entry : result.problems) pack(answer_, entry);
    return std::exchange(answer_, {});
  }

 private:
  CheckResult check(std::string_view job) {
    secrets_.clear();
    WarningTrap trap(site_);
    const std::string subject(job.substr(1));
    std::unique_ptr<Compiler> compiler;
    try {
      if (job.front() == kRubyJob) {
        check_ruby_syntax(subject);
      } else {
        if (!compiler_) compiler_.emplace(tree_, fleet_);
        compiler = compiler_->prepare(subject, this);
        check_node(*compiler);
      }
    } catch (const Error& error) {
      tell(job.front() == kNodeJob ? CheckRecord::Failure : CheckRecord::Error, error);
    }
    // A compile that failed has used its classes too.
    if (compiler) {
      for (const std::string& name : compiler->classes()) tell_once(CheckRecord::Class, name);
    }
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
    // Most warnings are given only once in a process.
    for (const auto& entry : result.problems) {
      if (entry.first == CheckRecord::Warning && real.find_like(entry.second) == nullptr)
        real.problems.push_back(entry);
    }
    result = std::move(real);
  }

  void check_node(Compiler& compiler) {
    dependencies_.clear();
    for (const auto& entry : compiler.node().classes)
      tell_once(CheckRecord::Class, canonical_name(entry.key.as_string()));
    for (const NodeKey& key : compiler.node().keys) {
      if (!site_.wrote(key.location.path()) || !tell_once(CheckRecord::InventoryKey, key.name, key.location.describe()))
        continue;
      answer_ += packed(key.location.path(), key.location.line());
    }
    const Catalog catalog = compiler.compile();
    for (const Error& error : find_cycles(compiler, catalog, dependencies_)) tell(CheckRecord::Error, error);
    for (const Error& error : find_missing_sources(compiler)) tell(CheckRecord::Error, error);
    for (const CatalogResource& resource : catalog.resources) {
      for (const Error& error : engine::find_invalid_values(resource)) tell(CheckRecord::Error, error);
    }
    for (const Error& error : find_placeholders(catalog)) tell(CheckRecord::Error, error);
    for (const Error& warning : find_sensitive_exports(compiler)) tell(CheckRecord::NodeWarning, warning);
  }

  void attribute_set(const Declaration& resource, const AttributeValue& attribute,
                     AttributeOrigin /*origin*/) override {
    if (is_relationship_parameter(attribute.name))
      dependencies_.push_back({&resource, attribute.value, attribute.location});
  }

  hiera::Explanation* lookup_begins(std::string_view key, Location /*location*/) override {
    tell_once(CheckRecord::Key,
              key.find_first_of(".'\"") == std::string_view::npos ? key : hiera::Key(key).root().as_string());
    return nullptr;
  }

  void secret_opened(const Value& contents) override { secrets_.push_back(contents); }

  void tell(CheckRecord record, const Error& error) {
    result_.problems.emplace_back(record, problem_of(error, tree_, secrets_));
  }

  bool tell_once(CheckRecord record, std::string_view name, std::string_view qualifier = "") {
    if (!told_.insert(std::string(1, static_cast<char>(record)).append(name).append(qualifier)).second) return false;
    answer_ += packed(record, name);
    return true;
  }

  const CodeTree& tree_;
  Fleet& fleet_;
  const Site& site_;
  bool started_ = false;
  std::optional<NodeCompiler> compiler_;
  std::vector<Dependency> dependencies_;
  Array secrets_;
  CheckResult result_;
  StringSet told_;
  std::string answer_;
};

void read_answer(std::string_view answer, std::optional<uint32_t> node, Usage& usage, Survey& survey,
                 Findings& findings) {
  for (Unpacker in(answer); !in.done();) {
    switch (in.get<CheckRecord>()) {
      case CheckRecord::Failure: usage.is_whole = false; [[fallthrough]];
      case CheckRecord::Error: findings.add(Severity::Error, unpack_problem(in), node); break;
      // A worker logs a warning once, so the nodes that it concerns are not known.
      case CheckRecord::Warning: findings.add(Severity::Warning, unpack_problem(in)); break;
      case CheckRecord::NodeWarning: findings.add(Severity::Warning, unpack_problem(in), node); break;
      case CheckRecord::Key: usage.keys.emplace(in.text()); break;
      case CheckRecord::Class: usage.classes.emplace(in.text()); break;
      case CheckRecord::InventoryKey: {
        const std::string name(in.text());
        const std::string_view file = in.text();
        survey.keys.push_back({name, location_at_line(file, in.get<int>())});
      }
    }
  }
}

}  // namespace

Usage check_nodes(const CodeTree& tree, Fleet& fleet, const Site& site, const Options& options, Survey& survey,
                  Findings& findings) {
  const std::vector<std::string>& nodes = findings.nodes;
  const bool covers_fleet = !nodes.empty() && options.selection.empty();
  Usage usage{.is_whole = covers_fleet, .covers_fleet = covers_fleet};
  NodeChecker checker(tree, fleet, site);
  WorkerPool pool(checker, pool_options(options, 1));
  for (size_t i = 0; i < nodes.size(); ++i) pool.submit(i, kNodeJob + nodes[i]);
  for (size_t i = 0; i < survey.ruby_files.size(); ++i) pool.submit(nodes.size() + i, kRubyJob + survey.ruby_files[i]);
  for (size_t compiled = 0; pool.unfinished() > 0;) {
    const std::optional<WorkerPool::Outcome> outcome = pool.next();
    stop_if_asked();
    if (!outcome) continue;
    const std::optional<uint32_t> node =
        outcome->id < nodes.size() ? std::optional<uint32_t>(outcome->id) : std::nullopt;
    if (outcome->ending == WorkerPool::Ending::Answered) {
      read_answer(outcome->text, node, usage, survey, findings);
    } else {
      Problem problem = problem_of(error_of(*outcome, node ? "the compile" : "Ruby's parser"), tree);
      if (!node) problem.location.file = tree.relative(survey.ruby_files[outcome->id - nodes.size()]);
      findings.add(Severity::Error, std::move(problem), node);
      usage.is_whole = false;
    }
    if (node) log::show_progress(fmt::format("Compiled {} of {}", ++compiled, counted(nodes.size(), "node")));
  }
  log::show_progress("");
  return usage;
}

}  // namespace bunraku::preview
