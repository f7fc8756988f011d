#pragma once

#include <span>
#include <string>
#include <vector>

#include "preview/grouping.h"
#include "preview/health/causes.h"

namespace bunraku::health {

/// What is looked for in runs.
enum class Sought : uint8_t { Failures, FailedResources, Errors, Changes, Corrections };

/// Causes that are the same but for their nodes' names and their circumstances.
struct Form {
  Cause cause;  ///< As the latest run has it.
  RunMark latest;
  std::string title;  ///< This and `text` are as in `preview::Variant`.
  std::string text;

  /// What forms must share to be compared at all: where they were declared, and how their messages begin.
  std::string declaration() const;
};

/// A form in a run.
struct Sighting {
  const RunMark* run = nullptr;
  size_t form = 0;
};

/// Reads the causes in runs, and numbers their forms.
class FormReader {
 public:
  explicit FormReader(RunHistory& history) : history_(history) {}

  /// A run has each form at most once. The result points into `runs`. For Failures, `runs` must have their states.
  std::vector<Sighting> read(std::span<const RunMark> runs, Sought sought);
  /// By number.
  const std::vector<Form>& forms() const { return forms_; }

 private:
  class Batch;

  size_t number_of(Cause cause, const RunMark& run);

  RunHistory& history_;
  preview::Grouping grouping_;
  StringMap<size_t> known_;  ///< By node and identity, since a node mostly says the same again.
  std::vector<Form> forms_;
};

}  // namespace bunraku::health
