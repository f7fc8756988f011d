#pragma once

namespace bunraku {
class Environment;
}

namespace bunraku::ruby {

/// Says whose settings and modules Ruby sees. It does not boot Ruby. The environment must outlive every later call.
/// A process serves one environment, because what a module's Ruby has defined cannot be unloaded.
void use_environment(const Environment& environment);
const Environment& used_environment();

}  // namespace bunraku::ruby
