#include <sys/stat.h>

#include <ctime>

#include "pki/authority.h"
#include "pki/ca_directory.h"
#include "server/work/worker.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::server {
namespace {

Reply pem_reply(std::string pem) { return {.content_type = "text/plain", .body = std::move(pem)}; }

Reply pem_or_not_found(std::optional<std::string> pem, const Request& request) {
  if (pem) return pem_reply(std::move(*pem));
  throw http_error(404, fmt::format("Could not find {} {}", request.route, request.key));
}

Reply pem_file_if_modified(const std::string& path, const Request& request) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw system_failure("read", path);
  const std::optional<time_t> since = parse_http_date(request.if_modified_since);
  // A client's date in the future, or in another zone, says nothing of what the client has.
  const bool current =
      since && contains(request.if_modified_since, "GMT") && status.st_mtime <= *since && *since <= std::time(nullptr);
  Reply reply = current ? Reply{.status = 304} : pem_reply(read_file(path));
  reply.headers.emplace_back("Last-Modified", http_date(status.st_mtime));
  return reply;
}

Hash json_object_in(const Request& request) {
  try {
    if (const Value body = parse_json(request.body); body.is_hash()) return body.as_hash();
  } catch (const Error& error) {
    throw http_error(400, "the body is not JSON: " + error.message());
  }
  throw http_error(400, "the body must be a JSON object");
}

std::vector<std::string> certnames_in(const Request& request) {
  const Value names = json_object_in(request).get("certnames");
  if (!names.is_array()) throw http_error(400, "the body must have a list 'certnames'");
  std::vector<std::string> certnames;
  for (const Value& name : names.as_array()) {
    if (!name.is_string()) throw http_error(400, "'certnames' must hold only strings");
    certnames.emplace_back(name.as_string());
  }
  return certnames;
}

void change_certificate_state(pki::Authority& authority, const Request& request) {
  const Hash body = json_object_in(request);
  const Value state = body.get("desired_state");
  const Value lifetime = body.get("cert_ttl");
  if (state != "signed" && state != "revoked") throw http_error(400, "desired_state must be signed or revoked");
  if (!lifetime.is_undef() && (!lifetime.is_integer() || lifetime.as_integer() <= 0)) {
    throw http_error(400, "cert_ttl must be a number of seconds");
  }
  if (!authority.status(request.key)) throw http_error(404, fmt::format("the CA knows nothing of {}", request.key));
  if (state == "revoked") {
    authority.refuse_own_name(request.key);
    authority.revoke(request.key);
    return;
  }
  pki::SigningPolicy policy = authority.policy();
  if (lifetime.is_integer()) policy.lifetime = lifetime.as_integer();
  authority.sign(request.key, policy);
}

Reply status_reply(const Request& request, const Value& data) {
  Reply reply = json_reply(to_json(data));
  if (!lists_type(request.accept, kJsonType) && lists_type(request.accept, kPsonType)) reply.content_type = kPsonType;
  return reply;
}

Value expiry_text(time_t time) { return Value::string(pki::ca_time(time)); }

Reply serve_certificate(Worker& worker, const Request& request) {
  if (request.key == "ca") return pem_file_if_modified(worker.configuration().authorities_file(), request);
  return pem_or_not_found(worker.authority().certificate_pem(request.key), request);
}

Reply serve_revocations(Worker& worker, const Request& request) {
  return pem_file_if_modified(worker.configuration().revocations_file(), request);
}

Reply serve_expirations(Worker& worker, const Request& /*request*/) {
  const pki::Authority& authority = worker.authority();
  const auto lists = pki::RevocationList::parse_all(authority.crl_pem(), "the CA's revocation lists");
  Hash certificates;
  Hash revocations;
  for (const pki::Certificate& issuer : authority.chain()) {
    certificates.set(issuer.name(), expiry_text(issuer.not_after()));
    for (const pki::RevocationList& list : lists) {
      if (list.is_from(issuer)) revocations.set(issuer.name(), expiry_text(list.expiry()));
    }
  }
  return json_reply(to_json(Value::hash(
      {{"ca-certs", Value::hash(std::move(certificates))}, {"crls", Value::hash(std::move(revocations))}})));
}

Reply serve_signing_request(Worker& worker, const Request& request) {
  pki::Authority& authority = worker.authority();
  if (request.method == "GET") return pem_or_not_found(authority.request_pem(request.key), request);
  if (request.method == "DELETE") {
    if (authority.remove_request(request.key)) return {.status = 204};
    throw http_error(404, fmt::format("there is no request from {}", request.key));
  }
  try {
    authority.submit(request.key, request.body);
    authority.autosign(request.key);
  } catch (const Error& error) {
    if (error.name() != errors::kCaRefused) throw;
    log::warning(error.message());
    throw http_error(400, error.message());
  }
  return pem_reply("");
}

