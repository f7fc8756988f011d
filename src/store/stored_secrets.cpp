#include "store/stored_secrets.h"

#include <algorithm>

#include "hiera/decrypted_text.h"
#include "store/report_censor.h"
#include "store/store.h"
#include "support/digest.h"
#include "support/log.h"
#include "value/json.h"

namespace bunraku {
namespace {

// A record is {"version": 1, "catalogs": [{"mark": MARK, "values": [[KEY_OPTIONS, BASE64], ...]}, ...]}, newest first.
constexpr int64_t kCiphertextsFormat = 1;
/// A report may be of a cached catalog, and a diff shows the value that a file had before.
constexpr size_t kRememberedCatalogs = 3;

/// None for a record that is damaged or of another version.
Array catalogs_in_record(const std::optional<std::string>& record) {
  if (!record) return {};
  return empty_on_error<Array>([&] {
    const Value data = parse_json(*record, "the record of ciphertexts");
    return data.get("version") == Value::integer(kCiphertextsFormat) ? data.get("catalogs").array_or_empty() : Array();
  });
}

std::string record_with(const std::vector<hiera::Decrypted>& values, const Value& mark, Array catalogs) {
  Array pairs;
  for (const hiera::Decrypted& value : values)
    pairs.push_back(Value::array({value.key_options, Value::string(base64_encode(value.envelope))}));
  std::erase_if(catalogs, [&](const Value& catalog) { return catalog.get("mark") == mark; });
  catalogs.insert(catalogs.begin(), Value::hash({{"mark", mark}, {"values", Value::array(pairs)}}));
  catalogs.resize(std::min(catalogs.size(), kRememberedCatalogs));
  return to_json(
      Value::hash({{"version", Value::integer(kCiphertextsFormat)}, {"catalogs", Value::array(std::move(catalogs))}}));
}

Array remembered_catalogs(Store& store, std::string_view node) {
  try {
    return catalogs_in_record(store.find_shared(ciphertexts_name(node)));
  } catch (const Error& error) {
    if (is_store_outage(error)) throw;
    // A site's PuppetDB gets its reports even if our own store cannot be used.
    return {};
  }
}

/// As for `ExportedResource::ciphertexts`.
Array ciphertexts_in(const Value& catalog) {
  Array pairs;
  for (const Value& value : catalog.get("values").array_or_empty()) {
    const Array pair = flatten(value);
    if (pair.size() == 2 && pair[0].is_hash())
      pairs.push_back(Value::array({pair[0], Value::string(base64_decode_lenient(pair[1].string_or()))}));
  }
  return pairs;
}

}  // namespace

void remember_ciphertexts(Store& store, std::string_view node, const std::vector<hiera::Decrypted>& values) {
  if (values.empty()) return;
  const std::string name = ciphertexts_name(node);
  const Value mark = Value::string(hiera::mark_of(values));
  const auto updated = [&](const std::optional<std::string>& record) {
    return record_with(values, mark, catalogs_in_record(record));
  };
  // Most compiles change nothing, and need not wait for the lock.
  if (const std::optional<std::string> record = store.find_shared(name); record != updated(record))
    store.update_shared(name, updated);
}

std::vector<std::string> decrypted_parameters(const Value& tags) {
  std::vector<std::string> names;
  for (const Value& tag : flatten(tags)) {
    if (tag.is_string() && tag.as_string().starts_with(kDecryptedTagPrefix))
      names.emplace_back(tag.as_string().substr(kDecryptedTagPrefix.size()));
  }
  return names;
}

void add_ciphertexts(Store& store, std::vector<ExportedResource>& exports) {
  StringMap<Value> by_node;
  for (ExportedResource& resource : exports) {
    if (resource.decrypted.empty()) continue;
    Value& known = by_node[resource.node];
    if (known.is_undef()) {
      // The newest may be that of a no-op run, whose exports were not stored.
      Array pairs;
      for (const Value& catalog : remembered_catalogs(store, resource.node)) {
        for (Value& pair : ciphertexts_in(catalog)) pairs.push_back(std::move(pair));
      }
      known = Value::array(std::move(pairs));
    }
    resource.ciphertexts = known;
  }
}

Value without_remembered_secrets(Store& store, const Value& report) {
  const std::string node = report.get("host").string_or();
  const std::string mark(hiera::mark_in_uuid(report.get("catalog_uuid").string_or()));
  std::string obstacle = mark.empty() ? "" : "the store does not know them";
  hiera::Decryptor decryptor;
  for (const Value& catalog : remembered_catalogs(store, node)) {
    const bool is_own = !mark.empty() && catalog.get("mark") == mark;
    try {
      for (const Value& pair : ciphertexts_in(catalog)) {
        decryptor.decrypt_envelope(pair.as_array()[1].as_string(), pair.as_array()[0].as_hash());
      }
      if (is_own) obstacle.clear();
    } catch (const Error& error) {
      // The key of an earlier catalog may have been retired.
      if (is_own) obstacle = error.message();
    }
  }
  if (obstacle.empty()) return censor_report(report, decryptor.decrypted());
  log::warning(
      fmt::format("Withholding the text of a report of {}, whose catalog has decrypted values: {}", node, obstacle));
  return withhold_report_text(report);
}

}  // namespace bunraku
