#include <algorithm>

#include "cli/command.h"
#include "environment/setting_values.h"
#include "pipeline/setting_files.h"
#include "pki/authority.h"
#include "support/log.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kCaFlags[] = {
    {"certname", "NAME,...", "The certificates to work on; with setup, the server's own name"},
    {"all", "", "With list: certificates as well as requests. With sign: every waiting request", 'a'},
    {"ttl", "TIME", "With sign and generate: how long the certificate lasts, such as 90d"},
    {"subject-alt-names", "NAME,...", "With generate and setup: further names, each DNS:NAME, IP:ADDRESS or NAME"},
    {"ca-client", "", "With generate: let the certificate administer the CA over HTTPS"},
    {"force", "", "With revoke and clean: even the server's own certificate"},
    {"json", "", "Print the result as JSON"},
    {"format", "text|json", "The same, in puppetserver's spelling"},
};

bool ca_wants_json(const Invocation& invocation) {
  return invocation.choice("format", {"text", "json"}) == "json" || invocation.has("json");
}

/// In the layout of `puppetserver ca list`, which scripts read.
std::string ca_listing_line(const Hash& status, size_t name_width) {
  constexpr size_t kGap = 6;
  std::string line = fmt::format("    {:<{}} (SHA256)  {}", status.get("name").as_string(), name_width + kGap,
                                 status.get("fingerprint").as_string());
  std::vector<std::string> parts = strings_of(flatten(status.get("subject_alt_names")), to_json);
  if (!parts.empty()) line += fmt::format("\talt names: [{}]", join(parts, ", "));
  parts.clear();
  const Value granted = status.get("authorization_extensions");
  for (const auto& [name, value] : granted.as_hash()) parts.push_back(ruby_to_s(name) + ": " + ruby_to_s(value));
  if (!parts.empty()) line += fmt::format("\tauthorization extensions: [{}]", join(parts, ", "));
  // The names and extensions of a request are untrusted input.
  return printable(line);
}

void print_ca_listing(const Hash& groups) {
  bool any = false;
  for (const auto& [state, group] : groups) {
    if (group.as_array().empty()) continue;
    any = true;
    print_line(capitalize_segments(state.as_string()) + " Certificates:");
    size_t width = 0;
    for (const Value& item : group.as_array()) {
      if (item.is_hash()) width = std::max(width, item.as_hash().get("name").as_string().size());
    }
    for (const Value& item : group.as_array()) {
      print_line(item.is_hash() ? ca_listing_line(item.as_hash(), width) : "    " + printable(ruby_to_s(item)));
    }
  }
  if (!any) print_line("No certificates to list");
}

int list_ca_names(const Invocation& invocation, const pki::Authority& authority,
                  const std::vector<std::string>& names) {
  const bool all = invocation.has("all");
  std::vector<pki::CertificateStatus> found;
  std::vector<std::string> missing;
  if (names.empty()) found = authority.statuses(all ? std::nullopt : std::optional(pki::CertificateState::Requested));
  for (const std::string& name : names) {
    if (std::optional<pki::CertificateStatus> status = authority.status(name)) {
      found.push_back(std::move(*status));
    } else {
      missing.push_back(name);
    }
  }
  Hash groups;
  for (const std::string_view state : {"requested", "signed", "revoked"}) {
    Array group;
    for (const pki::CertificateStatus& status : found) {
      if (pki::state_name(status.state) == state) group.push_back(status.to_data());
    }
    if (all || !group.empty() || (state == "requested" && names.empty())) groups.set(state, Value::array(group));
  }
  if (!missing.empty()) groups.set("missing", Value::strings(missing));
  if (ca_wants_json(invocation)) {
    print_line(to_json(Value::hash(groups)));
  } else {
    print_ca_listing(groups);
  }
  return missing.empty() ? 0 : 1;
}

int set_up_ca(Invocation& invocation, const std::vector<std::string>& names) {
  Settings& settings = invocation.settings;
  if (names.size() > 1) throw invocation.usage_error("the server has one certname");
  if (!names.empty()) settings.set("certname", names.front());
  if (const auto alt_names = invocation.items("subject-alt-names"); !alt_names.empty()) {
    settings.set("dns_alt_names", join(alt_names, ","));
  }
  const std::string directory = settings.string("cadir");
  const bool json = ca_wants_json(invocation);
  log::show_progress("Making keys");
  if (!pki::Authority::set_up(settings)) {
    throw Error("ca-exists", "there is a CA in {} already", directory)
        .note("a new one would lock out every enrolled agent; if that is what you want, remove the directory first");
  }
  pki::Authority authority(settings);
  authority.ensure_host_certificate();
  log::show_progress("");
  Hash result{{"cadir", Value::string(directory)},
              {"ca_fingerprint", Value::string(hex_digest(Digest::Algorithm::Sha256, authority.chain_pem()))}};
  print_line(json ? to_json(Value::hash(result))
                  : fmt::format("Generation succeeded. Find your files in {}\nAgents can pin it: ca_fingerprint = {}",
                                directory, result.get("ca_fingerprint").as_string()));
  return 0;
}

