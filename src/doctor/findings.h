#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "preview/wording.h"
#include "support/error.h"
#include "support/function_ref.h"
#include "support/packing.h"

namespace bunraku::doctor {

/// What a difference does, worst first.
enum class Effect : uint8_t {
  Changes,  ///< Machines end up different, and nothing fails to say so.
  Fails,    ///< A start, a compile or a resource fails.
  Lacks,    ///< Something beside the runs stops working.
};

/// One thing that would differ after a switch.
struct Finding {
  Effect effect = Effect::Fails;
  std::string kind;  ///< Outlasts changes of wording, as an Error's name does.
  std::string message;
  preview::FileLine location;  ///< Within `environments`, if there are any, and otherwise absolute.
  std::string advice;
  std::vector<std::string> environments;
};

preview::FileLine file_line(Location location);
/// Visits each match of a regular expression in a file, with its first group.
void each_match_in_file(const std::string& path, std::string_view pattern,
                        FunctionRef<void(std::string_view group, const preview::FileLine&)> visit);

/// The findings, each once: one that several environments have lists them all.
class Findings {
 public:
  void add(Finding finding);
  /// Runs `step`, and if that throws Error adds it as a failure, with its notes before `advice`. `file` is for an error
  /// without a location. Returns whether it did not throw.
  bool attempt(std::string_view kind, const std::string& file, std::string_view advice, FunctionRef<void()> step);

  /// For a worker to send, and `add_packed` to read.
  std::string pack() const;
  /// What is in `directory` becomes relative to it, and counts for `environment`. Both may be empty.
  void add_packed(std::string_view bytes, const std::string& environment, const std::string& directory);

  /// Worst first, and then by file.
  std::vector<Finding> sorted() const;

 private:
  std::vector<Finding> findings_;
};

}  // namespace bunraku::doctor
