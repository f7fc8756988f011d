#include "preview/health/sightings.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::health {
namespace {

bool is_change(Finding::Kind kind) { return kind == Finding::Kind::Recurring || kind == Finding::Kind::Corrective; }

/// The first few words that are no values.
std::string opening_of(std::string_view text) {
  constexpr size_t kWords = 6;
  std::vector<std::string> words;
  for (const std::string_view word : split(text.substr(0, text.find('\n')), " ")) {
    if (words.size() < kWords && consists_of(without_suffix(word, ":"), is_alpha)) words.emplace_back(word);
  }
  return join(words, " ");
}

}  // namespace

std::string Form::declaration() const {
  // Without a place, nothing but its words says that two errors are one.
  const std::string place = cause.location.file.empty() && cause.resource.empty() ? text : cause.location.describe();
  return fmt::format("{}\n{}\n{}\n{}", cause.resource.substr(0, cause.resource.find('[')), cause.property, place,
                     opening_of(text));
}

/// One call of `read`.
class FormReader::Batch {
 public:
  Batch(FormReader& reader, std::span<const RunMark> runs) : reader_(reader) {
    runs_.reserve(runs.size());
    for (const RunMark& run : runs) runs_.emplace(run.id, &run);
  }

  void read_changes(EventKind which, Finding::Kind kind) {
    reader_.history_.each_event(ids_where([](const RunMark&) { return true; }), which,
                                [&](const Incident& event) { add(event.run, cause_in_event(event, kind)); });
  }

  void read_failed_resources() {
    std::string last;
    const std::vector<RunId> ids = ids_where([](const RunMark& run) { return run.state != "cached"; });
    reader_.history_.each_event(ids, EventKind::Failure, [&](const Incident& event) {
      if (is_consequence(event)) return;
      Cause cause = cause_in_event(event, Finding::Kind::Resource);
      // A file with no source fails once as it is generated, and again as it is evaluated.
      if (!explained_.insert(event.run).second && cause.resource == last) return;
      last = cause.resource;
      add(event.run, std::move(cause));
    });
  }

  /// Only for the runs that no resource explains, since logs are dear to read and repeat what events say.
  void read_errors() {
    std::unordered_map<RunId, std::pair<ErrorRank, std::vector<Cause>>> by_run;
    const std::vector<RunId> ids =
        ids_where([&](const RunMark& run) { return run.fell_back || !explained_.contains(run.id); });
    reader_.history_.each_error(ids, [&](const Incident& line) {
      constexpr size_t kMostErrors = 10;
      const ErrorRank rank = rank_of_error(line.message);
      if (rank != ErrorRank::NoCatalog && explained_.contains(line.run)) return;
      auto& [best, causes] = by_run[line.run];
      if (rank > best) causes.clear();
      best = std::max(best, rank);
      if (rank == best && causes.size() < kMostErrors) causes.push_back(cause_in_error(line));
    });
    for (const RunId id : ids) {
      std::vector<Cause>& causes = by_run[id].second;
      if (causes.empty() && is_trouble(runs_.at(id)->state) && !explained_.contains(id))
        causes.push_back({.message = "The report does not say what failed"});
      for (Cause& cause : causes) add(id, std::move(cause));
    }
  }

  std::vector<Sighting> done() {
    const auto key = [](const Sighting& one) { return std::pair(one.run, one.form); };
    std::ranges::sort(sightings_, {}, key);
    sightings_.erase(std::ranges::unique(sightings_, {}, key).begin(), sightings_.end());
    return std::move(sightings_);
  }

 private:
  std::vector<RunId> ids_where(FunctionRef<bool(const RunMark&)> test) const {
    std::vector<RunId> ids;
    for (const auto& [id, run] : runs_) {
      if (test(*run)) ids.push_back(id);
    }
    std::ranges::sort(ids);
    return ids;
  }

  void add(RunId id, Cause cause) {
    if (const RunMark* run = value_or_empty(runs_, id))
      sightings_.push_back({run, reader_.number_of(std::move(cause), *run)});
  }

  FormReader& reader_;
  std::unordered_map<RunId, const RunMark*> runs_;
  std::unordered_set<RunId> explained_;
  std::vector<Sighting> sightings_;
};

std::vector<Sighting> FormReader::read(std::span<const RunMark> runs, Sought sought) {
  Batch batch(*this, runs);
  if (sought == Sought::Changes) batch.read_changes(EventKind::Change, Finding::Kind::Recurring);
  if (sought == Sought::Corrections) batch.read_changes(EventKind::Correction, Finding::Kind::Corrective);
  if (sought == Sought::Failures || sought == Sought::FailedResources) batch.read_failed_resources();
  if (sought == Sought::Failures || sought == Sought::Errors) batch.read_errors();
  return batch.done();
}

// The line is no part of the identity: an edit further up the file would make an old failure look new.
size_t FormReader::number_of(Cause cause, const RunMark& run) {
  const std::string text = is_change(cause.kind) ? "" : without_circumstances(cause.message);
  const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", run.node, static_cast<int>(cause.kind), cause.resource,
                                      cause.property, cause.location.file, text);
  const size_t number = find_or_make(
      known_, key, [&] { return grouping_.find(std::string_view(key).substr(run.node.size()), run.node).number; });
  if (number == forms_.size()) {
    forms_.push_back(
        {cause, run, preview::without_node_name(cause.resource, run.node), preview::without_node_name(text, run.node)});
  } else if (Form& form = forms_[number]; run.time > form.latest.time) {
    form.cause = std::move(cause);
    form.latest = run;
  }
  return number;
}

}  // namespace bunraku::health
