#pragma once

namespace bunraku {
class Environment;
}

namespace bunraku::ruby {

/// Says whose settings and modules Ruby sees. It does not boot Ruby. The environment must outlive every later call.
/// Once Ruby has booted it throws Error for any other environment, or another version of the same one, because what a
/// module's Ruby has defined cannot be unloaded. Environments under test share one Ruby, as they do under rspec-puppet.
void use_environment(const Environment& environment);
const Environment& used_environment();

}  // namespace bunraku::ruby
