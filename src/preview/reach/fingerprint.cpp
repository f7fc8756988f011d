#include "preview/reach/fingerprint.h"

#include "support/digest.h"
#include "support/packing.h"
#include "support/stack_guard.h"
#include "value/sensitive.h"

namespace bunraku::preview {

Fingerprint Fingerprint::of(std::string_view bytes) {
  Digest digest(Digest::Algorithm::Sha256);
  digest.update(bytes);
  const std::string whole = digest.finish_bytes();
  Fingerprint fingerprint;
  Unpacker(whole).read(fingerprint.members());
  return fingerprint;
}

void append_exactly(std::string& out, const Value& value) {
  check_stack();
  pack(out, value.kind());
  if (value.is_string()) {
    out += packed(value.as_string(), is_byte_string(value));
  } else if (value.is_array()) {
    pack(out, value.as_array().size());
    for (const Value& item : value.as_array()) append_exactly(out, item);
  } else if (value.is_hash()) {
    pack(out, value.as_hash().size());
    for (const auto& [key, item] : value.as_hash()) {
      append_exactly(out, key);
      append_exactly(out, item);
    }
  } else if (const auto* sensitive = value.get_if<Sensitive>()) {
    append_exactly(out, sensitive->unwrap());
  } else if (value.is_rich()) {
    out += packed(value.as_rich().class_name(), value.as_rich().to_string());
  } else if (value.is_integer()) {
    pack(out, value.as_integer());
  } else if (value.is_float()) {
    pack(out, value.as_number());
  } else if (value.is_boolean()) {
    pack(out, value.as_boolean());
  }
}

}  // namespace bunraku::preview
