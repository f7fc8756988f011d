#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/string_map.h"

namespace bunraku::engine {

class Run;

/// Puts one question to a tool about many resources at once, and keeps the answers for one `machine_epoch`.
///
/// It first asks about all that are to come. After that it asks about twice as many as it has lately been able to use,
/// so a run that keeps changing the machine wastes little.
class Lookahead {
 public:
  using Answers = StringMap<std::string>;
  /// Runs the tool, which must change nothing. It leaves out each name whose answer is in any doubt.
  using Ask = std::function<Answers(const std::vector<std::string>& names)>;

  Lookahead(const Run& run, Ask ask) : run_(run), ask_(std::move(ask)) {}

  /// Call it in the order in which the answers are likely to be wanted.
  void expect(const std::string& name);
  /// Nothing if the caller has to ask about this name alone.
  std::optional<std::string> answer(const std::string& name);

 private:
  struct Entry {
    std::string name;
    bool wanted = false;  ///< Whether its turn has come.
    std::optional<uint64_t> epoch;
    std::optional<std::string> answer;
  };

  void ask_from(size_t first);

  const Run& run_;
  Ask ask_;
  std::vector<Entry> entries_;
  StringMap<size_t> positions_;
  std::optional<uint64_t> epoch_;  ///< That of the last question.
  size_t used_ = 0;                ///< How many entries were wanted in that epoch.
};

}  // namespace bunraku::engine
