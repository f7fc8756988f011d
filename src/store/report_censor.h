#pragma once

#include <vector>

#include "hiera/eyaml.h"

// `report` is in Puppet's format. One that is malformed stays malformed.
namespace bunraku {

/// `report` without `values`. A diff or a change that shows one of them also loses what that value replaces.
Value censor_report(const Value& report, const std::vector<hiera::Decrypted>& values);
/// `report` with no title, tag, value or message: only what happened, to which types, and where they are declared.
Value withhold_report_text(const Value& report);

}  // namespace bunraku
