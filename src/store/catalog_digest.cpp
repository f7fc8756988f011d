// The digest by which the store knows that a catalog is the same as the last.

#include "catalog/wire.h"
#include "store/database.h"
#include "store/documents.h"
#include "store/store.h"
#include "support/digest.h"
#include "support/stack_guard.h"
#include "value/json.h"
#include "value/rich_data.h"
#include "value/type.h"

namespace bunraku {
namespace {

/// Each string and list comes after its size, so that no two catalogs run together into the same bytes.
class CatalogDigester {
 public:
  std::string digest(const Catalog& catalog, const CatalogDetails& details) {
    add_details(details);
    add_strings(catalog.tags);
    add_strings(catalog.classes);
    add_string(catalog.code_id);
    add_number(catalog.edges.size());
    for (const ContainmentEdge& edge : catalog.edges) {
      add_number(static_cast<size_t>(edge.container));
      add_number(static_cast<size_t>(edge.member));
    }
    for (const CatalogResource& resource : catalog.resources) {
      add_resource(resource);
      digest_.update(pending_);
      pending_.clear();
    }
    digest_.update(pending_);
    return base64_encode(digest_.finish_bytes());
  }

 private:
  void add_number(size_t number) {
    const auto narrow = static_cast<uint32_t>(number);
    pending_.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  }

  void add_string(std::string_view text) {
    add_number(text.size());
    pending_ += text;
  }

  template <class Text>
  void add_strings(const std::vector<Text>& texts) {
    add_number(texts.size());
    for (const std::string_view text : texts) add_string(text);
  }

  void add_value(const Value& value) {
    pending_ += is_byte_string(value) ? 'b' : static_cast<char>(value.kind());
    if (value.is_string()) {
      add_string(value.as_string());
    } else if (value.is_array()) {
      check_stack();
      add_number(value.as_array().size());
      for (const Value& item : value.as_array()) add_value(item);
    } else if (value.is(Kind::Boolean)) {
      add_number(value.as_boolean() ? 1 : 0);
    } else if (const Type* type = value.get_if<Type>(); type != nullptr && type->is_reference()) {
      add_string(type->resource_type());
      add_value(type->title());
    } else {
      add_string(storable_json(redacted_data(value)));
    }
  }

  /// Version 2 of the store had no such part, so each of its catalogs is written anew.
  void add_details(const CatalogDetails& details) {
    add_string(details.relationships ? "given edges" : "declared edges");
    add_number(details.uncollected.size());
    for (const ResourceId id : details.uncollected) add_number(static_cast<size_t>(id));
    if (!details.relationships) return;
    add_number(details.relationships->size());
    for (const CatalogEdge& edge : *details.relationships) {
      add_number(static_cast<size_t>(edge.source));
      add_number(static_cast<size_t>(edge.target));
      add_number(edge.relationship);
    }
  }

  void add_resource(const CatalogResource& resource) {
    add_string(resource.type);
    add_string(resource.title);
    add_strings(resource.tags);
    add_number(resource.location.line());
    add_string(resource.location.known() ? resource.location.path() : "");
    add_number(resource.exported ? 1 : 0);
    add_number(resource.parameters.size());
    for (const auto& [name, value] : resource.parameters) {
      add_string(name);
      add_value(value);
      if (resource.exported) add_exported_form(value, resource);
    }
  }

  /// A collector gets a value's rich form, and a hash in its own order.
  void add_exported_form(const Value& value, const CatalogResource& resource) {
    const Value data = to_rich_data(references_as_text(value), resource.reference());
    add_string(holds_sensitive_data(data) ? "" : to_json(data));
  }

  Digest digest_{Digest::Algorithm::Sha256};
  std::string pending_;
};

}  // namespace

std::string catalog_digest(const Catalog& catalog, const CatalogDetails& details) {
  return CatalogDigester().digest(catalog, details);
}

}  // namespace bunraku
