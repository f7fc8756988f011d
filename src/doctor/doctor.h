#pragma once

#include <string>
#include <vector>

#include "doctor/findings.h"
#include "environment/settings.h"

namespace bunraku::doctor {

struct Diagnosis {
  std::string installed;  ///< Such as "OpenVox 8.24.2"; empty if there is none.
  int profile = 0;
  bool server = false;  ///< Whether this machine runs one; likewise an agent.
  bool agent = false;
  std::vector<std::string> environments;
  std::vector<Finding> findings;

  std::string to_text() const;
  Value to_data() const;
};

/// What would differ if this machine's Puppet were replaced. It writes nothing, and loads modules' Ruby only in child
/// processes. `settings` are the server's. With no `environments`, all are examined.
Diagnosis examine_machine(const Settings& settings, std::vector<std::string> environments);

}  // namespace bunraku::doctor