/// What was done, in a line.
std::string change_ca_name(const Invocation& invocation, pki::Authority& authority, std::string_view action,
                           const std::string& name) {
  pki::SigningPolicy policy = authority.policy();
  if (const auto ttl = invocation.value("ttl")) {
    policy.lifetime = parse_setting(*find_setting("ca_ttl"), *ttl).as_integer();
    if (policy.lifetime == 0) throw invocation.usage_error("--ttl cannot be 0");
  }
  if (action == "sign") {
    authority.sign(name, policy);
    return "Successfully signed certificate request for " + name;
  }
  if (action != "generate" && !invocation.has("force")) authority.refuse_own_name(name);
  if (action == "revoke") {
    return fmt::format("Certificate for {} {} revoked", name, authority.revoke(name) ? "has been" : "was already");
  }
  if (action == "clean") {
    if (!authority.clean(name)) throw Error(errors::kCaNotFound, "Could not find files to clean for {}", name);
    return "Cleaned files related to " + name;
  }
  authority.generate(name, invocation.items("subject-alt-names"), invocation.has("ca-client"), policy.lifetime);
  return fmt::format("Successfully saved certificate for {0} to {1}/{0}.pem, and its private key to {2}/{0}.pem", name,
                     invocation.settings.string("certdir"), invocation.settings.string("privatekeydir"));
}

int change_ca_names(const Invocation& invocation, pki::Authority& authority, std::string_view action,
                    const std::vector<std::string>& names) {
  const bool json = ca_wants_json(invocation);
  std::vector<std::string> done;
  std::vector<std::string> failed;
  for (const std::string& name : names) {
    const bool succeeded = log::attempt([&] {
      const std::string line = change_ca_name(invocation, authority, action, name);
      if (!json) print_line(line);
    });
    (succeeded ? done : failed).push_back(name);
  }
  Hash result{{"done", Value::strings(done)}, {"failed", Value::strings(failed)}};
  if (json) print_line(to_json(Value::hash(result)));
  return failed.empty() ? 0 : 1;
}

int run_ca(Invocation& invocation) {
  log::escape_entries();
  const std::string action = invocation.take_action({"list", "sign", "revoke", "clean", "generate", "setup"});
  std::vector<std::string> names = invocation.items("certname");
  names.insert(names.end(), invocation.words.begin(), invocation.words.end());
  const bool all = invocation.has("all");
  if (all && (!names.empty() || (action != "list" && action != "sign"))) {
    throw invocation.usage_error("--all is for list and sign, in place of names");
  }
  const auto finish_writing = [&](int status) {
    enforce_file_options(invocation.settings);
    return finish(status);
  };
  if (action == "setup") return finish_writing(set_up_ca(invocation, names));
  if (action != "list" && !all && names.empty()) throw invocation.usage_error("name at least one certificate");
  pki::Authority authority(invocation.settings);
  if (action == "list") return finish(list_ca_names(invocation, authority, names));
  if (all) {
    for (const auto& waiting : authority.statuses(pki::CertificateState::Requested)) names.push_back(waiting.name);
    if (names.empty()) throw Error(errors::kCaNotFound, "No waiting certificate requests to sign");
  }
  return finish_writing(change_ca_names(invocation, authority, action, names));
}

}  // namespace

constexpr Command kCaCommand{
    .name = "ca",
    .summary = "List, sign and revoke the certificates of the site's CA",
    .usage =
        "ca list [--all | NAME...]\nca sign [--ttl TIME] [--allow-subject-alt-names] --all | NAME...\n"
        "ca revoke|clean [--force] NAME...\nca generate [--subject-alt-names NAME,...] [--ca-client] NAME...\n"
        "ca setup [--certname NAME] [--subject-alt-names NAME,...] [--ca-name NAME]",
    .example = "ca list\nca sign web1.example.com\nca clean --certname old1.example.com,old2.example.com",
    .flags = kCaFlags,
    .run = run_ca,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
