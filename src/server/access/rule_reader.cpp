#include "server/access/rule_reader.h"

#include <algorithm>
#include <tuple>

#include "pki/oids.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"
#include "value/hocon.h"

namespace bunraku::server {
namespace {

Error rule_fault(std::string_view message) { return {"auth-rule-invalid", "{}", message}; }

/// A key that went unread might have been meant to keep somebody out.
const Hash& map_with_keys(const Value& value, std::string_view what, const std::vector<std::string>& known) {
  if (!value.is_hash()) throw rule_fault(fmt::format("{} must be a map", what));
  for (const auto& entry : value.as_hash()) {
    const std::string key = display(entry.key);
    if (std::find(known.begin(), known.end(), key) != known.end()) continue;
    throw rule_fault(fmt::format("'{}' is not supported in {}, which takes {}", key, what, join(known, ", ")))
        .suggest(key, known);
  }
  return value.as_hash();
}

std::string required_text(const Hash& map, std::string_view key) {
  const Value value = map.get(key);
  if (!value.is_string()) throw rule_fault(fmt::format("'{}' must be given, as a string", key));
  return std::string(value.as_string());
}

bool optional_boolean(const Hash& map, std::string_view key) {
  const Value value = map.get(key);
  if (!value.is_undef() && !value.is_boolean()) throw rule_fault(fmt::format("'{}' must be true or false", key));
  return value.truthy();
}

std::vector<std::string> one_or_more_texts(const Value& value, std::string_view what) {
  std::vector<std::string> texts;
  for (const Value& item : flatten(value)) {
    if (!item.is_string()) throw rule_fault(fmt::format("'{}' must be a string or a list of strings", what));
    texts.emplace_back(item.as_string());
  }
  return texts;
}

/// Java's dialect and Ruby's agree on all that a path or a name needs, but for these.
const Regex& rule_pattern(std::string_view source) {
  const Regex& javas_own = Regex::get(R"((?<!\\)(?:\\\\)*(\\[QEhHvV]|\{\d+(?:,\d*)?\}\+|\[:\w+:\]))");
  if (const auto found = javas_own.search(source)) {
    throw rule_fault(fmt::format("'{}' is not supported in a regular expression", found->group(1).value_or("")));
  }
  return Regex::get(source);
}

size_t group_count(const AccessRule& rule) {
  // With an empty alternative it matches anything, and a match has a place for each group.
  const auto match = rule.pattern != nullptr ? Regex::get(rule.path + "|").search("") : std::nullopt;
  return match ? match->size() - 1 : 0;
}

AccessEntry read_name_entry(std::string_view text, const AccessRule& rule) {
  using Test = AccessEntry::Test;
  const Regex& reference = Regex::get(R"(\$(\d+))");
  if (text == "*") return {};
  if (text.size() > 1 && text.starts_with('/') && text.ends_with('/') && !reference.matches(text)) {
    return {.test = Test::Pattern, .pattern = &rule_pattern(text.substr(1, text.size() - 2))};
  }
  if (Regex::get(R"(\A\*(\.\w[-\w]*)+\z)").matches(text)) return {Test::Domain, ascii_lower(text.substr(1))};
  if (Regex::get(R"(\A\w[-.@\w]*\z)").matches(text)) return {Test::Name, ascii_lower(text)};
  if (!Regex::get(R"(\A([-.@\w]|\$\d)+\z)").matches(text) || !reference.matches(text)) {
    throw rule_fault(fmt::format("'{}' is not a name, '*', '*.domain', '/pattern/' or a name with '$1' in it", text));
  }
  reference.each_match(text, [&](const Match& match) {
    const int64_t number = leading_integer(match.group(1).value_or("")).value_or(0);
    if (number >= 1 && std::cmp_less_equal(number, group_count(rule))) return;
    throw rule_fault(fmt::format("its path has no group for '{}'", match.text()));
  });
  return {Test::Captured, ascii_lower(text)};
}

std::vector<std::string> read_alt_names(const Value& value) {
  std::vector<std::string> names;
  for (const auto& [kind, values] : map_with_keys(value, "subject-alt-name", {"dns-name", "ip"})) {
    for (const std::string& name : one_or_more_texts(values, kind.as_string())) {
      names.push_back((kind == "ip" ? "IP:" : "DNS:") + name);
    }
  }
  return names;
}

AccessEntry read_extensions_entry(const Value& value, const pki::OidNames& oids) {
  if (!value.is_hash()) throw rule_fault("'extensions' must be a map");
  AccessEntry entry{.test = AccessEntry::Test::Extensions};
  for (const auto& [key, values] : value.as_hash()) {
    const std::string name = display(key);
    if (name == "subject-alt-name") {
      entry.alt_names = read_alt_names(values);
      continue;
    }
    std::string oid = oids.oid_of(name);
    const auto under = [&](std::string_view arc) { return oid.starts_with(arc); };
    if (!under(pki::kRegisteredArc) && !under(pki::kPrivateArc) && !under(pki::kAuthorizationArc)) {
      throw rule_fault(fmt::format("only Puppet's own extensions can be matched, and '{}' is not one", name));
    }
    entry.extensions.emplace_back(std::move(oid), one_or_more_texts(values, name));
  }
  return entry;
}

std::vector<AccessEntry> read_entries(const Value& value, const AccessRule& rule, const pki::OidNames& oids) {
  std::vector<AccessEntry> entries;
  for (const Value& item : value.is_undef() ? Array() : flatten(value)) {
    if (item.is_string()) {
      entries.push_back(read_name_entry(item.as_string(), rule));
      continue;
    }
    const Hash& map = map_with_keys(item, "an item of allow or deny", {"certname", "extensions"});
    if (map.size() != 1) throw rule_fault("an item of allow or deny takes either certname or extensions");
    entries.push_back(map.contains("certname") ? read_name_entry(required_text(map, "certname"), rule)
                                               : read_extensions_entry(map.get("extensions"), oids));
  }
  return entries;
}

void read_request_match(const Value& value, AccessRule& rule) {
  const Hash& match = map_with_keys(value, "match-request", {"path", "type", "method", "query-params"});
  rule.path = required_text(match, "path");
  const std::string type = ascii_lower(required_text(match, "type"));
  if (type != "path" && type != "regex") throw rule_fault(fmt::format("'type' is path or regex, not '{}'", type));
  if (type == "regex") rule.pattern = &rule_pattern(rule.path);
  if (const Value* methods = match.find("method")) {
    for (const std::string& method : one_or_more_texts(*methods, "method")) {
      if (!Regex::get(R"(\A(?i:get|post|put|delete|head)\z)").matches(method)) {
        throw rule_fault(fmt::format("'method' is get, post, put, delete or head, not '{}'", method));
      }
      rule.methods.push_back(ascii_upper(method));
    }
    if (rule.methods.empty()) throw rule_fault("'method' lists nothing");
  }
  if (const Value* fields = match.find("query-params")) {
    if (!fields->is_hash()) throw rule_fault("'query-params' must be a map");
    for (const auto& [name, values] : fields->as_hash()) {
      rule.fields.emplace_back(display(name), one_or_more_texts(values, display(name)));
    }
  }
}

AccessRule read_rule(const Value& value, const pki::OidNames& oids) {
  const Hash& map =
      map_with_keys(value, "a rule", {"name", "sort-order", "match-request", "allow", "deny", "allow-unauthenticated"});
  const Value order = map.get("sort-order");
  if (!order.is_integer() || order.as_integer() < 1 || order.as_integer() > 999) {
    throw rule_fault("'sort-order' must be a number from 1 to 999");
  }
  AccessRule rule{.name = required_text(map, "name"),
                  .order = order.as_integer(),
                  .open = optional_boolean(map, "allow-unauthenticated")};
  read_request_match(map.get("match-request"), rule);
  if (rule.open == (map.contains("allow") || map.contains("deny"))) {
    throw rule_fault("a rule has allow or deny, or else allow-unauthenticated");
  }
  rule.allowed = read_entries(map.get("allow"), rule, oids);
  rule.denied = read_entries(map.get("deny"), rule, oids);
  return rule;
}

const Array& listed_rules(const Value& document) {
  const Value* section = document.as_hash().find("authorization");
  if (section == nullptr) throw rule_fault("there is no section 'authorization'");
  const Hash& map = map_with_keys(*section, "authorization", {"version", "rules", "allow-header-cert-info"});
  if (map.get("version") != Value::integer(1)) throw rule_fault("'version' must be 1");
  if (optional_boolean(map, "allow-header-cert-info")) {
    throw rule_fault("allow-header-cert-info is not supported").note("have the proxy pass TLS through to the server");
  }
  const Value* rules = map.find("rules");
  if (rules == nullptr || !rules->is_array()) throw rule_fault("'rules' must be a list");
  return rules->as_array();
}

/// The reader keeps no places inside a list, so a rule is found again by its name.
Location place_of_rule(uint32_t file, std::string_view name) {
  const std::string_view text = source_text(file);
  if (name.empty() || utf8::find_invalid(text)) return {file, 0};
  const auto found = Regex::get(fmt::format(R"(name"?\s*[:=]\s*"?{}(?![-\w ]*\w))", Regex::escape(name))).search(text);
  return {file, found ? static_cast<uint32_t>(found->begin()) : 0};
}

}  // namespace

std::vector<AccessRule> read_access_rules(const Settings& settings, uint32_t file) {
  const Value document = parse_hocon_source(file);
  const pki::OidNames oids(settings);
  std::vector<AccessRule> rules;
  StringSet names;
  std::string name;
  try {
    for (const Value& item : listed_rules(document)) {
      name = item.is_hash() ? display(item.as_hash().get("name")) : "";
      rules.push_back(read_rule(item, oids));
      if (!names.insert(name).second) throw rule_fault("another rule has the same name");
    }
  } catch (Error& error) {
    throw error
        .prefix(name.empty() ? "cannot honour the access rules" : fmt::format("cannot honour the rule '{}'", name))
        .at(place_of_rule(file, name));
  }
  std::sort(rules.begin(), rules.end(), [](const AccessRule& a, const AccessRule& b) {
    return std::tie(a.order, a.name) < std::tie(b.order, b.name);
  });
  return rules;
}

}  // namespace bunraku::server
