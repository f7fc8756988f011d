#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "preview/health/findings.h"

// What went wrong in one run, as opposed to what followed from it, in words that other runs may share.
namespace bunraku::health {

/// One thing that one run had.
struct Cause {
  Finding::Kind kind = Finding::Kind::Error;
  std::string resource;
  std::string property;
  std::string containing_class;
  std::string message;
  preview::FileLine location;
  /// What our compiler adds below an error, from the newline on. It differs with the way that a node came there.
  std::string notes;
};

/// "Type[title]".
std::string reference_in(const Incident& event);

/// The rest of a path that leads through a directory of environments. Any other path stays whole.
std::string_view within_environment(std::string_view path);

Cause cause_in_event(const Incident& event, Finding::Kind kind);
/// Whether a failed event only says that something else failed.
bool is_consequence(const Incident& event);

/// For a line of a log, from Puppet's agent or ours, or from `apply`.
Cause cause_in_error(const Incident& line);
/// How much a line of a log explains. Of a run's errors, only those of the highest rank are causes.
enum class ErrorRank : uint8_t { Consequence, Ordinary, NoCatalog };
ErrorRank rank_of_error(std::string_view message);

/// `message` with a mark for each part that differs from run to run or node to node, though the cause is the same:
/// addresses, times, durations, process ids, temporary names, digests, lines and environments' directories. A small
/// number stays, such as an exit status. Only the first 2,000 bytes count.
std::string without_circumstances(std::string_view message);

}  // namespace bunraku::health
