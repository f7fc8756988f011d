#pragma once

#include <string>
#include <string_view>

#include "preview/health/findings.h"

namespace bunraku::cli {

/// How one kind of findings is spoken of.
struct FindingsWording {
  std::string_view none;     ///< "No run failed".
  std::string_view runs;     ///< What the runs did: "failed". Empty if their number means nothing.
  std::string_view group;    ///< "cause".
  std::string_view current;  ///< "still failing".
  std::string_view past;     ///< "no longer failing".
};

/// "today 03:12", "yesterday 22:40" or "2026-01-29 22:40", in local time.
std::string local_moment(EpochMillis time, EpochMillis now);
/// " since today 03:12", with its space. Empty for all time.
std::string period_text(const health::Period& period, EpochMillis now);

/// A page for a terminal, ending with a newline. With `all`, no message and no list of nodes is cut short.
std::string findings_text(const health::Findings& findings, const FindingsWording& wording,
                          const health::Period& period, bool all);

}  // namespace bunraku::cli
