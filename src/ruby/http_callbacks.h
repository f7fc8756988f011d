#pragma once

namespace bunraku {
class ModuleHttp;
}

namespace bunraku::ruby {

/// For a process that cannot read this machine's key: `relay` makes those of Ruby's requests that need it. It must
/// outlive every later call to Ruby.
void delegate_own_certificate_to(ModuleHttp& relay);

/// What Puppet::HTTP stands on.
void define_http_callbacks();

}  // namespace bunraku::ruby
