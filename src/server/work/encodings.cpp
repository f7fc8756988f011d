#include "server/work/encodings.h"

#include <libdeflate.h>

#include "catalog/wire.h"
#include "support/text.h"
#include "value/nested.h"
#include "value/sensitive.h"

namespace bunraku::server {
namespace {

// The JSON writer takes only UTF-8. So each byte over 127 of any other string passes through it as a character of its
// own, U+100080 to U+1000FF, all of which start with this mark. A string that has the mark already is disguised
// likewise.
constexpr char32_t kDisguisedBytes = 0x100000;
constexpr std::string_view kDisguiseMark = "\xF4\x80";

std::string disguise_string(std::string_view text) {
  if (!utf8::find_invalid(text) && !contains(text, kDisguiseMark)) return std::string(text);
  std::string disguised;
  for (const unsigned char byte : text) utf8::append(disguised, byte < 0x80 ? byte : kDisguisedBytes + byte);
  return disguised;
}

Value disguise_bytes(const Value& value) {
  return map_leaves(value, [](const Value& leaf) {
    if (const auto* secret = leaf.get_if<Sensitive>()) return Value::make<Sensitive>(disguise_bytes(secret->unwrap()));
    return leaf.is_string() ? Value::string(disguise_string(leaf.as_string())) : leaf;
  });
}

std::string reveal_bytes(std::string_view json) {
  std::string bytes;
  for (size_t at = 0; at < json.size();) {
    const size_t start = at;
    const char32_t character = utf8::decode(json, at);
    if (character >= kDisguisedBytes + 0x80 && character <= kDisguisedBytes + 0xFF) {
      bytes += static_cast<char>(character - kDisguisedBytes);
    } else {
      bytes += json.substr(start, at - start);
    }
  }
  return bytes;
}

}  // namespace

void compress_reply(Reply& reply) {
  constexpr size_t kSmallestWorthIt = 1400;
  if (reply.status != 200 || reply.content_type == kBytesType || reply.body.size() < kSmallestWorthIt) return;
  static libdeflate_compressor* const quickest = libdeflate_alloc_compressor(1);
  if (quickest == nullptr) return;
  std::string packed(libdeflate_gzip_compress_bound(quickest, reply.body.size()), '\0');
  packed.resize(libdeflate_gzip_compress(quickest, reply.body.data(), reply.body.size(), packed.data(), packed.size()));
  reply.body = std::move(packed);
  reply.headers.emplace_back("Content-Encoding", "gzip");
}

std::string catalog_to_pson(Catalog catalog) {
  for (CatalogResource& resource : catalog.resources) {
    resource.title = disguise_string(resource.title);
    for (CatalogParameter& parameter : resource.parameters) parameter.value = disguise_bytes(parameter.value);
  }
  return reveal_bytes(catalog_to_json(catalog, DataForm::Text));
}

}  // namespace bunraku::server
