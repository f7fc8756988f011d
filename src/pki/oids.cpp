#include "pki/oids.h"

#include <openssl/err.h>

#include "environment/settings.h"
#include "pki/openssl.h"
#include "support/files.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::pki {
namespace {

/// In the order of their numbers under the registered arc, from 1.
constexpr std::string_view kRegisteredNames[] = {
    "pp_uuid",       "pp_instance_id",    "pp_image_name",    "pp_preshared_key",    "pp_cost_center",
    "pp_product",    "pp_project",        "pp_application",   "pp_service",          "pp_employee",
    "pp_created_by", "pp_environment",    "pp_role",          "pp_software_version", "pp_department",
    "pp_cluster",    "pp_provisioner",    "pp_region",        "pp_datacenter",       "pp_zone",
    "pp_network",    "pp_securitypolicy", "pp_cloudplatform", "pp_apptier",          "pp_hostname",
    "pp_owner"};

/// By OID.
const StringMap<std::string>& puppet_oid_names() {
  static const StringMap<std::string> names = [] {
    StringMap<std::string> all;
    for (size_t i = 0; i < std::size(kRegisteredNames); ++i) {
      all[fmt::format("{}{}", kRegisteredArc, i + 1)] = kRegisteredNames[i];
    }
    all[fmt::format("{}1", kAuthorizationArc)] = "pp_authorization";
    all[fmt::format("{}13", kAuthorizationArc)] = "pp_auth_role";
    all[std::string(kCliAuthOid)] = "pp_cli_auth";
    return all;
  }();
  return names;
}

std::vector<Extension> extensions_in_file(const Value& section, const OidNames& names) {
  if (section.is_undef()) return {};
  if (!section.is_hash()) throw Error("csr-attributes-invalid", "each section must map names or OIDs to values");
  std::vector<Extension> found;
  for (const auto& [name, value] : section.as_hash()) {
    std::string oid = names.oid_of(ruby_to_s(name));
    // The extension request in its two forms, and the alt names.
    if (oid == "1.2.840.113549.1.9.14" || oid == "1.3.6.1.4.1.311.2.1.14" || oid == "2.5.29.17") {
      throw Error("csr-attributes-invalid", "'{}' cannot be set here; for alt names use the setting dns_alt_names",
                  ruby_to_s(name));
    }
    found.push_back({std::move(oid), ruby_to_s(value)});
  }
  return found;
}

}  // namespace

OidNames::OidNames(const Settings& settings) {
  const std::string path = settings.string("trusted_oid_mapping_file");
  if (!is_file(path)) return;
  const Value document = read_yaml_file(path);
  const Value mapping = document.get("oid_mapping");
  if (!mapping.is_hash()) throw Error("oid-mapping-invalid", "{} must have a hash under 'oid_mapping'", path);
  for (const auto& [oid, names] : mapping.as_hash()) {
    const Value name = names.get("shortname");
    if (!name.is_string()) throw Error("oid-mapping-invalid", "{} gives no shortname for {}", path, ruby_to_s(oid));
    custom_[ruby_to_s(oid)] = name.as_string();
  }
}

std::string OidNames::name_of(std::string_view oid) const {
  for (const StringMap<std::string>* names : {&puppet_oid_names(), &custom_}) {
    if (const auto found = names->find(oid); found != names->end()) return found->second;
  }
  return std::string(oid);
}

std::string OidNames::oid_of(std::string_view name) const {
  std::vector<std::string> known;
  for (const StringMap<std::string>* names : {&puppet_oid_names(), &custom_}) {
    for (const auto& [oid, short_name] : *names) {
      if (short_name == name) return oid;
      known.push_back(short_name);
    }
  }
  const Owned<ASN1_OBJECT> object(OBJ_txt2obj(std::string(name).c_str(), 0), ASN1_OBJECT_free);
  ERR_clear_error();
  if (!object) throw Error("oid-unknown", "'{}' is neither an OID nor the name of one", name).suggest(name, known);
  return oid_string(object.get());
}

Value OidNames::trusted_data(const Certificate& peer) const {
  Hash extensions;
  for (const auto& [oid, value] : peer.puppet_extensions()) {
    // Only the server knows that name; manifests see the number.
    extensions.set(oid == kCliAuthOid ? oid : name_of(oid), Value::string(value));
  }
  const std::string name = peer.name();
  const size_t dot = name.find('.');
  return Value::hash({{"authenticated", Value::string("remote")},
                      {"certname", Value::string(name)},
                      {"extensions", Value::hash(std::move(extensions))},
                      {"hostname", Value::string(name.substr(0, dot))},
                      {"domain", dot == std::string::npos ? Value() : Value::string(name.substr(dot + 1))},
                      {"external", Value::hash()}});
}

RequestContents configured_request(const Settings& settings, std::string name, std::vector<std::string> alt_names) {
  RequestContents contents{.name = std::move(name), .alt_names = std::move(alt_names)};
  const std::string path = settings.string("csr_attributes");
  const Value document = is_file(path) ? read_yaml_file(path) : Value();
  if (document.is_undef()) return contents;
  if (!document.is_hash()) throw Error("csr-attributes-invalid", "{} must hold a hash", path);
  const OidNames names(settings);
  for (const auto& [key, section] : document.as_hash()) {
    try {
      if (key != "custom_attributes" && key != "extension_requests") {
        throw Error("csr-attributes-invalid", "there is no section '{}'", ruby_to_s(key))
            .suggest(ruby_to_s(key), {"custom_attributes", "extension_requests"});
      }
      (key == "custom_attributes" ? contents.attributes : contents.extensions) = extensions_in_file(section, names);
    } catch (Error& error) {
      error.prefix(path);
      throw;
    }
  }
  return contents;
}

}  // namespace bunraku::pki
