#include "pki/signing_rules.h"

#include <unistd.h>

#include <algorithm>

#include "environment/setting_values.h"
#include "environment/settings.h"
#include "pki/oids.h"
#include "pki/openssl.h"
#include "pki/signer.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/saved_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/hocon.h"

namespace bunraku::pki {
namespace {

Hash puppetserver_ca_section(const Settings& settings) {
  for (const std::string_view relative : {"puppetserver/conf.d/ca.conf", "../puppetserver/conf.d/ca.conf"}) {
    const std::string path = absolute_path(relative, settings.string("confdir"));
    if (!is_file(path)) continue;
    const Value section = read_hocon_file(path).as_hash().get("certificate-authority");
    if (section.is_hash()) return section.as_hash();
  }
  return {};
}

bool is_label_character(char c) { return is_word(c) || c == '-'; }

bool is_host_name(std::string_view name) {
  const std::vector<std::string_view> labels = split(name, ".");
  return !name.empty() && !name.starts_with('-') && std::ranges::all_of(labels, [](std::string_view label) {
    return !label.empty() && !label.ends_with('-') && std::ranges::all_of(label, is_label_character);
  });
}

/// A name from a stranger goes into the log, so it must not be able to forge a line.
std::string printable_name(std::string_view text) {
  constexpr size_t kLongestShown = 256;
  std::string shown(text.substr(0, kLongestShown));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

void check_alt_names(const CertificateRequest& request, const SigningPolicy& policy) {
  std::vector<std::string> others = request.alt_names();
  std::erase(others, "DNS:" + request.name());
  for (const std::string& name : others) {
    if (name.starts_with("IP:") || (name.starts_with("DNS:") && is_host_name(without_prefix(name, "DNS:")))) continue;
    throw Error(errors::kCaRefused,
                "the request of {} has the alt name '{}', which is neither a host's name nor an address",
                request.name(), printable_name(name));
  }
  if (others.empty() || policy.allow_alt_names) return;
  throw Error(errors::kCaRefused,
              "the request of {} has subject alternative names ({}), which would let it pose as those hosts; "
              "allow_subject_alt_names permits them",
              request.name(), join(others, ", "));
}

bool list_allows(const std::string& path, const std::string& name) {
  const std::string text = read_file_of_lines(path);
  uint32_t number = 0;
  for (const std::string_view whole_line : split(text, "\n")) {
    ++number;
    const std::string_view line = trim(whole_line);
    if (line.empty() || line.starts_with('#')) continue;
    const bool is_pattern = line.starts_with("*.");
    if (line == "*" || line == name) return true;
    if (!is_host_name(without_prefix(line, "*."))) {
      log::warning_once(fmt::format("{}:{}", path, line), "this is neither a certname, '*' nor '*.DOMAIN'",
                        location_at_line(path, number));
    } else if (is_pattern && ("." + name).ends_with(ascii_lower(line.substr(1)))) {
      // As in puppetserver, the star stands for any number of labels, even none.
      return true;
    }
  }
  return false;
}

bool program_allows(const std::string& path, const CertificateRequest& request) {
  constexpr double kPolicySeconds = 60;
  const ProcessResult result = run_process(
      {path, request.name()}, {.input = request.pem(), .time_limit = kPolicySeconds, .output = Stream::Discard});
  if (!trim(result.errors).empty()) log::warning(fmt::format("{} said: {}", path, trim(result.errors)));
  if (result.succeeded()) return true;
  log::notice(fmt::format("{} did not approve the request of {}: {}", path, request.name(),
                          result.timed_out ? "it took too long" : fmt::format("exit status {}", result.status)));
  return false;
}

}  // namespace

CaOptions read_ca_options(const Settings& settings) {
  const Hash section = puppetserver_ca_section(settings);
  const auto inherited = [&](std::string_view name) { return section.get(replace_all(name, "_", "-")); };
  const auto option = [&](std::string_view name) {
    if (settings.given(name) || inherited(name).is_undef()) return settings.value(name);
    return parse_setting(*find_setting(name), ruby_to_s(inherited(name)));
  };
  constexpr std::string_view kLifetime = "auto_renewal_cert_ttl";
  return {.policy = {.allow_alt_names = option("allow_subject_alt_names").truthy(),
                     .allow_authorization_extensions = option("allow_authorization_extensions").truthy()},
          .renewal_lifetime = option("allow_auto_renewal").truthy() ? option(kLifetime).as_integer() : 0,
          .renewal_lifetime_given = settings.given(kLifetime) || !inherited(kLifetime).is_undef()};
}

int64_t certificate_lifetime(const Settings& settings, int64_t wanted) {
  constexpr int64_t kLongestYears = 50;
  const int64_t seconds = wanted != 0 ? wanted : settings.integer("ca_ttl");
  if (seconds <= 0 || seconds > kLongestYears * kSecondsInYear) {
    throw Error(errors::kCaRequestInvalid, "a certificate's lifetime must be from a second to {} years", kLongestYears);
  }
  return seconds;
}

void check_certname(std::string_view name) {
  constexpr size_t kLongestName = 250;
  if (std::ranges::any_of(name, is_upper)) {
    throw Error(errors::kCaRequestInvalid, "Certificate names must be lower case: '{}'", printable_name(name));
  }
  if (name == "ca") throw Error(errors::kCaRequestInvalid, "the certname 'ca' is kept for the CA itself");
  if (name.size() > kLongestName || !is_host_name(name)) {
    throw Error(errors::kCaRequestInvalid,
                "'{}' cannot be a certname: use up to {} letters, digits, '_' and inner '-', in parts between dots",
                printable_name(name), kLongestName);
  }
}

void check_request_form(const CertificateRequest& request, std::string_view name) {
  check_certname(name);
  if (request.name() != name) {
    throw Error(errors::kCaRequestInvalid, "this request is for '{}' and not for '{}'", printable_name(request.name()),
                name);
  }
  if (!request.is_self_consistent()) {
    throw Error(errors::kCaRequestInvalid, "the request of {} was not signed by the key that it holds", name);
  }
}

void check_against_policy(const CertificateRequest& request, const SigningPolicy& policy) {
  check_alt_names(request, policy);
  StringSet seen;
  for (const Extension& extension : request.extensions()) {
    const std::string shown = OidNames().name_of(extension.oid);
    if (!is_puppet_oid(extension.oid) || extension.oid == kCliAuthOid || !seen.insert(extension.oid).second) {
      throw Error(errors::kCaRefused, "the request of {} has the extension {}, which is not permitted{}",
                  request.name(), shown, seen.contains(extension.oid) ? " twice" : "");
    }
    if (extension.oid.starts_with(kAuthorizationArc) && !policy.allow_authorization_extensions) {
      throw Error(errors::kCaRefused,
                  "the request of {} has the authorization extension {}, which may grant it access; "
                  "allow_authorization_extensions permits that",
                  request.name(), shown);
    }
  }
}

bool autosign_allows(const Settings& settings, const CertificateRequest& request) {
  const Value rule = settings.value("autosign");
  if (!rule.is_string()) return rule.truthy();
  const std::string path(rule.as_string());
  if (!is_file(path)) return false;
  return access(path.c_str(), X_OK) == 0 ? program_allows(path, request) : list_allows(path, request.name());
}

}  // namespace bunraku::pki
