#include "pki/authority.h"

#include <doctest/doctest.h>

#include "environment/settings.h"
#include "pki/oids.h"
#include "scratch_directory.h"
#include "value/json.h"

namespace bunraku::pki {
namespace {

struct TestCa {
  TestCa() {
    for (const std::string_view name : {"confdir", "ssldir", "cadir"}) settings.set(name, directory.path(name));
    settings.set("certname", "server.example.com");
    settings.set("keylength", "2048");
    settings.set("key_type", "ec");
    REQUIRE(Authority::set_up(settings));
  }

  std::string request(const std::string& name) const {
    return CertificateRequest::create(configured_request(settings, name, {}), key).pem();
  }

  bool autosigns(Authority& authority, const std::string& name) const {
    authority.submit(name, request(name));
    return authority.autosign(name);
  }

  ScratchDirectory directory;
  Settings settings{RunMode::Server};
  PrivateKey key = PrivateKey::generate_ec("prime256v1");
};

Value trusted_extension(const Certificate& certificate, std::string_view name) {
  return OidNames().trusted_data(certificate).as_hash().get("extensions").as_hash().get(name);
}

}  // namespace

TEST_CASE_FIXTURE(TestCa, "a request is taken once, and only under its own valid name") {
  Authority authority(settings);
  for (const std::string name : {"Web1", "../up", "ca", "*.example.com", "a..b", "-a", "a-", "a b"}) {
    CHECK(thrown_name([&] { authority.submit(name, request(name)); }) == "ca-request-invalid");
  }
  CHECK(thrown_name([&] { authority.submit("web1", request("web2")); }) == "ca-request-invalid");
  CHECK(thrown_name([&] { authority.submit("web1", "junk"); }) == "ca-request-invalid");
  CHECK_FALSE(authority.certificate_pem("../ca_key"));
  CHECK(authority.statuses().empty());

  const std::string long_name = std::string(60, 'a') + ".example.com";
  authority.submit(long_name, request(long_name));
  CHECK(thrown_name([&] { authority.submit(long_name, request(long_name)); }) == "ca-duplicate");
  CHECK(authority.sign(long_name, {}).name() == long_name);
  CHECK(thrown_name([&] { authority.submit(long_name, request(long_name)); }) == "ca-duplicate");
  settings.set("allow_duplicate_certs", "true");
  CHECK(thrown_name([&] { authority.submit(long_name, request(long_name)); }).empty());
}

TEST_CASE_FIXTURE(TestCa, "autosigning goes by a list, however it was saved, or by a program") {
  Authority authority(settings);
  CHECK_FALSE(autosigns(authority, "early.example.com"));
  directory.put("confdir/autosign.conf", "\xEF\xBB\xBFone.example.com\r\n# two.example.com\r\n\t*.Lab.example.com ");
  CHECK(autosigns(authority, "one.example.com"));
  CHECK(autosigns(authority, "a.b.lab.example.com"));
  CHECK_FALSE(autosigns(authority, "two.example.com"));
  CHECK_FALSE(autosigns(authority, "xlab.example.com"));

  settings.set("autosign",
               directory.put("policy", "#!/bin/sh\n[ $1 != barred ] && openssl req -text | grep -q s3cret", 0755));
  CHECK_FALSE(autosigns(authority, "ignorant"));
  directory.put("confdir/csr_attributes.yaml", "custom_attributes:\n  challengePassword: s3cret\n");
  CHECK(autosigns(authority, "initiate"));
  CHECK_FALSE(autosigns(authority, "barred"));
  CHECK(authority.request_pem("barred"));

  settings.set("autosign", "true");
  authority.submit("alias", CertificateRequest::create({.name = "alias", .alt_names = {"puppet"}}, key).pem());
  CHECK(thrown_name([&] { authority.autosign("alias"); }) == "ca-refused");
}

TEST_CASE_FIXTURE(TestCa, "extensions reach $trusted under their names, and attributes do not") {
  directory.put("confdir/custom_trusted_oid_mapping.yaml",
                "oid_mapping:\n  1.3.6.1.4.1.34380.1.2.7: {shortname: rack, longname: Rack}\n");
  directory.put("confdir/csr_attributes.yaml",
                "custom_attributes: {1.2.840.113549.1.9.7: secret}\n"
                "extension_requests: {pp_role: caf\xC3\xA9, rack: 12, 1.3.6.1.4.1.34380.1.2.8: x}\n");
  Authority authority(settings);
  authority.submit("web1.example.com", request("web1.example.com"));
  CHECK(to_json(OidNames(settings).trusted_data(authority.sign("web1.example.com", {}))) ==
        "{\"authenticated\":\"remote\",\"certname\":\"web1.example.com\",\"extensions\":{\"pp_role\":\"caf\xC3\xA9\","
        "\"rack\":\"12\",\"1.3.6.1.4.1.34380.1.2.8\":\"x\"},\"hostname\":\"web1\",\"domain\":\"example.com\","
        "\"external\":{}}");
  directory.put("confdir/csr_attributes.yaml", "extension_requests: {pp_rol: web}\n");
  CHECK(thrown_name([&] { request("web2"); }) == "oid-unknown");
  directory.put("confdir/csr_attributes.yaml", "extension_requests: {subjectAltName: puppet}\n");
  CHECK(thrown_name([&] { request("web2"); }) == "csr-attributes-invalid");
}

TEST_CASE_FIXTURE(TestCa, "revoking covers every renewal, and another process sees it at once") {
  directory.put("confdir/csr_attributes.yaml", "extension_requests: {pp_role: web}\n");
  Authority authority(settings);
  const Authority observer(settings);
  authority.submit("web1", request("web1"));
  const Certificate first = authority.sign("web1", {});
  const Certificate second = authority.renew(first);
  CHECK(second.serial() != first.serial());
  CHECK(second.belongs_to(key));
  CHECK(trusted_extension(second, "pp_role") == "web");

  CHECK_FALSE(observer.is_revoked(first));
  CHECK(authority.revoke("web1"));
  CHECK(observer.is_revoked(first));
  CHECK(observer.is_revoked(second));
  CHECK(thrown_name([&] { authority.renew(first); }) == "ca-refused");

  settings.set("allow_auto_renewal", "false");
  CHECK_FALSE(Authority(settings).renews());
}

TEST_CASE_FIXTURE(TestCa, "the server's certificate is kept, renewed near its end, and never another CA's") {
  const auto ensured = [&] {
    Authority(settings).ensure_host_certificate();
    return Certificate::parse(read_file(settings.string("hostcert")), "hostcert");
  };
  settings.set("ca_ttl", "10d");
  const Certificate first = ensured();
  CHECK(first.alt_names() == std::vector<std::string>{"DNS:puppet", "DNS:server.example.com"});
  CHECK(ensured().serial() == first.serial());
  settings.set("ca_ttl", "5y");
  const Certificate renewed = ensured();
  CHECK(renewed.not_after() > first.not_after());
  CHECK(trusted_extension(renewed, kCliAuthOid) == "true");

  settings.set("cadir", directory.path("other"));
  REQUIRE(Authority::set_up(settings));
  CHECK(thrown_name([&] { ensured(); }) == "ca-foreign");
}

TEST_CASE_FIXTURE(TestCa, "a CA whose making was cut short is made again, and no other") {
  CHECK_FALSE(Authority::set_up(settings));
  directory.put("cadir/.unfinished");
  CHECK(thrown_name([&] { Authority{settings}; }) == "ca-missing");
  CHECK(Authority::set_up(settings));
  CHECK(Authority(settings).chain().size() == 2);
}

}  // namespace bunraku::pki
