#include "agent/wire_text.h"

namespace bunraku::remote {

std::string text_field(const Value& data, std::string_view key) {
  const Value* field = data.is_hash() ? data.as_hash().find(key) : nullptr;
  return field != nullptr && field->is_string() ? std::string(field->as_string()) : "";
}

}  // namespace bunraku::remote
