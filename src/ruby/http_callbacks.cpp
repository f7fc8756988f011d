#include "ruby/http_callbacks.h"

#include <unistd.h>

#include "client/server_link.h"
#include "environment/environment.h"
#include "environment/settings.h"
#include "http/module_http.h"
#include "http/proxy.h"
#include "pki/oids.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
#include "support/error_names.h"
#include "support/files.h"
#include "support/input_log.h"
#include "value/display.h"

namespace bunraku::ruby {
namespace {

ModuleHttp*& key_holder() {
  static ModuleHttp* relay = nullptr;
  return relay;
}

/// Never destroyed, and made anew after a fork: closing a connection there would end the parent's TLS session.
ModuleHttp& own_transfers() {
  struct Transfers {
    pid_t process = getpid();
    Settings settings = used_environment().settings();
    ModuleTransfers http{settings};
  };
  static Transfers* current = nullptr;
  if (current == nullptr || current->process != getpid()) current = new Transfers;
  return current->http;
}

/// The first argument of each transfer's callbacks says whether it shows this machine's certificate.
ModuleHttp& transfers_for(CallbackArguments given) {
  return given[0].truthy() && key_holder() != nullptr ? *key_holder() : own_transfers();
}

ModuleTls module_tls(const Hash& given, bool own_certificate) {
  const auto pem = [&](std::string_view key) { return ruby_to_s(given.get(key)); };
  return {.site_authorities = given.get("site").truthy(),
          .system_authorities = given.get("system").truthy(),
          .authorities = pem("authorities"),
          .revocations = pem("revocations"),
          .revocations_for_leaf_only = given.get("leaf_only").truthy(),
          .own_certificate = own_certificate,
          .certificate = pem("certificate"),
          .key = pem("key"),
          .verify = !given.get("insecure").truthy()};
}

/// After that: the method, URL, headers, body or undef, whether to accept gzip, and the TLS options.
Value begin_transfer(CallbackArguments given) {
  InputLog::note(Input::Outside);
  ModuleRequest request{.method = std::string(given.string(1)),
                        .url = std::string(given.string(2)),
                        .has_body = !given[4].is_undef(),
                        .body = ruby_to_s(given[4]),
                        .compressed = given[5].truthy(),
                        .tls = module_tls(given.hash(6), given[0].truthy())};
  for (const auto& [name, value] : given.hash(3)) request.headers.emplace_back(ruby_to_s(name), ruby_to_s(value));
  return Value::integer(transfers_for(given).begin(std::move(request)));
}

std::string_view failure_kind(std::string_view error_name) {
  if (error_name == errors::kHttpTls) return "tls";
  if (error_name == errors::kHttpTimeout) return "timeout";
  return error_name.empty() ? "" : "other";
}

Value advance_transfer(CallbackArguments given) {
  const HttpProgress progress = transfers_for(given).advance(given.integer(1));
  return Value::array({byte_string(progress.head), byte_string(progress.body), Value::boolean(progress.done),
                       Value::boolean(progress.sent), Value::string(failure_kind(progress.error_name)),
                       Value::string(progress.error_message)});
}

/// "host:port" for "ca", "report" or any other service.
Value choose_server(CallbackArguments given) {
  const Settings& settings = used_environment().settings();
  TlsFiles tls = TlsFiles::of_site(settings);
  if (key_holder() == nullptr && is_file(settings.string("hostcert"))) tls = tls.with_own_certificate(settings);
  const remote::Service other = given[0] == "report" ? remote::Service::Reports : remote::Service::Catalogs;
  return Value::string(
      remote::ServerLink(settings, tls).address(given[0] == "ca" ? remote::Service::Authority : other));
}

constexpr NamedCallback kHttpCallbacks[] = {
    {"begin_transfer", begin_transfer},
    {"advance_transfer", advance_transfer},
    {"end_transfer", [](CallbackArguments given) { transfers_for(given).end(given.integer(1)); }},
    {"key_hidden?", [](CallbackArguments) { return Value::boolean(key_holder() != nullptr); }},
    {"choose_server", choose_server},
    {"choose_proxy",
     [](CallbackArguments given) {
       return Value::string_or_undef(choose_proxy(used_environment().settings(), given.string(0), ruby_to_s(given[1])));
     }},
    {"configured_proxy",
     [](CallbackArguments) { return Value::string_or_undef(configured_proxy(used_environment().settings())); }},
    {"retry_after",
     [](CallbackArguments given) {
       HttpReply reply;
       reply.headers["retry-after"] = given.string(0);
       const std::optional<int64_t> seconds = reply.retry_after();
       return seconds ? Value::integer(*seconds) : Value();
     }},
    {"oid_name",
     [](CallbackArguments given) {
       return Value::string(pki::OidNames(used_environment().settings()).name_of(given.string(0)));
     }},
    {"oid_of",
     [](CallbackArguments given) {
       return Value::string(pki::OidNames(used_environment().settings()).oid_of(given.string(0)));
     }},
};

}  // namespace

void delegate_own_certificate_to(ModuleHttp& relay) { key_holder() = &relay; }

void define_http_callbacks() { define_callbacks(kHttpCallbacks); }

}  // namespace bunraku::ruby
