#include "server/access/access_rules.h"

#include <algorithm>

#include "pki/oids.h"
#include "server/access/rule_reader.h"
#include "server/routes.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/printable.h"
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

bool is_among(const std::vector<std::string>& texts, std::string_view text) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

bool any_is_among(const std::vector<std::string>& texts, const std::vector<std::string>& others) {
  return std::any_of(others.begin(), others.end(), [&](const std::string& text) { return is_among(texts, text); });
}

bool rule_applies(const AccessRule& rule, std::string_view method, std::string_view path, const Fields& query) {
  return (rule.methods.empty() || is_among(rule.methods, method)) &&
         (rule.pattern != nullptr ? rule.pattern->matches(path) : path.starts_with(rule.path)) &&
         std::all_of(rule.fields.begin(), rule.fields.end(),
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
    return std::any_of(client.extensions.begin(), client.extensions.end(), [&](const pki::Extension& extension) {
      return extension.oid == wanted.first && is_among(wanted.second, extension.value);
    });
  };
  return std::all_of(entry.extensions.begin(), entry.extensions.end(), has_one) &&
         (!entry.alt_names || any_is_among(*entry.alt_names, client.alt_names));
}

/// A pattern sees one line of valid text, since `^` and `$` would otherwise match within a name that has several.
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
      return name_fits(entry, client.name) ||
             std::any_of(client.alt_names.begin(), client.alt_names.end(), [&](std::string_view alt_name) {
               return alt_name.starts_with("DNS:") && name_fits(entry, without_prefix(alt_name, "DNS:"));
             });
  }
}

bool rule_allows(const AccessRule& rule, std::string_view path, const Client& client) {
  const auto fits = [&](const AccessEntry& entry) { return entry_fits(entry, rule, path, client); };
  return rule.open || (!client.name.empty() && std::none_of(rule.denied.begin(), rule.denied.end(), fits) &&
                       std::any_of(rule.allowed.begin(), rule.allowed.end(), fits));
}

/// The file server takes `a//b` for `a/b`, so a rule about the one must hold for the other.
std::string with_single_slashes(std::string_view path) {
  std::string result(path);
  result.erase(std::unique(result.begin(), result.end(), [](char a, char b) { return a == '/' && b == '/'; }),
               result.end());
  return result;
}

}  // namespace

AccessRules AccessRules::built_in() {
  AccessRules rules;
  rules.origin_ = "the built-in rules";
  for (const Route& route : all_routes()) {
    const Audience audience = route.access.audience;
    if (audience != Audience::Nobody && audience != Audience::Allowlisted) rules.rules_.push_back(default_rule(route));
  }
  return rules;
}

AccessRules AccessRules::from_file(const Settings& settings, const std::string& path) {
  const uint32_t file = add_source(path, read_text_file(path));
  if (is_legacy(source_text(file))) {
    throw Error("auth-file-legacy", "these access rules are in the format of Puppet 5, which is not supported")
        .at({file, 0})
        .note("write them in puppetserver's HOCON format, or remove the file to have the built-in rules");
  }
  AccessRules rules;
  rules.origin_ = path;
  rules.rules_ = read_access_rules(settings, file);
  for (const Route& route : all_routes()) {
    if (route.access.newer) rules.newer_.push_back(default_rule(route));
  }
  return rules;
}

bool AccessRules::is_legacy(std::string_view text) {
  return !utf8::find_invalid(text) && Regex::get(R"(^[ \t]*path[ \t]+[~/])").matches(text);
}

AccessRules::Verdict AccessRules::decide(std::string_view method, std::string_view path, const Fields& query,
                                         const Client& client) const {
  const std::string plain = with_single_slashes(path);
  const auto first_in = [&](const std::vector<AccessRule>& rules) -> const AccessRule* {
    const auto found = std::find_if(rules.begin(), rules.end(),
                                    [&](const AccessRule& rule) { return rule_applies(rule, method, plain, query); });
    return found != rules.end() ? &*found : nullptr;
  };
  const AccessRule* rule = first_in(rules_);
  if (rule == nullptr) return {};
  if (const AccessRule* newer = rule->name == kStockDenial ? first_in(newer_) : nullptr) rule = newer;
  return {rule_allows(*rule, plain, client), rule->name};
}

bool AccessRules::admits_anonymous_uploads() const {
  return std::any_of(rules_.begin(), rules_.end(), [](const AccessRule& rule) {
    const std::string_view path = without_prefix(rule.path, "^");
    return rule.open && !path.starts_with("/puppet-ca") && !path.starts_with("/status") &&
           (rule.methods.empty() || any_is_among(rule.methods, {"PUT", "POST"}));
  });
}

}  // namespace bunraku::server
