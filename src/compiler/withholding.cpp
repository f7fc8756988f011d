#include "compiler/withholding.h"

#include <algorithm>

#include "catalog/node_store.h"
#include "catalog/wire.h"
#include "compiler/compiler.h"
#include "compiler/provenance.h"
#include "hiera/decrypted_text.h"
#include "hiera/lookup.h"
#include "support/function_ref.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

/// Whether `test` holds for `value` or for anything within it.
bool any_part(const Value& value, FunctionRef<bool(const Value&)> test) {
  const auto within = [&](const Value& inner) { return any_part(inner, test); };
  return any_nested(value, [&](const Value& part) {
    if (test(part)) return true;
    if (const auto* sensitive = part.get_if<Sensitive>()) return within(sensitive->unwrap());
    const auto* object = part.get_if<Object>();
    return object != nullptr && std::ranges::any_of(object->attributes(), within);
  });
}

class CatalogCensor {
 public:
  CatalogCensor(const Catalog& catalog, const std::vector<hiera::Decrypted>& values) : secrets_(values) {
    for (const std::string& name : catalog.classes) add_code_tags(name);
  }

  void censor(CatalogResource& resource) {
    for (CatalogParameter& parameter : resource.parameters) parameter.value = censored(parameter.value);
    add_code_tags(ascii_lower(resource.type));
    censor_tags(resource.tags);
  }

  bool changes(const Value& value) { return censored(value) != value; }

  void tag_export(CatalogResource& resource) {
    const auto tag = [&](std::string_view name) {
      resource.tags.emplace_back(std::string(kDecryptedTagPrefix).append(name));
    };
    if (secrets_.found_in(resource.title)) tag("title");
    for (const auto& [name, value] : resource.parameters) {
      if (changes(value)) tag(name);
    }
  }

  /// A title is also a tag, in lower case, and so are those of the containers.
  void censor_tags(std::vector<Symbol>& tags) {
    std::erase_if(tags, [&](Symbol tag) {
      return !code_tags_.contains(tag.view()) && (reveals(tag) || hidden_titles_.contains(tag.view()));
    });
  }

  void censor_title(CatalogResource& resource) {
    if (resource.type == "Class" || resource.type == "Node" || !secrets_.found_in(resource.title)) return;
    hidden_titles_.insert(ascii_lower(resource.title));
    resource.title = distinct(resource.title, titles_by_type_[resource.type.str()]);
  }

 private:
  /// The name of a class or a type is no secret, even if an encrypted user name is the same.
  void add_code_tags(const std::string& name) {
    if (!code_tags_.insert(name).second) return;
    for (const std::string_view segment : split(name, "::")) code_tags_.emplace(segment);
  }

  /// Catalogs repeat most of their strings.
  bool reveals(std::string_view text) {
    if (const auto known = verdicts_.find(text); known != verdicts_.end()) return known->second;
    return verdicts_[std::string(text)] = secrets_.found_in(text) || secrets_.is_piece(text);
  }

  /// A title or a key must still differ from the others.
  std::string distinct(std::string_view name, StringMap<int>& counts) const {
    const std::string shown = secrets_.found_in(name)
                                  ? replace_all(secrets_.redact(name), Redactor::kRedacted, kWithheldText)
                                  : std::string(kWithheldText);
    const int number = ++counts[shown];
    return number == 1 ? shown : fmt::format("{} ({})", shown, number);
  }

  /// The whole of a string goes, since the rest of a secret's file is often secret too.
  Value censored(const Value& value) {
    if (value.is_undef() || value.is_boolean() || value.is(Kind::Sensitive)) return value;
    check_stack();
    if (value.is_array()) return array_from(value.as_array(), [&](const Value& item) { return censored(item); });
    if (value.is_hash()) return censored_hash(value.as_hash());
    const bool secret = value.is_string() ? reveals(value.as_string()) : reveals(ruby_to_s(references_as_text(value)));
    return secret ? Value::string(kWithheldText) : value;
  }

  Value censored_hash(const Hash& hash) {
    Hash entries;
    StringMap<int> counts;
    for (const auto& [key, item] : hash) {
      const std::string name = ruby_to_s(key);
      entries.set(secrets_.found_in(name) ? Value::string(distinct(name, counts)) : key, censored(item));
    }
    return Value::hash(std::move(entries));
  }

  hiera::DecryptedText secrets_;
  StringSet code_tags_;
  StringSet hidden_titles_;
  StringMap<bool> verdicts_;
  StringMap<StringMap<int>> titles_by_type_;
};

}  // namespace

