#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pki/certificate.h"
#include "server/message.h"
#include "support/source.h"

namespace bunraku {
class Regex;
class Settings;
}  // namespace bunraku

namespace bunraku::server {

struct Route;

/// Who is asking, by a certificate that has been verified. The name is empty if there is none.
struct Client {
  std::string name;
  std::vector<std::string> alt_names;  ///< "DNS:name" and "IP:address".
  std::vector<pki::Extension> extensions;
};

/// An item of a rule's `allow` or `deny`.
struct AccessEntry {
  enum class Test : uint8_t { Anyone, Name, Domain, Pattern, Captured, Extensions };

  Test test = Test::Anyone;
  /// A name or a `.domain` in lower case, or a name with `$1` and the like in it.
  std::string text;
  const Regex* pattern = nullptr;
  /// Each OID, with the values of which the certificate must have one.
  std::vector<std::pair<std::string, std::vector<std::string>>> extensions;
  /// If there is a list, the certificate must have one of them too.
  std::optional<std::vector<std::string>> alt_names;
};

struct AccessRule {
  std::string name;
  int64_t order = 0;
  std::string path;
  const Regex* pattern = nullptr;    ///< Null if `path` is a prefix.
  std::vector<std::string> methods;  ///< In upper case; none for any.
  std::vector<std::pair<std::string, std::vector<std::string>>> fields;
  bool open = false;  ///< `allow-unauthenticated`.
  std::vector<AccessEntry> allowed;
  std::vector<AccessEntry> denied;
  Location location;
};

/// The rules of an auth.conf in puppetserver's format. The first that matches a request decides it.
class AccessRules {
 public:
  struct Verdict {
    bool allowed = false;
    std::string_view rule;  ///< Empty if none matched.
  };

  static AccessRules built_in();
  /// Throws Error, naming the rule, for anything that could not be honoured exactly.
  static AccessRules from_file(const Settings& settings, const std::string& path);
  /// Whether `source` is in the line-by-line format of Puppet 5.
  static bool is_legacy(std::string_view source);

  /// Adds the names in the settings that routes have as their `allowlist`.
  AccessRules with_allowlists(const Settings& settings) &&;

  Verdict decide(std::string_view method, std::string_view path, const Fields& query, const Client& client) const;
  /// Whether a client with no certificate may send anything but the CA's small requests.
  bool admits_anonymous_uploads() const;
  const std::vector<AccessRule>& rules() const { return rules_; }
  /// The file's path, or "the built-in rules".
  const std::string& origin() const { return origin_; }

 private:
  AccessRules(std::string origin, std::vector<AccessRule> rules);

  std::string origin_;
  std::vector<AccessRule> rules_;
  /// For routes that puppetserver 7 lacks. They come before its stock rule that denies all, and before no other.
  std::vector<AccessRule> newer_;
  /// These only admit. A request that they do not admit is left to the others.
  std::vector<std::pair<const Route*, std::vector<std::string>>> allowlists_;
};

}  // namespace bunraku::server
