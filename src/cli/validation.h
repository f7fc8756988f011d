#pragma once

#include "environment/settings.h"
#include "support/function_ref.h"
#include "syntax/parser.h"

namespace bunraku::cli {

/// With no module path, so that a file need not lie where its names say: Puppet's validators do not check that.
ast::ParseOptions validation_options(const Settings& settings);

/// Runs `step`, and logs its Error if it throws one.
bool passes(FunctionRef<void()> step);

}  // namespace bunraku::cli
