// Rollouts, from the journals in their usual directory.

#include "console/charts.h"
#include "console/pages/pages.h"
#include "console/widgets.h"
#include "rollout/journal.h"
#include "rollout/journal_summary.h"
#include "store/health/period.h"
#include "support/directories.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

using rollout::JournalSummary;
using rollout::NodeState;

constexpr std::string_view kJournalSuffix = ".journal";
constexpr int kLiveSeconds = 2;

/// In the order in which nodes are listed.
enum class Standing : uint8_t { Failed, AtWork, Waiting, Done };
constexpr std::pair<std::string_view, std::string_view> kStandings[] = {
    {"failed", "failed"}, {"running", "under way"}, {"unreported", "waiting"}, {"unchanged", "done"}};

Standing standing_of(const JournalSummary::Node& node) {
  if (rollout::is_failure(node.state)) return Standing::Failed;
  return node.state == NodeState::Done      ? Standing::Done
         : node.state == NodeState::Waiting ? Standing::Waiting
                                            : Standing::AtWork;
}

struct Progress {
  std::array<int64_t, std::size(kStandings)> counts{};

  Progress& add(const JournalSummary::Stage& stage) {
    for (const JournalSummary::Node& node : stage.nodes) ++counts[static_cast<size_t>(standing_of(node))];
    return *this;
  }
  int64_t of(Standing standing) const { return counts[static_cast<size_t>(standing)]; }
  Share share(Standing standing) const { return {kStandings[static_cast<size_t>(standing)].first, of(standing)}; }
  Html bar() const {
    return share_bar(
        {share(Standing::Done), share(Standing::Failed), share(Standing::AtWork), share(Standing::Waiting)});
  }
  std::string words() const {
    std::vector<std::string> parts;
    for (size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0) parts.push_back(fmt::format("{} {}", with_commas(counts[i]), kStandings[i].second));
    }
    return parts.empty() ? "no nodes" : join(parts, ", ");
  }
};

Progress progress_of(const JournalSummary& journal) {
  Progress progress;
  for (const JournalSummary::Stage& stage : journal.stages) progress.add(stage);
  return progress;
}

Html rollout_badge(const JournalSummary& journal) {
  if (journal.finished()) return badge("unchanged", "finished");
  if (journal.running) return badge("running");
  const Progress progress = progress_of(journal);
  const bool failed = progress.of(Standing::Failed) > 0 && progress.of(Standing::AtWork) == 0;
  return failed ? badge("failed", "stopped") : badge("silent", "interrupted");
}

/// A journal's name is that of its plan's file, a dash and a digest.
std::string_view plan_of(std::string_view journal) {
  journal = without_suffix(journal, kJournalSuffix);
  return journal.substr(0, journal.rfind('-'));
}

Html rollout_link(const std::string& journal) { return link(Url("rollout", {{"journal", journal}}), plan_of(journal)); }

/// The last written first.
std::vector<std::string> journal_names(const std::string& directory, EpochMillis since = 0) {
  std::vector<std::pair<EpochMillis, std::string>> found;
  for (const std::string& name : list_directory(directory)) {
    const std::string path = join_path(directory, name);
    if (name.ends_with(kJournalSuffix) && is_file(path))
      found.emplace_back(epoch_millis(entry_status(path).st_mtim), name);
  }
  std::erase_if(found, [&](const auto& one) { return one.first < since; });
  std::ranges::sort(found, std::greater());
  return strings_of(found, [](const auto& one) { return one.second; });
}

Html rollout_node_badge(const JournalSummary::Node& node, bool running) {
  const Standing standing = standing_of(node);
  const std::string_view tone = kStandings[static_cast<size_t>(standing)].first;
  if (standing != Standing::AtWork) return badge(tone, rollout::state_words(node.state));
  if (node.state == NodeState::Converged) return badge(running ? tone : "pending", "awaits its checks");
  return running ? badge(tone) : badge("silent", "left running");
}

Html stage_nodes(const Visit& visit, const JournalSummary& journal, std::vector<JournalSummary::Node> nodes) {
  std::ranges::stable_sort(nodes, {}, standing_of);
  const Paging paging(visit.url, nodes.size());
  Table table("Nodes", {{"Node"}, {"State", "tight"}, {"Began", "tight wide"}, {"Took", "number"}});
  for (const JournalSummary::Node& node : paging.of(nodes)) {
    const EpochMillis end = journal.running && standing_of(node) == Standing::AtWork ? visit.now : node.updated;
    table.add(node.name, {link(node_url(node.name), node.name), rollout_node_badge(node, journal.running),
                          node.started != 0 ? relative_time(node.started, visit.now) : Html(),
                          end > node.started ? duration_words((end - node.started) / 1000.0) : ""});
  }
  return table.html("This stage has no nodes.") + paging.links();
}

std::string stage_title(const JournalSummary& journal, size_t position) {
  const std::string& name = journal.stages[position].name;
  return name.empty() ? fmt::format("Stage {}", position + 1) : name;
}

