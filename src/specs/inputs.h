#pragma once

#include <map>
#include <set>
#include <string>

#include "support/input_log.h"

namespace bunraku::specs {

/// Each is the letter of an Input about a path, and then its subject.
using Inputs = std::set<std::string>;

/// What one run of a suite has read.
struct SuiteInputs {
  /// Read before any example ran: helpers, facts and the like, and the spec files themselves.
  Inputs common;
  /// By the path of each spec file whose examples have run.
  std::map<std::string, Inputs> by_file;

  std::string to_bytes() const;
  static SuiteInputs from_bytes(std::string_view bytes);
};

/// Records what this process reads for as long as it exists. Make it before Ruby starts.
class InputCollector final : private InputLog {
 public:
  SuiteInputs found;

 private:
  void add(Input input, std::string_view subject, bool lasting) override;

  Use in_use_{this};
};

}  // namespace bunraku::specs
