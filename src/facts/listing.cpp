#include "facts/listing.h"

#include "facts/query.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::facts {
namespace {

std::string facter_block(const Value& value, const std::string& indent) {
  check_stack();
  const std::string inner = indent + "  ";
  std::vector<std::string> lines;
  if (value.is_hash()) {
    for (const auto& [key, item] : value.as_hash())
      lines.push_back(inner + ruby_to_s(key) + " => " + facter_block(item, inner));
  } else if (value.is_array()) {
    for (const Value& item : value.as_array()) lines.push_back(inner + facter_block(item, inner));
  } else {
    return replace_all(to_json(value), "\\\\", "\\");
  }
  const std::string body = lines.empty() ? "" : join(lines, ",\n") + "\n";
  return (value.is_hash() ? "{\n" : "[\n") + body + indent + (value.is_hash() ? "}" : "]");
}

}  // namespace

Value answer_queries(Facts& facts, const std::vector<std::string>& queries) {
  Hash answers;
  for (const std::string& query : queries.empty() ? facts.names() : queries) answers.set(query, facts.query(query));
  return sort_fact(Value::hash(std::move(answers)));
}

std::string facter_value_text(const Value& value) {
  return value.is_string() || value.is_undef() ? ruby_to_s(value) : facter_block(value, "");
}

std::string facter_listing_text(const Value& answers) {
  std::string text;
  for (const auto& [name, value] : answers.as_hash())
    text += ruby_to_s(name) + " => " + facter_value_text(value) + "\n";
  return text;
}

}  // namespace bunraku::facts
