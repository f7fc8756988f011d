#pragma once

#include <memory>

#include "engine/extensions.h"

namespace bunraku {
class Environment;
}

namespace bunraku::ruby {

/// The types, providers and report processors of an environment's modules, for one run. Ruby starts only when one of
/// their files is needed. `environment` must outlive the result.
std::unique_ptr<engine::Extensions> make_extensions(const Environment& environment);

}  // namespace bunraku::ruby
