#include "server/access/access_rules.h"

#include <algorithm>

#include "environment/settings.h"
#include "pki/oids.h"
#include "server/configuration.h"
#include "server/routes.h"
#include "support/number_text.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

constexpr std::string_view kStockDenial = "puppetlabs deny all";

AccessRule default_rule(const Route& route) {
  const DefaultAccess& access = route.access;
  const std::vector<std::string_view> methods = split(access.methods.empty() ? route.methods : access.methods, " ");
  std::string_view key_pattern = route.path.ends_with('/') ? access.key_pattern : "$";
  AccessEntry entry;
  if (access.audience == Audience::OwnNode) {
    key_pattern = "([^/]+)$";
    entry = {AccessEntry::Test::Captured, "$1"};
  } else if (access.audience == Audience::Administrator) {
    entry.test = AccessEntry::Test::Extensions;
    entry.extensions.emplace_back(pki::kCliAuthOid, std::vector<std::string>{"true"});
  }
  return {.name = std::string(route.name),
          .path = std::string(route.path),
          .pattern = key_pattern.empty() ? nullptr : &Regex::get(fmt::format("^{}{}", route.path, key_pattern)),
          .methods = {methods.begin(), methods.end()},
          .open = access.audience == Audience::Everyone,
          .allowed = {entry}};
}

bool any_is_among(const std::vector<std::string>& strings, const std::vector<std::string>& others) {
  return std::ranges::find_first_of(others, strings) != others.end();
}

bool rule_applies(const AccessRule& rule, std::string_view method, std::string_view path, const Fields& query) {
  return (rule.methods.empty() || contains(rule.methods, method)) &&
         (rule.pattern != nullptr ? rule.pattern->matches(path) : path.starts_with(rule.path)) &&
         std::ranges::all_of(rule.fields,
                             [&](const auto& field) { return any_is_among(field.second, query.all(field.first)); });
}

/// What the path supplies is taken literally: a client cannot make it a wildcard or a pattern.
std::string captured_name(const AccessEntry& entry, const AccessRule& rule, std::string_view path) {
  const std::optional<Match> groups = rule.pattern->search(path);
  return Regex::get(R"(\$(\d+))").replace(entry.text, true, [&](std::string& out, const Match& reference) {
    out += groups->group(leading_integer(reference.text().substr(1)).value_or(0)).value_or("");
  });
}

bool has_extensions(const Client& client, const AccessEntry& entry) {
  const auto has_one = [&](const auto& wanted) {
    return std::ranges::any_of(client.extensions, [&](const pki::Extension& extension) {
      return extension.oid == wanted.first && contains(wanted.second, extension.value);
    });
  };
  return std::ranges::all_of(entry.extensions, has_one) &&
         (!entry.alt_names || any_is_among(*entry.alt_names, client.alt_names));
}

/// A pattern sees one line of valid UTF-8, since `^` and `$` would otherwise match within a name that has several.
bool name_fits(const AccessEntry& entry, std::string_view name) {
  if (entry.test == AccessEntry::Test::Pattern) return entry.pattern->matches(printable(name));
  const std::string lower = ascii_lower(name);
  return entry.test == AccessEntry::Test::Name ? lower == entry.text : ("." + lower).ends_with(entry.text);
}

bool entry_fits(const AccessEntry& entry, const AccessRule& rule, std::string_view path, const Client& client) {
  switch (entry.test) {
    case AccessEntry::Test::Anyone: return true;
    case AccessEntry::Test::Extensions: return has_extensions(client, entry);
    // Not an alt name, nor another case of the name: either would be another node's catalog.
    case AccessEntry::Test::Captured: return captured_name(entry, rule, path) == client.name;
    default:
      return name_fits(entry, client.name) || std::ranges::any_of(client.alt_names, [&](std::string_view alt_name) {
               return alt_name.starts_with("DNS:") && name_fits(entry, without_prefix(alt_name, "DNS:"));
             });
  }
}

bool rule_allows(const AccessRule& rule, std::string_view path, const Client& client) {
  const auto fits = [&](const AccessEntry& entry) { return entry_fits(entry, rule, path, client); };
  return rule.open ||
         (!client.name.empty() && std::ranges::none_of(rule.denied, fits) && std::ranges::any_of(rule.allowed, fits));
}

/// The file server takes `a//b` for `a/b`, so a rule about the one must hold for the other.
std::string with_single_slashes(std::string_view path) {
  std::string result(path);
  result.erase(std::unique(result.begin(), result.end(), [](char a, char b) { return a == '/' && b == '/'; }),
               result.end());
  return result;
}

}  // namespace

AccessRules::AccessRules(std::string origin, std::vector<AccessRule> rules)
    : origin_(std::move(origin)), rules_(std::move(rules)) {
  for (const Route& route : all_routes()) {
    if (route.access.newer) newer_.push_back(default_rule(route));
  }
}

AccessRules AccessRules::built_in() {
  std::vector<AccessRule> rules;
  for (const Route& route : all_routes()) {
    const Audience audience = route.access.audience;
    if (audience == Audience::Allowlisted || audience == Audience::Commanders) continue;
    if (audience != Audience::Nobody) rules.push_back(default_rule(route));
  }
  return {"the built-in rules", std::move(rules)};
}

AccessRules AccessRules::with_allowlists(const Settings& settings) && {
  for (const Route& route : all_routes()) {
    if (!route.access.allowlist.empty()) allowlists_.emplace_back(&route, settings.list(route.access.allowlist));
  }
  return std::move(*this);
}

AccessRules::Verdict AccessRules::decide(std::string_view method, std::string_view path, const Fields& query,
                                         const Client& client) const {
  for (const auto& [route, names] : allowlists_) {
    if (route->path == path && is_allowlisted(names, client.name)) return {true, route->access.allowlist};
  }
  const std::string plain = with_single_slashes(path);
  const auto applies = [&](const AccessRule& rule) { return rule_applies(rule, method, plain, query); };
  const AccessRule* rule = find_where(rules_, applies);
  if (rule == nullptr) return {};
  if (const AccessRule* newer = rule->name == kStockDenial ? find_where(newer_, applies) : nullptr) rule = newer;
  return {rule_allows(*rule, plain, client), rule->name};
}

bool AccessRules::admits_anonymous_uploads() const {
  return std::ranges::any_of(rules_, [](const AccessRule& rule) {
    const std::string_view path = without_prefix(rule.path, "^");
    return rule.open && !path.starts_with("/puppet-ca") && !path.starts_with("/status") &&
           (rule.methods.empty() || any_is_among(rule.methods, {"PUT", "POST"}));
  });
}

}  // namespace bunraku::server
