#include "engine/lookahead.h"

#include <algorithm>

#include "engine/machine_epoch.h"
#include "support/ranges.h"

namespace bunraku::engine {
namespace {

constexpr size_t kFewestAhead = 4;
/// Keeps a command line far below the kernel's limit.
constexpr size_t kMostAhead = 256;

}  // namespace

void Lookahead::expect(const std::string& name) {
  if (positions_.emplace(name, entries_.size()).second) entries_.push_back({.name = name});
}

std::optional<std::string> Lookahead::answer(const std::string& name) {
  const size_t* position = find_value(positions_, name);
  if (position == nullptr) return std::nullopt;
  Entry& entry = entries_[*position];
  if (entry.epoch != machine_epoch(run_)) {
    if (entry.wanted) return std::nullopt;
    ask_from(*position);
  }
  entry.wanted = true;
  ++used_;
  return entry.answer;
}

void Lookahead::ask_from(size_t first) {
  const size_t limit = epoch_ ? std::clamp(2 * used_, kFewestAhead, kMostAhead) : kMostAhead;
  const uint64_t before = machine_epoch(run_);
  std::vector<Entry*> chosen;
  for (size_t step = 0; step < entries_.size() && chosen.size() < limit; ++step) {
    Entry& entry = entries_[(first + step) % entries_.size()];
    if (!entry.wanted && entry.epoch != before) chosen.push_back(&entry);
  }
  Answers answers;
  if (chosen.size() > 1) {
    const Inquiry inquiry;
    answers = ask_(strings_of(chosen, &Entry::name));
  }
  if (epoch_ != before) used_ = 0;
  epoch_ = machine_epoch(run_);
  for (Entry* entry : chosen) {
    const std::string* answer = find_value(answers, entry->name);
    entry->answer = answer != nullptr ? std::optional(*answer) : std::nullopt;
    entry->epoch = epoch_;
  }
}

}  // namespace bunraku::engine
