#include "preview/reach/reach.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

#include "support/file_access.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr size_t kPreviewCacheCapacity = size_t{1} << 30;
/// Longer than FileStamp::is_recent allows for the file system's clock.
constexpr double kStampTickSeconds = 0.021;

/// Within the directory that the user names, since only one that nobody else may enter is trusted.
Descriptor open_preview_cache(const Settings& settings) {
  const std::string named = settings.string("preview_cache");
  if (named.empty()) return Descriptor();
  const std::string path = join_path(named, "records");
  Descriptor directory = DiskCache::open_directory(path);
  if (!directory && (settings.given("preview_cache") || is_visible(path)))
    log::warning(fmt::format("not using the cache {}: it must be a directory of this user's, with mode 0700", path));
  return directory;
}

/// Two builds of one version may differ. Our Ruby is an input like any other file.
std::string describe_program() {
  const std::string program = read_file(program_path());
  return packed(program_version(), std::hash<std::string>()(program));
}

/// Its failure says more about this machine at this moment than about the code.
bool is_passing_failure(std::string_view name) {
  return name == errors::kSystemCallFailed || name == errors::kRubyMissing;
}

/// A problem shows lines and their numbers, which an edit to any other key can change.
bool shows_file(const std::vector<Problem>& problems, std::string_view path) {
  const auto names_it = [&](std::string_view text) { return contains(text, base_name(path)); };
  return std::ranges::any_of(problems, [&](const Problem& problem) {
    return names_it(problem.location.file) || names_it(problem.message) ||
           std::ranges::any_of(problem.details, names_it);
  });
}

}  // namespace

Reach::Reach(std::string_view purpose, const CodeTree& tree, Fleet& fleet, const Options& options)
    : cache_(options.full ? Descriptor() : open_preview_cache(tree.settings()), kPreviewCacheCapacity),
      store_(fleet.store()) {
  add_side(tree);
  if (!cache_.is_open()) return;
  const Stopwatch loading;
  key_ = packed(purpose, describe_program(), tree.settings().string("environment"));
  records_ = Records::from_bytes(cache_.find(key_).value_or(""), std::time(nullptr));
  // An edit from just before the run must not look like one during it.
  std::this_thread::sleep_for(std::chrono::duration<double>(kStampTickSeconds - loading.seconds()));
  running_ = {};
}

void Reach::add_side(const CodeTree& tree) {
  states_.emplace_front(tree, records_.strings(), [this](std::string_view question) { return ask_store(question); });
}

void Reach::look_ahead(std::string_view node) {
  if (has_records(node)) states_.back().sum(records_.of(node).front(), {});
}

Fingerprint Reach::ask_store(std::string_view question) {
  return find_or_make(store_answers_, question, [&] { return store_.ask_again(question); });
}

Record* Reach::find(std::string_view node, size_t side, Fingerprint identity) {
  std::vector<Record>& list = records_.of(node);
  const auto found = std::ranges::find_if(list, [&](const Record& one) { return holds(one, side, identity); });
  if (found == list.end()) return nullptr;
  std::rotate(list.begin(), found, found + 1);
  return &list.front();
}

bool Reach::holds(const Record& record, size_t side, Fingerprint identity) {
  return states_[side].sum(record, identity) == record.sum;
}

std::string Reach::describe_difference(const Record& record) {
  const std::optional<uint32_t> id = states_.front().find_difference(record, states_.back());
  if (!id) return "its classification differs";
  const std::string_view path = without_prefix(path_of(input(*id)), "./");
  const std::string_view subject = path.empty() ? std::string_view(input(*id)).substr(1) : path;
  const bool is_own = std::ranges::binary_search(record.own.ids(), *id);
  return fmt::format("{} differs{}", subject, is_own ? "" : ", which is read once for many nodes");
}

std::vector<uint32_t> Reach::chances_of(const Record& record) const {
  std::vector<uint32_t> chances;
  for (const IdList* list : {&record.own, &record.lasting}) {
    for (const uint32_t id : list->ids()) {
      if (kind_of(input(id)) == Input::Chance || kind_of(input(id)) == Input::Outside) chances.push_back(id);
    }
  }
  return chances;
}

