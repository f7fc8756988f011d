#include <algorithm>
#include <tuple>

#include "pki/oids.h"
#include "server/access/access_rules.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/config_value.h"
#include "value/display.h"
#include "value/hocon.h"

namespace bunraku::server {
namespace {

constexpr ConfigErrors kRuleErrors{"auth-rule-invalid"};

Error rule_error(std::string_view message) { return {kRuleErrors.invalid, "{}", message}; }

/// Java's dialect and Ruby's agree on all that a path or a name needs, but for these.
const Regex& rule_pattern(std::string_view source) {
  const Regex& javas_own = Regex::get(R"((?<!\\)(?:\\\\)*(\\[QEhHvV]|\{\d+(?:,\d*)?\}\+|\[:\w+:\]))");
  if (const auto found = javas_own.search(source)) {
    throw rule_error(fmt::format("'{}' is not supported in a regular expression", found->group(1).value_or("")));
  }
  return Regex::get(source);
}

size_t group_count(const AccessRule& rule) {
  // With an empty alternative it matches anything, and a match has an entry for each group.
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
    throw rule_error(fmt::format("'{}' is not a name, '*', '*.domain', '/pattern/' or a name with '$1' in it", text));
  }
  reference.each_match(text, [&](const Match& match) {
    const int64_t number = leading_integer(match.group(1).value_or("")).value_or(0);
    if (number >= 1 && std::cmp_less_equal(number, group_count(rule))) return;
    throw rule_error(fmt::format("its path has no group for '{}'", match.text()));
  });
  return {Test::Captured, ascii_lower(text)};
}

std::vector<std::string> read_alt_names(const ConfigValue& map) {
  map.allow_only({"dns-name", "ip"});
  std::vector<std::string> names;
  for (const auto& [kind, values] : map.entries()) {
    for (const std::string& name : values.flat_strings()) names.push_back((kind == "ip" ? "IP:" : "DNS:") + name);
  }
  return names;
}

AccessEntry read_extensions_entry(const ConfigValue& map, const pki::OidNames& oids) {
  AccessEntry entry{.test = AccessEntry::Test::Extensions};
  for (const auto& [name, values] : map.entries()) {
    if (name == "subject-alt-name") {
      entry.alt_names = read_alt_names(values);
      continue;
    }
    std::string oid = oids.oid_of(name);
    const auto under = [&](std::string_view arc) { return oid.starts_with(arc); };
    if (!under(pki::kRegisteredArc) && !under(pki::kPrivateArc) && !under(pki::kAuthorizationArc)) {
      throw rule_error(fmt::format("only Puppet's own extensions can be matched, and '{}' is not one", name));
    }
    entry.extensions.emplace_back(std::move(oid), values.flat_strings());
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
    const ConfigValue map(item, "an item of allow or deny", kRuleErrors);
    map.allow_only({"certname", "extensions"});
    if (map.map().size() != 1) throw rule_error("an item of allow or deny takes either certname or extensions");
    entries.push_back(map["certname"] ? read_name_entry(map["certname"].string(), rule)
                                      : read_extensions_entry(map["extensions"], oids));
  }
  return entries;
}

void read_request_match(const ConfigValue& match, AccessRule& rule) {
  match.allow_only({"path", "type", "method", "query-params"});
  rule.path = match["path"].string();
  const std::string type = ascii_lower(match["type"].string());
  if (type != "path" && type != "regex") throw rule_error(fmt::format("'type' is path or regex, not '{}'", type));
  if (type == "regex") rule.pattern = &rule_pattern(rule.path);
  if (const ConfigValue methods = match["method"]) {
    for (const std::string& method : methods.flat_strings()) {
      if (!Regex::get(R"(\A(?i:get|post|put|delete|head)\z)").matches(method)) {
        throw rule_error(fmt::format("'method' is get, post, put, delete or head, not '{}'", method));
      }
      rule.methods.push_back(ascii_upper(method));
    }
    if (rule.methods.empty()) throw rule_error("'method' lists nothing");
  }
  if (const ConfigValue fields = match["query-params"]) {
    for (const auto& [name, values] : fields.entries()) rule.fields.emplace_back(name, values.flat_strings());
  }
}

AccessRule read_rule(const ConfigValue& map, const pki::OidNames& oids) {
  // A key that went unread might have been meant to keep somebody out.
  map.allow_only({"name", "sort-order", "match-request", "allow", "deny", "allow-unauthenticated"});
  const int64_t order = map["sort-order"].value().integer_or(0);
  if (order < 1 || order > 999) throw map["sort-order"].must_be("a number from 1 to 999");
  AccessRule rule{.name = map["name"].string(), .order = order, .open = map["allow-unauthenticated"].flag()};
  read_request_match(map["match-request"], rule);
  if (rule.open == (map["allow"] || map["deny"])) {
    throw rule_error("a rule has allow or deny, or else allow-unauthenticated");
  }
  rule.allowed = read_entries(map["allow"].value(), rule, oids);
  rule.denied = read_entries(map["deny"].value(), rule, oids);
  return rule;
}

std::vector<ConfigValue> listed_rules(const Value& document) {
  const ConfigValue section = ConfigValue(document, "the file", kRuleErrors)["authorization"];
  if (!section) throw rule_error("there is no section 'authorization'");
  section.allow_only({"version", "rules", "allow-header-cert-info"});
  if (section["version"].value() != Value::integer(1)) throw section["version"].must_be("1");
  if (section["allow-header-cert-info"].flag()) {
    throw rule_error("allow-header-cert-info is not supported").note("have the proxy pass TLS through to the server");
  }
  return section["rules"].list("a rule");
}

/// The reader keeps no locations inside a list, so a rule is found again by its name.
Location location_of_rule(uint32_t file, std::string_view name) {
  const std::string_view text = source_text(file);
  if (name.empty() || utf8::find_invalid(text)) return {file, 0};
  const auto found = Regex::get(fmt::format(R"(name"?\s*[:=]\s*"?{}(?![-\w ]*\w))", Regex::escape(name))).search(text);
  return {file, found ? static_cast<uint32_t>(found->begin()) : 0};
}

}  // namespace

bool AccessRules::is_legacy(std::string_view source) {
  return !utf8::find_invalid(source) && Regex::get(R"(^[ \t]*path[ \t]+[~/])").matches(source);
}

AccessRules AccessRules::from_file(const Settings& settings, const std::string& path) {
  const uint32_t file = add_source(path, read_text_file(path));
  if (is_legacy(source_text(file))) {
    throw Error("auth-file-legacy", "these access rules are in the format of Puppet 5, which is not supported")
        .at({file, 0})
        .note("write them in puppetserver's HOCON format, or remove the file to have the built-in rules");
  }
  const Value document = parse_hocon_source(file);
  const pki::OidNames oids(settings);
  std::vector<AccessRule> rules;
  StringSet names;
  std::string name;
  try {
    for (const ConfigValue& item : listed_rules(document)) {
      name = display(item.value().get("name"));
      rules.emplace_back(read_rule(item, oids)).location = location_of_rule(file, name);
      if (!names.insert(name).second) throw rule_error("another rule has the same name");
    }
  } catch (Error& error) {
    throw error
        .prefix(name.empty() ? "cannot honour the access rules" : fmt::format("cannot honour the rule '{}'", name))
        .at(location_of_rule(file, name));
  }
  std::ranges::sort(rules, {}, [](const AccessRule& rule) { return std::tie(rule.order, rule.name); });
  return {path, std::move(rules)};
}

}  // namespace bunraku::server
