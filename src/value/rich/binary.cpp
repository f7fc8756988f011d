#include "value/binary.h"

#include "support/digest.h"

namespace bunraku {

std::string Binary::to_string() const { return base64_encode(bytes_); }

}  // namespace bunraku
