#include "preview/fleet.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "engine/signals.h"
#include "hiera/lookup.h"
#include "preview/profile_facts.h"
#include "preview/wording.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"

namespace bunraku::preview {

Fleet::Fleet(const CodeTree& tree, const Options& options)
    : options_(options),
      store_(open_store(tree.settings(), StoreAccess::Read)),
      known_(tree.settings(), *store_, options.facts_directory) {}

std::vector<std::string> Fleet::select() {
  std::vector<std::string> names = known_.select(options_.selection);
  if (!options_.facts_directory.empty()) return names;
  std::vector<std::string> without_facts;
  std::erase_if(names, [&](const std::string& name) {
    const NodeStatus* status = known_.status(name);
    const bool lacks_facts = status == nullptr || status->facts_time == 0;
    if (lacks_facts) without_facts.push_back(name);
    return lacks_facts;
  });
  if (!without_facts.empty()) {
    const std::string message = "the store has no facts for " + some_nodes(without_facts);
    log::warning_once(message, message);
  }
  return names;
}

Error Fleet::none_selected() const {
  if (!options_.selection.empty()) {
    Error error("no-nodes", "no node with facts matches {}", options_.selection.describe());
    if (!options_.selection.classes.empty())
      error.note("--class knows only the classes of the inventory and of stored catalogs; try --node or --fact");
    return error;
  }
  if (!options_.facts_directory.empty())
    return {"no-nodes", "{} holds no JSON or YAML file of facts", options_.facts_directory};
  return Error("no-nodes", "the store has no node's facts")
      .note("name a directory with a file for each node with --facts DIR, or run: bunraku facts import DIR");
}

NodeFacts Fleet::require_facts(const std::string& node) {
  if (std::optional<NodeFacts> found = known_.facts(node)) return std::move(*found);
  Error error("no-facts", "{} has no facts for {}",
              options_.facts_directory.empty() ? "the store" : options_.facts_directory, node);
  if (options_.facts_directory.empty()) error.note("name a directory with a file for each node with --facts DIR");
  const std::vector<std::string> names = known_.select({});
  const auto* whole = find_where(names, [&](const auto& name) { return name.starts_with(node + "."); });
  throw whole != nullptr ? error.note(fmt::format("did you mean '{}'?", *whole)) : error.suggest(node, names);
}

const Fleet::Assumed* Fleet::assumed(std::string_view name) const { return find_value(assumed_, name); }

Facts* Fleet::facts_of(std::string_view node) {
  const std::optional<NodeFacts> found = known_.facts(node);
  return found ? &(last_facts_ = Facts::from_value(found->facts)) : nullptr;
}

Facts Fleet::facts_to_compile(const Hash& saved, const Settings& settings) const {
  if (!kept_facts_.empty())
    return partly_upgraded_facts(saved, with_profile(settings, options_.from_compat), settings, kept_facts_);
  if (!options_.from_compat.empty()) return facts_under_profile(saved, settings);
  Facts facts;
  for (const auto& [name, value] : saved) facts.set(name.as_string(), value);
  return facts;
}

NodeCompiler::NodeCompiler(const CodeTree& tree, Fleet& fleet, InputRecorder* recorder)
    : own_paths_(&tree.paths()),
      fleet_(fleet),
      recorder_(recorder),
      code_(tree.settings(), tree.settings().string("environment"), {.main = fleet.main_manifest}),
      classifier_(tree.settings(), &fleet) {}

std::unique_ptr<Compiler> NodeCompiler::prepare(const std::string& node, Provenance* provenance) {
  code_.forget_compiles();
  if (recorder_ == nullptr) return classify(node, provenance);
  // The identity stands for all that is read here.
  const InputLog::Use unlogged(nullptr);
  try {
    std::unique_ptr<Compiler> compiler = classify(node, provenance);
    recorder_->identify(compiler->node());
    return compiler;
  } catch (const Error& error) {
    recorder_->identify(error);
    throw;
  }
}

std::unique_ptr<Compiler> NodeCompiler::classify(const std::string& node, Provenance* provenance) {
  const Fleet::Assumed* assumed = fleet_.assumed(node);
  const NodeFacts known =
      assumed != nullptr ? NodeFacts{.facts = assumed->facts, .trusted = assumed->trusted} : fleet_.require_facts(node);
  facts_ = fleet_.facts_to_compile(known.facts.as_hash(), code_.environment().settings());
  auto compiler =
      prepare_node(code_, {.role = Role::Preview,
                           .node = assumed != nullptr ? assumed->certname : node,
                           .facts = &facts_,
                           .facts_are = NodeRequest::FactsAre::Saved,
                           .trusted = known.trusted,
                           .classifier = &classifier_,
                           .classification = assumed != nullptr ? std::optional(assumed->classification) : std::nullopt,
                           .store = &fleet_.store(),
                           .store_for_code = recorder_ != nullptr ? &recorder_->store() : nullptr,
                           .provenance = provenance});
  compiler->hiera().decryptor().substitute(encrypted_values_);
  return compiler;
}

WorkerPool::Options pool_options(const Options& options, size_t teams) {
  // At least two in a team, so that one node that hangs does not hold up the rest.
  const size_t jobs = options.jobs != 0 ? options.jobs : std::max(processor_count(), 2 * teams);
  // Names and the data files of single nodes pile up in a worker, and starting another costs a few dozen compiles.
  constexpr size_t kJobsPerWorker = 2000;
  return {.workers = (jobs + teams - 1) / teams,
          .limits = {.seconds = options.time_limit, .bytes = size_t{4} << 30, .time_setting = "--timeout"},
          .jobs_per_worker = kJobsPerWorker};
}

void quieten_worker() {
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  if (log::enabled(log::Level::Info)) return;
  log::options().console = false;
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.get(), stream);
}

void stop_if_asked() {
  if (engine::stop_requested()) throw Error("interrupted", "interrupted");
}

}  // namespace bunraku::preview
