#include <algorithm>

#include "catalog/wire.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"
#include "value/rich_data.h"
#include "value/sensitive.h"
#include "value/type.h"

namespace bunraku {
namespace {

bool is_reference(const Value& value) { return value.is(Kind::Type) && value.as<Type>().is_reference(); }

bool is_malformed_text(const Value& value) { return value.is_string() && utf8::find_invalid(value.as_string()); }

/// Whether JSON holds it as it is.
bool is_plain_json(const Value& value) {
  if (value.is_string()) return !is_byte_string(value);
  if (!value.is_array()) return value.kind() < Kind::String && !value.is_default();
  check_stack();
  return std::ranges::all_of(value.as_array(),
                             [](const Value& item) { return !item.is_float() && is_plain_json(item); });
}

/// Writes the text directly, since making values of it first would cost more than the compile.
class CatalogWriter {
 public:
  CatalogWriter(const Catalog& catalog, DataForm form) : catalog_(catalog), form_(form) {}

  std::string write(const Hash& more) && {
    // Twice the usual size: pages that stay untouched cost nothing, and growing would copy it all.
    constexpr size_t kRoomForResource = 1400;
    json_.reserve(catalog_.resources.size() * kRoomForResource);
    write_names(R"({"tags":[)", catalog_.tags);
    write_text(R"(,"name":)", catalog_.name);
    write_value(R"(,"version":)", catalog_.version);
    write_value(R"(,"code_id":)", Value::string_or_undef(catalog_.code_id));
    write_value(R"(,"catalog_uuid":)", Value::string_or_undef(catalog_.uuid));
    write_text(R"(,"catalog_format":2,"environment":)", catalog_.environment);
    json_ += R"(,"resources":[)";
    for (const CatalogResource& resource : catalog_.resources) write_resource(resource);
    json_ += R"(],"edges":[)";
    for (const ContainmentEdge& edge : catalog_.edges) write_edge(edge);
    write_value(R"(],"classes":)", Value::strings(catalog_.classes));
    if (!catalog_.decrypted_text.empty()) {
      write_value(",", Value::string(kDecryptedTextKey));
      write_value(":",
                  Value::hash(Hash{{"format", Value::integer(kDecryptedTextFormat)},
                                   {"base64", Value::strings(strings_of(catalog_.decrypted_text, base64_encode))}}));
    }
    for (const auto& [key, value] : more) {
      write_value(",", key);
      write_value(":", value);
    }
    json_ += '}';
    return std::move(json_);
  }

 private:
  void separate() {
    if (json_.back() != '[' && json_.back() != '{') json_ += ',';
  }

  void write_text(std::string_view before, std::string_view text) { append_json_string(json_.append(before), text); }
  void write_value(std::string_view before, const Value& value) { append_json(json_.append(before), value); }

  void write_names(std::string_view opening, const std::vector<Symbol>& names) {
    json_ += opening;
    for (const Symbol name : names) {
      separate();
      append_json_string(json_, name);
    }
    json_ += ']';
  }

  void write_edge(const ContainmentEdge& edge) {
    separate();
    write_text(R"({"source":)", catalog_[edge.container].reference());
    write_text(R"(,"target":)", catalog_[edge.member].reference());
    json_ += '}';
  }

  void write_resource(const CatalogResource& resource) {
    if (utf8::find_invalid(resource.title)) {
      throw Error(errors::kCatalogTextNotUtf8, "the title of this {} is not UTF-8", resource.type.view())
          .at(resource.location);
    }
    separate();
    write_text(R"({"type":)", resource.type);
    write_text(R"(,"title":)", resource.title);
    write_names(R"(,"tags":[)", resource.tags);
    if (resource.location.known()) {
      if (!resource.location.path().empty()) write_text(R"(,"file":)", resource.location.path());
      write_value(R"(,"line":)", Value::integer(resource.location.line()));
    }
    json_ += resource.exported ? R"(,"exported":true)" : R"(,"exported":false)";
    if (resource.kind != ResourceKind::Unstated)
      write_text(R"(,"kind":)", kKindNames.at(static_cast<size_t>(resource.kind)));
    write_parameters(resource);
    json_ += '}';
  }

  void write_parameters(const CatalogResource& resource) {
    std::vector<Symbol> sensitive;
    bool opened = false;
    for (const auto& [name, value] : resource.parameters) {
      const auto* secret = value.get_if<Sensitive>();
      if (secret != nullptr) sensitive.push_back(name);
      const Value& plain = secret != nullptr ? secret->unwrap() : value;
      if (plain.is_undef()) continue;
      write_text(std::exchange(opened, true) ? "," : R"(,"parameters":{)", name);
      write_parameter(resource, name, is_plain_json(plain) ? plain : to_data(resource, plain));
    }
    if (opened) json_ += '}';
    if (!sensitive.empty()) write_names(R"(,"sensitive_parameters":[)", sensitive);
  }

  Value to_data(const CatalogResource& resource, const Value& value) const {
    Value plain = references_as_text(value);
    if (is_plain_json(plain)) return plain;
    return form_ == DataForm::Rich ? to_rich_data(plain, resource.reference())
                                   : to_stringified_data(plain, resource.reference());
  }

  void write_parameter(const CatalogResource& resource, Symbol name, const Value& data) {
    try {
      write_value(":", data);
    } catch (const Error&) {
      if (!any_nested(data, is_malformed_text)) throw;
      throw Error(errors::kCatalogTextNotUtf8, "parameter '{}' of {} holds text that is not UTF-8", name.view(),
                  resource.reference())
          .at(resource.location)
          .note("read such a file with binary_file(), or serve it with 'source'");
    }
  }

  const Catalog& catalog_;
  DataForm form_;
  std::string json_;
};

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

Value references_as_text(const Value& value) {
  if (!any_nested(value, is_reference)) return value;
  return map_leaves(value, [](const Value& leaf) {
    return is_reference(leaf) ? Value::string(leaf.as<Type>().as_plain_reference()->to_string()) : leaf;
  });
}

std::string catalog_to_json(const Catalog& catalog, DataForm form, const Hash& more) {
  return CatalogWriter(catalog, form).write(more);
}

std::string catalog_to_pson(Catalog catalog, const Hash& more) {
  for (CatalogResource& resource : catalog.resources) {
    resource.title = disguise_string(resource.title);
    for (CatalogParameter& parameter : resource.parameters) parameter.value = disguise_bytes(parameter.value);
  }
  return reveal_bytes(catalog_to_json(catalog, DataForm::Text, disguise_bytes(Value::hash(more)).as_hash()));
}

Value catalog_to_data(const Catalog& catalog, DataForm form) {
  return parse_json(catalog_to_json(catalog, form), "the catalog", {.max_nesting = kDeepestCatalogNesting});
}

}  // namespace bunraku
