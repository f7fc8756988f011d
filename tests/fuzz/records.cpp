#include "preview/reach/records.h"

#include <cstdlib>

#include "targets.h"

namespace bunraku::fuzz {

bool records(std::string_view input) {
  constexpr int64_t kTime = 1000;
  const std::string written = preview::Records::from_bytes(input, kTime).to_bytes();
  // Nodes come in no fixed order, but nothing may be lost.
  if (preview::Records::from_bytes(written, kTime).to_bytes().size() != written.size()) std::abort();
  return written != preview::Records().to_bytes();
}

}  // namespace bunraku::fuzz