void withhold_decrypted_text(Catalog& catalog, const std::vector<hiera::Decrypted>& values) {
  catalog.decrypted_text.clear();
  if (values.empty()) return;
  CatalogCensor censor(catalog, values);
  for (CatalogResource& resource : catalog.resources) {
    if (!resource.exported) censor.censor_title(resource);
  }
  for (CatalogResource& resource : catalog.resources) {
    resource.exported ? censor.tag_export(resource) : censor.censor(resource);
  }
  censor.censor_tags(catalog.tags);
}

std::vector<std::string> decrypted_text_in(const Catalog& catalog, const std::vector<hiera::Decrypted>& values,
                                           Pieces pieces) {
  if (values.empty()) return {};
  const hiera::DecryptedText secrets(values);
  StringSet searched;
  std::vector<std::string> found;
  const auto search = [&](std::string_view text) {
    if (!searched.emplace(text).second) return;
    for (const Span span : secrets.find(text)) found.emplace_back(text.substr(span.start, span.end - span.start));
    if (pieces == Pieces::Included && secrets.is_piece(text)) found.emplace_back(text);
  };
  const auto search_leaf = [&](const Value& part) {
    if (part.is_string()) search(part.as_string());
    if (part.is_integer() || part.is(Kind::Uri)) search(ruby_to_s(part));
    if (const auto* binary = part.get_if<Binary>()) search(binary->bytes());
    return false;
  };
  for (const CatalogResource& resource : catalog.resources) {
    search(resource.title);
    for (const CatalogParameter& parameter : resource.parameters) any_part(parameter.value, search_leaf);
  }
  sort_unique(found);
  return found;
}

void adopt_decrypted_text(Compiler& compiler, const ExportedResource& offered) {
  if (offered.decrypted.empty()) return;
  Array holders;
  for (const std::string& name : offered.decrypted)
    holders.push_back(name == "title" ? Value::string(offered.title) : offered.parameters.as_hash().get(name));
  // A preview reads no key, so it hides those parameters whole.
  if (Provenance* preview = compiler.node().provenance) return preview->secret_opened(Value::array(std::move(holders)));
  hiera::Decryptor trial;
  for (const Value& pair : offered.ciphertexts.as_array()) {
    const Hash& key_options = pair.as_array().at(0).as_hash();
    const std::string_view envelope = pair.as_array().at(1).as_string();
    try {
      CatalogCensor censor({}, {{.text = trial.decrypt_envelope(envelope, key_options)}});
      if (censor.changes(Value::array(holders))) compiler.hiera().decryptor().decrypt_envelope(envelope, key_options);
    } catch (const Error& error) {
      // Collecting needs no key.
      log::debug(fmt::format("An export of {} has a decrypted value that is not known here: {}", offered.node,
                             error.message()));
    }
  }
}

bool holds_withheld_text(const Value& value) {
  return any_part(value,
                  [](const Value& part) { return part.is_string() && contains(part.as_string(), kWithheldText); });
}

void check_nothing_withheld_is_used(Compiler& compiler) {
  if (!compiler.withheld_answer) return;
  for (const auto& resource : compiler.resources().all()) {
    // A class or a defined type may be given whole rows, and use only their other fields.
    const bool is_used = resource->exported || (resource->schema() != nullptr && !resource->is_virtual);
    const auto holds_it = [](const auto& entry) { return holds_withheld_text(entry.value.value); };
    if (!is_used ||
        (!contains(resource->title(), kWithheldText) && std::ranges::none_of(resource->attributes(), holds_it))) {
      continue;
    }
    throw Error("query-withheld", "{} is made from another node's decrypted value, and those are not stored",
                resource->reference())
        .at(resource->cause)
        .note(fmt::format("this query's answer has '{}' in its place", kWithheldText), *compiler.withheld_answer)
        .note("look the value up in Hiera, or have the other node export a resource with it");
  }
}

std::vector<Error> find_sensitive_exports(Compiler& compiler) {
  std::vector<Error> warnings;
  for (const auto& resource : compiler.resources().all()) {
    if (!resource->exported) continue;
    for (const auto& [name, attribute] : resource->attributes()) {
      if (!any_part(attribute.value, [](const Value& part) { return part.is(Kind::Sensitive); })) continue;
      warnings.push_back(
          Error(
              "sensitive-export",
              "this exported {} has a Sensitive value in '{}', which is never stored, so no other node can collect it",
              resource->type(), name)
              .at(attribute.location.known() ? attribute.location : resource->cause)
              .note(fmt::format("give it a value where it is collected: {} <<| ... |>> {{ {} => ... }}",
                                resource->type(), name)));
    }
  }
  return warnings;
}

}  // namespace bunraku