Html stage_cards(const Url& url, const JournalSummary& journal, size_t current, size_t chosen) {
  Html cards;
  for (size_t i = 0; i < journal.stages.size(); ++i) {
    const Progress progress = Progress().add(journal.stages[i]);
    const Html state = journal.stages[i].ready ? badge("unchanged", "ready")
                       : i == current          ? rollout_badge(journal)
                                               : badge("unreported", "waiting");
    cards.add(R"(<li><a href="{}" aria-current="{}"><b>{}</b>{}{}<small>{}</small></a></li>)",
              url.choosing("stage", std::to_string(i + 1)).text(), i == chosen ? "true" : "false",
              stage_title(journal, i), state, progress.bar(), progress.words());
  }
  return markup(R"(<ol class="stages" aria-label="Stages">{}</ol>)", cards);
}

}  // namespace

Html unfinished_rollouts(const Visit& visit) {
  constexpr size_t kMostRead = 3;
  const std::string directory = rollout::Journal::default_directory(visit.settings);
  Table table("Unfinished rollouts",
              {{"Plan"}, {"State", "tight"}, {"Progress", "wide share"}, {"Last step", "tight"}});
  // The list of rollouts says what cannot be read.
  succeeds([&] {
    const std::vector<std::string> names = journal_names(directory, visit.now - health::kDay);
    for (const std::string& name : std::span(names).first(std::min(names.size(), kMostRead))) {
      const JournalSummary journal = JournalSummary::read(join_path(directory, name));
      if (journal.finished()) continue;
      table.add(name, {rollout_link(name), rollout_badge(journal), progress_of(journal).bar(),
                       relative_time(journal.updated, visit.now)});
    }
  });
  return table.empty() ? Html() : panel("Unfinished rollouts", table.html(), link(Url("rollouts"), "All rollouts"));
}

Page rollouts_page(const Visit& visit) {
  constexpr size_t kRolloutsOnPage = 10;
  const std::string directory = rollout::Journal::default_directory(visit.settings);
  Page page{"Rollouts", heading("Rollouts", "The last of each plan that was rolled out from this machine")};
  std::vector<std::string> names;
  try {
    names = journal_names(directory);
  } catch (const Error& error) {
    page.body += error_box(Error(error).note("run `bunraku console` as the user who starts rollouts"));
    return page;
  }
  const Paging paging(visit.url, names.size(), kRolloutsOnPage);
  Table table("Rollouts",
              {{"Plan"}, {"State", "tight"}, {"Progress", "wide share"}, {"Nodes"}, {"Last step", "tight wide"}});
  for (const std::string& name : paging.of(names)) {
    try {
      const JournalSummary journal = JournalSummary::read(join_path(directory, name));
      const Progress progress = progress_of(journal);
      table.add(name, {rollout_link(name), rollout_badge(journal), progress.bar(), progress.words(),
                       relative_time(journal.updated, visit.now)});
      if (journal.running) page.refresh_seconds = kLiveSeconds;
    } catch (const Error& error) {
      table.add(name, {plan_of(name), badge("warning", "unreadable"), {}, error.message(), {}});
    }
  }
  const Html if_none =
      markup("{} has no journal. Start a rollout with <code>bunraku rollout PLAN</code>.", code(directory));
  page.body.add(R"(<section class="panel" aria-label="Rollouts">{}{}</section>)", table.html(if_none), paging.links());
  return page;
}

Page rollout_page(const Visit& visit) {
  const std::string directory = rollout::Journal::default_directory(visit.settings);
  const std::string name = visit.url.get("journal");
  // Only a name from the directory's own list is ever opened.
  if (!contains(journal_names(directory), name))
    throw NotFound{Error("console-rollout", "there is no journal named '{}'", name), Url("rollouts"),
                   "See the rollouts"};
  const JournalSummary journal = JournalSummary::read(join_path(directory, name));
  Html body = heading(plan_of(name), markup("{} {}", rollout_badge(journal), progress_of(journal).words()),
                      link(Url("rollouts"), "← Rollouts"));
  const bool can_resume = !journal.running && !journal.finished();
  body +=
      properties({{"Started", relative_time(journal.started, visit.now)},
                  {"Last step", relative_time(journal.updated, visit.now)},
                  {"To go on", can_resume ? code(fmt::format("bunraku rollout {} --resume", plan_of(name))) : Html()}});
  if (!journal.stages.empty()) {
    const size_t current =
        std::ranges::find(journal.stages, false, &JournalSummary::Stage::ready) - journal.stages.begin();
    const size_t wanted = visit.url.get("stage").empty() ? current : page_number(visit.url, "stage") - 1;
    const size_t chosen = std::min(wanted, journal.stages.size() - 1);
    body +=
        stage_cards(visit.url, journal, current, chosen) +
        panel("Nodes of " + stage_title(journal, chosen), stage_nodes(visit, journal, journal.stages[chosen].nodes));
  }
  return {.title = std::string(plan_of(name)),
          .body = body,
          .refresh_seconds = journal.running ? kLiveSeconds : Page().refresh_seconds};
}

}  // namespace bunraku::console
