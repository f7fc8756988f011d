#pragma once

#include "console/widgets.h"
#include "preview/health/findings.h"

// A finding, as the overview, the failures and a node show it. Each costs a read of its example's catalog, for secrets.
namespace bunraku::console {

enum class Detail : uint8_t {
  OfOneNode,  ///< Brief, for a finding among one node's runs. It leads to the report.
  Brief,
  Whole,
};

/// `scope` has the fields by which it was found, which the link to its own page keeps.
Html cause_card(const Visit& visit, const health::Finding& finding, const Url& scope, Detail detail);

/// A version of the code. Empty if it is unknown.
Html code_version(const health::CodeLabel& label);

}  // namespace bunraku::console
