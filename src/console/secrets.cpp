#include "console/secrets.h"

#include "store/query/syntax.h"
#include "store/stored_secrets.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

/// A name that only starts so, such as `password_file`, is about a secret and holds none.
constexpr std::string_view kSecretEndings[] = {
    "password", "passwd",     "passphrase", "_pass",      "pw",          "_pwd",           "password_hash",   "secret",
    "token",    "credential", "_psk",       "secret_key", "secretkey",   "private_key",    "privatekey",      "api_key",
    "apikey",   "access_key", "accesskey",  "auth_key",   "license_key", "encryption_key", "secret_key_base",
};

constexpr std::string_view kPlainParameters[] = {
    "alias", "before",    "enable", "ensure",    "gid",   "group",  "groups", "home",     "ip",
    "mode",  "name",      "noop",   "notify",    "owner", "path",   "port",   "provider", "require",
    "shell", "show_diff", "stage",  "subscribe", "tag",   "target", "uid",    "user",     "version",
};

/// `true` and `false` are switches, whatever they are called.
Value hidden_value(const Value& value) {
  return value.is_undef() || value.is_boolean() ? value : Value::string(kHidden);
}

/// The source of a line of a log ends with the property.
bool is_about_secret(const Hash& record) {
  const std::string source = record.contains("level") ? record.get("source").string_or() : "";
  return is_secret_name(record.get("property").string_or()) || is_secret_name(source.substr(source.rfind(']') + 1));
}

/// A diff is a file's content, and its old lines are in no catalog, so nothing tells which of them are secrets. Agents
/// start a file's diff on a new line, whichever program makes it.
bool is_logged_diff(const Hash& record) {
  if (!record.contains("level")) return false;
  const std::string message = record.get("message").string_or();
  return (message.starts_with('\n') && record.get("source").string_or().starts_with('/')) ||
         contains(message, "\n@@ -");
}

Value without_named_secrets(const Value& value) {
  if (!value.is_hash()) return value.is_array() ? convert_contents(value, without_named_secrets) : value;
  check_stack();
  const bool about_secret = is_about_secret(value.as_hash());
  Hash shown;
  for (const auto& [key, item] : value.as_hash()) {
    const bool tells = about_secret && (key == "old_value" || key == "new_value" || key == "message");
    shown.set(key, tells || is_secret_name(key.string_or()) ? hidden_value(item) : without_named_secrets(item));
  }
  if (is_logged_diff(value.as_hash())) shown.set("message", Value::string("(diff hidden)"));
  return Value::hash(std::move(shown));
}

}  // namespace

bool is_secret_name(std::string_view name) {
  std::string word = "_";
  for (const char c : name) word += is_word(c) ? to_lower(c) : '_';
  const auto ends = [&](std::string_view ending) {
    return word.ends_with(ending) || without_suffix(word, "s").ends_with(ending);
  };
  return std::ranges::any_of(kSecretEndings, ends) && !word.ends_with("_proxy_pass");
}

std::string secret_name_pattern() {
  const auto as_pattern = [](std::string_view ending) { return replace_all(without_prefix(ending, "_"), "_", "."); };
  return fmt::format("(?i)({})s?$", join(strings_of(kSecretEndings, as_pattern), "|"));
}

bool is_plain_parameter(std::string_view name) { return contains(kPlainParameters, name); }

Array stored_resources(Store& store, std::string_view node) {
  pql::Query query = pql::make_query("resources", {"type", "title", "exported", "file", "line", "tags", "parameters"},
                                     {pql::field_is("certname", node), pql::field_is("node_state", "any")});
  query.order = {{pql::column_named("type")}, {pql::column_named("title")}};
  return store.answer(&query).array_or_empty();
}

Secrets::Secrets(const Array& resources) {
  for (const Value& resource : resources) {
    const Value parameters = resource.get("parameters");
    add_resource(resource.get("type").string_or(), parameters);
    for (const std::string& name : decrypted_parameters(resource.get("tags")))
      secrecy_.add_all(name == "title" ? resource.get(name) : parameters.get(name));
  }
}

void Secrets::add_resource(std::string_view type, const Value& parameters) {
  if (!parameters.is_hash()) return;
  const Value* show_diff = parameters.as_hash().find("show_diff");
  for (const auto& [name, value] : parameters.as_hash()) {
    if (preview::is_kept_from_logs(type, name.string_or(), show_diff)) secrecy_.add_all(value);
  }
  add_named_secrets(parameters);
}

void Secrets::add_named_secrets(const Value& value) {
  any_nested(value, [&](const Value& part) {
    if (!part.is_hash()) return false;
    for (const auto& [key, item] : part.as_hash()) {
      if (is_secret_name(key.string_or())) secrecy_.add_all(item);
    }
    return false;
  });
}

Value Secrets::data(const Value& value) const {
  // The keys of a row are ours, and pages look them up.
  return map_strings(
      without_named_secrets(value), [&](const Value& string) { return Value::string(text(string.as_string())); },
      HashKeys::Skipped);
}

Value Secrets::parameter(std::string_view name, const Value& value) const {
  if (is_secret_name(name)) return hidden_value(value);
  // A class's parameter may be one part of a hidden file.
  return secrecy_.conceal(without_named_secrets(value), !is_plain_parameter(name));
}

Value Secrets::stored_parameter(std::string_view name, const Value& value, const Value& tags) const {
  return name == "content" || contains(decrypted_parameters(tags), name) ? hidden_value(value) : parameter(name, value);
}

std::string Secrets::reference(const Value& resource) const {
  const std::string type = resource.get("type").string_or();
  const std::string title = resource.get("title").string_or();
  // The name of a class is no secret, even if a password is the same.
  return fmt::format("{}[{}]", type, type == "Class" ? title : text(title));
}

}  // namespace bunraku::console
