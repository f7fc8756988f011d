#pragma once

#include <memory>

#include "compiler/ruby_host.h"

namespace bunraku {

class Environment;

/// Does not start Ruby. The environment must outlive the host, and the host everything that it loads.
std::unique_ptr<RubyHost> make_ruby_host(const Environment& environment);

}  // namespace bunraku
