#include "preview/reach/store_inputs.h"

#include "support/error.h"
#include "support/input_log.h"
#include "support/packing.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

Value filter_as_data(const ExportFilter& filter) {
  check_stack();
  return Value::array({Value::integer(static_cast<int64_t>(filter.test)), Value::string(filter.field), filter.value,
                       array_from(filter.operands, filter_as_data)});
}

ExportFilter filter_from_data(const Value& data) {
  check_stack();
  const Array& parts = data.as_array();
  return {static_cast<ExportFilter::Test>(parts.at(0).as_integer()), parts.at(1).string_or(), parts.at(2),
          vector_of<ExportFilter>(parts.at(3).as_array(), filter_from_data)};
}

void append_exactly(std::string& out, const std::vector<ExportedResource>& resources) {
  for (const ExportedResource& resource : resources) {
    out += packed(resource.node, resource.title, resource.withheld, resource.decrypted);
    preview::append_exactly(out, Value::array({resource.parameters, resource.ciphertexts}));
  }
}

}  // namespace

/// An error is an answer too.
template <class Ask>
auto WatchedStore::watch(const Value& question, const Ask& ask) {
  const std::string text = to_json(question);
  InputLog::note_passing(Input::Store, text);
  const InputLog::Use unlogged(nullptr);
  std::string bytes = packed(text);
  try {
    auto answer = ask();
    append_exactly(bytes, answer);
    questions.emplace_back(text, Fingerprint::of(bytes));
    return answer;
  } catch (const Error& error) {
    questions.emplace_back(text, Fingerprint::of(bytes + "!" + error.message()));
    throw;
  }
}

std::vector<ExportedResource> WatchedStore::exported(std::string_view type, const ExportFilter& filter,
                                                     std::string_view asker) {
  return watch(Value::array({Value::string(type), filter_as_data(filter), Value::string(asker)}),
               [&] { return store_.exported(type, filter, asker); });
}

Value WatchedStore::query(std::string_view text) {
  return watch(Value::string(text), [&] { return store_.query(text); });
}

Value WatchedStore::request(const Value& parts) {
  return watch(parts, [&] { return request_of_store(store_, parts); });
}

Fingerprint WatchedStore::ask_again(std::string_view question) {
  questions.clear();
  succeeds([&] {
    const Value asked = parse_json(question);
    if (asked.is_string()) {
      query(asked.as_string());
    } else if (asked.is_hash()) {
      request(asked);
    } else {
      const Array& parts = asked.as_array();
      exported(parts.at(0).as_string(), filter_from_data(parts.at(1)), parts.at(2).as_string());
    }
  });
  return questions.empty() ? Fingerprint() : questions.back().second;
}

}  // namespace bunraku::preview