void Reach::mark_steady(Record& record) {
  is_changed_ = std::exchange(record.steadiness, Steadiness::Steady) != Steadiness::Steady || is_changed_;
}

std::vector<std::string> Reach::result_of(const Record& record) const {
  // Each has a letter before it, so that it is no input.
  return strings_of(record.result.ids(), [&](uint32_t id) { return input(id).substr(1); });
}

const Reach::Worker& Reach::add_lasting(const InputReport& report) {
  Worker& worker = workers_[report.worker];
  if (report.lasting_before == 0) worker = {};
  if (report.lasting_before != worker.reported) worker.reads_anything = true;
  worker.reported += report.lasting.size();
  for (const std::string& input : report.lasting) {
    worker.reads_anything = worker.reads_anything || kind_of(input) == Input::Unknown;
    worker.may_last = worker.may_last && kind_of(input) != Input::Outside;
    worker.lasting.push_back(records_.strings().add(input));
  }
  if (!report.lasting.empty()) sort_unique(worker.lasting);
  return worker;
}

Reach::Draft Reach::read_report(size_t side, std::string_view bytes, const NodeOutcome& outcome) {
  InputReport report = InputReport::from_bytes(bytes);
  const Worker& worker = add_lasting(report);
  Draft draft{
      .side = side, .is_complete = outcome.is_repeatable, .may_last = worker.may_last, .identity = report.identity};
  const bool failed = !outcome.failure.empty();
  if (failed && (report.ends_on_chance || is_passing_failure(outcome.failure))) draft.may_last = false;
  StringTable& strings = records_.strings();
  std::vector<uint32_t> own;
  bool reads_anything = worker.reads_anything;
  for (std::string& input : report.own) {
    const Input kind = kind_of(input);
    if (kind == Input::DataFile && shows_file(outcome.problems, path_of(input)))
      input.front() = static_cast<char>(Input::Contents);
    reads_anything = reads_anything || kind == Input::Unknown;
    draft.may_last = draft.may_last && kind != Input::Outside;
    own.push_back(strings.add(input));
  }
  // The store may have changed during this run.
  for (const auto& [question, answer] : report.store_answers)
    draft.is_complete = draft.is_complete && ask_store(question) == answer;
  if (!draft.may_last) own.push_back(strings.add(std::string(1, static_cast<char>(Input::Outside))));
  sort_unique(own);
  const auto add_piece = [&](const std::string& piece) { return strings.add("=" + piece); };
  draft.record = {.own = IdList(own),
                  .lasting = IdList(worker.lasting),
                  .result = IdList(vector_of<uint32_t>(outcome.result, add_piece)),
                  .time = std::time(nullptr),
                  .steadiness = failed && draft.may_last ? Steadiness::Steady : Steadiness::Untested,
                  .reads_anything = reads_anything};
  draft.is_complete = draft.is_complete && !reads_anything;
  draft.record.sum = states_[side].sum(draft.record, report.identity);
  return draft;
}

void Reach::keep(std::string_view node, Draft draft) {
  if (cache_.is_open() && draft.is_complete && draft.may_last) kept_.emplace_back(node, std::move(draft));
}

/// A file that was edited during this run may have been read in one state and summed in another.
void Reach::drop_unsettled() {
  std::vector<std::vector<std::optional<bool>>> recent(states_.size());
  std::erase_if(kept_, [&](const auto& entry) {
    const Draft& draft = entry.second;
    std::vector<std::optional<bool>>& known = recent[draft.side];
    known.resize(records_.strings().size());
    const auto is_recent = [&](uint32_t id) {
      if (!known[id]) known[id] = states_[draft.side].is_recent(id, running_.seconds());
      return *known[id];
    };
    return std::ranges::any_of(draft.record.own.ids(), is_recent) ||
           std::ranges::any_of(draft.record.lasting.ids(), is_recent);
  });
}

void Reach::save() {
  drop_unsettled();
  if (!std::exchange(is_changed_, false) && kept_.empty()) return;
  for (auto& [node, draft] : std::exchange(kept_, {})) records_.add(node, std::move(draft.record));
  cache_.store(key_, records_.to_bytes());
}

}  // namespace bunraku::preview