Reply serve_certificate_status(Worker& worker, const Request& request) {
  pki::Authority& authority = worker.authority();
  if (request.method == "PUT") {
    change_certificate_state(authority, request);
    return {.status = 204};
  }
  if (request.method == "DELETE") authority.refuse_own_name(request.key);
  if (request.method == "DELETE" && authority.remove(request.key)) return {.status = 204};
  if (const auto status = authority.status(request.key)) return status_reply(request, status->to_data());
  throw http_error(404, fmt::format("the CA knows nothing of {}", request.key));
}

Reply serve_certificate_statuses(Worker& worker, const Request& request) {
  using State = pki::CertificateState;
  const std::string wanted = Fields(request).get("state");
  std::optional<State> only;
  for (const State state : {State::Requested, State::Signed, State::Revoked}) {
    if (pki::state_name(state) == wanted) only = state;
  }
  return status_reply(request, array_from(worker.authority().statuses(only), &pki::CertificateStatus::to_data));
}

Reply renew_certificate(Worker& worker, const Request& request) {
  pki::Authority& authority = worker.authority();
  if (!authority.renews()) throw http_error(404, "this CA does not renew certificates: allow_auto_renewal is off");
  if (request.certificate.empty()) throw http_error(403, "only a client with a certificate can renew it");
  return pem_reply(authority.renew(pki::Certificate::parse(request.certificate, "the client's certificate")).pem());
}

Reply receive_revocations(Worker& worker, const Request& request) {
  worker.authority().update_crls(request.body);
  return text_reply(200, "The revocation lists are up to date.");
}

Reply clean_certificates(Worker& worker, const Request& request) {
  std::vector<std::string> unknown;
  const std::vector<std::string> names = certnames_in(request);
  for (const std::string& name : names) worker.authority().refuse_own_name(name);
  for (const std::string& name : names) {
    if (!worker.authority().clean(name)) unknown.push_back(name);
  }
  return text_reply(200, unknown.empty() ? "All were cleaned." : "The CA knows nothing of " + join(unknown, ", "));
}

Reply sign_certificates(Worker& worker, const Request& request) {
  pki::Authority& authority = worker.authority();
  std::vector<std::string> names;
  if (request.route == "sign") {
    names = certnames_in(request);
  } else {
    for (const auto& status : authority.statuses(pki::CertificateState::Requested)) names.push_back(status.name);
  }
  std::vector<std::string> done;
  std::vector<std::string> absent;
  std::vector<std::string> refused;
  for (const std::string& name : names) {
    try {
      authority.sign(name, authority.policy());
      done.push_back(name);
    } catch (const Error& error) {
      log::warning(error.message());
      (authority.request_pem(name) ? refused : absent).push_back(name);
    }
  }
  return json_reply(to_json(Value::hash({{"signed", Value::strings(done)},
                                         {"no-csr", Value::strings(absent)},
                                         {"signing-errors", Value::strings(refused)}})));
}

// clang-format off
constexpr Route kCertificateRows[] = {
    {"certificate", "GET", "/puppet-ca/v1/certificate/", Lane::Certificates, serve_certificate, {Audience::Everyone}},
    {"certificate_revocation_list", "GET", "/puppet-ca/v1/certificate_revocation_list/",
     Lane::Certificates, serve_revocations, {.audience = Audience::Everyone, .key_pattern = "ca$"}},
    {"expirations", "GET", "/puppet-ca/v1/expirations", Lane::Certificates, serve_expirations, {Audience::Certified}},
    {"certificate_request", "GET PUT DELETE", "/puppet-ca/v1/certificate_request/",
     Lane::Enrolment, serve_signing_request, {Audience::Everyone, "GET PUT"}},
    {"certificate_status", "GET PUT DELETE", "/puppet-ca/v1/certificate_status/",
     Lane::Authority, serve_certificate_status, {Audience::Administrator}},
    {"certificate_statuses", "GET", "/puppet-ca/v1/certificate_statuses/",
     Lane::Authority, serve_certificate_statuses, {Audience::Administrator, "GET PUT DELETE"}},
    {"certificate_renewal", "POST", "/puppet-ca/v1/certificate_renewal",
     Lane::Authority, renew_certificate, {.audience = Audience::Certified, .newer = true}},
    {"revocation_upload", "PUT", "/puppet-ca/v1/certificate_revocation_list",
     Lane::Authority, receive_revocations, {Audience::Administrator}},
    {"clean", "PUT", "/puppet-ca/v1/clean", Lane::Authority, clean_certificates, {Audience::Administrator}},
    {"sign", "POST", "/puppet-ca/v1/sign",
     Lane::Authority, sign_certificates, {.audience = Audience::Administrator, .newer = true}},
    {"sign_all", "POST", "/puppet-ca/v1/sign/all",
     Lane::Authority, sign_certificates, {.audience = Audience::Administrator, .newer = true}},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kCertificateRoutes = kCertificateRows;

}  // namespace bunraku::server
