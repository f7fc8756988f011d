#pragma once

#include "support/redactor.h"

namespace bunraku {

/// The secrets of the catalog that this process applies. Any resource's program or provider may quote any of them, so
/// logs, errors and commands all consult this one set. It stays empty in a process that only compiles.
inline Redactor& known_secrets() {
  static auto* const secrets = new Redactor();
  return *secrets;
}

}  // namespace bunraku
