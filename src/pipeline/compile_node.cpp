#include "pipeline/compile_node.h"

#include <unistd.h>

#include <algorithm>

#include "compiler/limits.h"
#include "compiler/withholding.h"
#include "environment/tree_pin.h"
#include "hiera/lookup.h"
#include "pki/ca_directory.h"
#include "pki/certificate.h"
#include "pki/oids.h"
#include "store/health/code_versions.h"
#include "store/memberships.h"
#include "store/stored_secrets.h"
#include "store/write_queue.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// Undef if the CA is elsewhere, is closed to this user, or has no certificate of the node.
Value certified_data(const Settings& settings, const std::string& node) {
  const std::optional<std::string> path = pki::CaDirectory(settings).certificate_path(ascii_lower(node));
  if (!path || access(path->c_str(), R_OK) != 0) return {};
  return pki::OidNames(settings).trusted_data(pki::Certificate::parse(read_file(*path), *path));
}

Value known_trusted_data(const Settings& settings, Store& store, const std::string& node) {
  Hash trusted = local_trusted_data(node).as_hash();
  const Value stored = store.find_trusted(node);
  for (const std::string_view part : {"extensions", "external"}) {
    if (const Value known = stored.get(part); known.is_hash()) trusted.set(part, known);
  }
  if (const Value certified = certified_data(settings, node); certified.is_hash())
    trusted.set("extensions", certified.get("extensions"));
  return Value::hash(std::move(trusted));
}

Value trusted_data_of(const Settings& settings, const NodeRequest& request) {
  if (!request.trusted.is_undef()) return request.trusted;
  const roles::Trusted rule = rules_of(request.role).trusted;
  if (rule == roles::Known) return known_trusted_data(settings, *request.store, request.node);
  if (request.facts_are == NodeRequest::FactsAre::Saved) {
    const Value certified = certified_data(settings, request.node);
    return certified.is_hash() ? certified : local_trusted_data(request.node);
  }
  const bool by_fact = rule == roles::ByFact;
  const Value* certname = by_fact ? request.facts->find("clientcert") : nullptr;
  if (by_fact && certname == nullptr && rules_of(request.role).clientcert == roles::OrUndef)
    return local_trusted_data("");
  return local_trusted_data(certname != nullptr ? display(*certname) : request.node);
}

Hash server_facts_of(const Settings& settings, Role role) {
  const roles::ServerFacts rule =
      role == Role::Lookup && settings.compat() >= 8 ? roles::Full : rules_of(role).server_facts;
  constexpr std::pair<std::string_view, std::string_view> kSources[] = {
      {"servername", "networking.fqdn"}, {"serverip", "networking.ip"}, {"serverip6", "networking.ip6"}};
  Hash found;
  if (rule == roles::Empty) return found;
  if (settings.release().is_openvox()) found.set("serverimplementation", Value::string("openvox"));
  found.set("serverversion", Value::string(settings.puppet_version()));
  if (rule != roles::Full) return found;
  const FileTrace::Recording untraced(nullptr);
  static auto* const own = new Facts(Facts::live({.external = false}));
  for (const auto& [name, fact] : kSources) {
    if (Value value = own->query(fact); !value.is_undef()) found.set(name, std::move(value));
  }
  return found;
}

Classification classify_node(NodeRequest& request) {
  if (request.classification) return std::move(*request.classification);
  if (rules_of(request.role).classifier == roles::Unasked) return {};
  // The classifier notices edits to its own files, so they do not make a server's code stale.
  const FileTrace::Recording untraced(nullptr);
  return request.classifier->classify(request.node, *request.facts);
}

/// Facts that were gathered under profile 7 have legacy facts that the node will no longer send once it is in an
/// environment with a later profile. A preview of that move must fail where the server then would.
void follow_own_profile(const Environment& environment, Facts& facts) {
  if (!environment.has_own_profile() || environment.settings().boolean("include_legacy_facts")) return;
  const Value* version = facts.find("clientversion");
  if (version == nullptr || PuppetRelease{.version = version->string_or()}.major() < 8) facts.drop_legacy();
}

/// An agent adds these to what Facter finds, and modules count on them.
void add_missing_agent_facts(const Settings& settings, Facts& facts) {
  const Value* known = facts.find("clientversion");
  if (known == nullptr) known = facts.find("puppetversion");
  const Value version = known != nullptr ? *known : Value::string(settings.puppet_version());
  for (const std::string_view name : {"clientversion", "puppetversion"}) {
    if (facts.find(name) == nullptr) facts.set(name, version);
  }
  if (facts.find("clientnoop") == nullptr) facts.set("clientnoop", Value::boolean(false));
}

std::unique_ptr<Compiler> compiler_for(LoadedEnvironment& code, const NodeRequest& request,
                                       Classification classification) {
  const Settings& settings = code.environment().settings();
  follow_own_profile(code.environment(), *request.facts);
  if (request.facts_are == NodeRequest::FactsAre::Saved && rules_of(request.role).clientcert != roles::AsGiven)
    add_missing_agent_facts(settings, *request.facts);
  const Extras extras = request.job.empty() ? request.extras : request.store->job_extras(request.node, request.job);
  classification.overlay(extras.classes, extras.data);
  NodeData node{.name = request.node,
                .facts = request.facts,
                .parameters = std::move(classification.parameters),
                .trusted = trusted_data_of(settings, request),
                .server_facts = server_facts_of(settings, request.role),
                .store = request.store_for_code != nullptr ? request.store_for_code : request.store,
                .provenance = request.provenance,
                .keys = std::move(classification.keys),
                .inventory_node = std::move(classification.inventory_node),
                .unlisted = classification.unlisted};
  for (const auto& [name, value] : request.server_facts) node.server_facts.set(name, value);
  for (const auto& [name, parameters] : classification.classes) node.classes.set(name, parameters);
  return std::make_unique<Compiler>(code.loader(), std::move(node));
}

Catalog run_compiler(Compiler& compiler, roles::Limits limits) {
  TreePin& pin = compiler.environment().pin();
  const PathRedirect redirect(pin.reads_kept() ? &pin : nullptr);
  if (limits == roles::Parent) return compiler.compile();
  Catalog catalog;
  within_compile_limits(compiler.settings(), [&] { catalog = compiler.compile(); });
  return catalog;
}

StringSet exports_in(const Catalog& catalog) {
  StringSet references;
  for (const CatalogResource& resource : catalog.resources) {
    if (resource.exported) references.insert(resource.reference());
  }
  return references;
}

std::vector<ResourceId> exports_other_than(const StringSet& references, const Catalog& catalog) {
  std::vector<ResourceId> others;
  for (size_t i = 0; i < catalog.resources.size(); ++i) {
    const CatalogResource& resource = catalog.resources[i];
    if (resource.exported && !references.contains(resource.reference())) others.push_back(static_cast<ResourceId>(i));
  }
  return others;
}

/// Writes one compile to the store, as far as its role stores anything. The arguments must outlive it.
class NodeRecord {
 public:
  NodeRecord(const Settings& settings, const NodeRequest& request)
      : settings_(settings), request_(request), writes_(writes_store(request.role, settings, request.noop)) {}

  /// Whether the facts, the classification and the catalog are stored.
  bool keeps_node() const {
    return writes_ && !request_.noop &&
           (rules_of(request_.role).stores != roles::IfAsked || settings_.boolean("storeconfigs"));
  }

  void put_facts() {
    if (!keeps_node() || !request_.stores_facts || request_.facts_are != NodeRequest::FactsAre::Fresh) return;
    const NodeFacts facts{.node = request_.node,
                          .environment = request_.environment,
                          .facts = request_.facts->all(),
                          .trusted = request_.certified ? request_.trusted : Value(),
                          .time = request_.facts_time.value_or(epoch_millis())};
    put("facts", [&] { store_facts(*request_.writer, facts); }, [&] { WriteQueue(settings_).put_facts(facts); });
  }

  void put_membership(const InventoryNode* listed) {
    if (!keeps_node() || !request_.stores_facts || listed == nullptr) return;
    Inventory& inventory = *request_.classifier->inventory();
    // A classification that is missing from the store is worked out again, so none is queued.
    put("classification", [&] { keep_membership(*request_.writer, inventory, *listed, request_.facts->all()); }, [] {});
  }

  /// Only the explanation of failures needs it, so no compile fails for its sake.
  void put_code_version(const Environment& environment) {
    if (!writes_ || !request_.stores_catalog || store_down_ || environment.pin().reads_kept()) return;
    const FileTrace::Recording untraced(nullptr);
    const std::string commit = health::commit_in(environment.directory());
    if (commit.empty()) return;
    try {
      health::note_code_version(*request_.writer, settings_.string("node_name_value"), environment.name(), commit);
    } catch (const Error& error) {
      log::info("Could not note the version of the code in the store: " + error.summary());
    }
  }

  void put_catalog(Compiler& compiler, Catalog catalog) {
    if (!request_.stores_catalog) return;
    const auto put_ciphertexts = [&] {
      remember_ciphertexts(*request_.writer, request_.node, compiler.hiera().decryptor().decrypted());
    };
    if (keeps_node()) {
      const StringSet collected = exports_in(catalog);
      catalog = catalog_for_store(compiler, std::move(catalog));
      const CatalogDetails details{.job_id = request_.job, .uncollected = exports_other_than(collected, catalog)};
      const auto write = [&] {
        put_ciphertexts();
        request_.writer->put_catalog(catalog, request_.transaction_uuid, epoch_millis(), Sender::Node, details);
      };
      put("catalog", write,
          [&] { WriteQueue(settings_).put_catalog(std::move(catalog), request_.transaction_uuid, details); });
      return;
    }
    try {
      const FileTrace::Recording untraced(nullptr);
      if (writes_) put_ciphertexts();
    } catch (const Error& error) {
      log::warning("Could not note this catalog's encrypted values in the store: " + error.message());
    }
  }

 private:
  void put(std::string_view what, FunctionRef<void()> write, FunctionRef<void()> enqueue) {
    const FileTrace::Recording untraced(nullptr);
    if (rules_of(request_.role).outage == roles::Fails) return write();
    try {
      if (store_down_ || !try_write(write)) enqueue();
    } catch (const Error& error) {
      log::error(fmt::format("Could not store the {} of {}: {}", what, request_.node, error.summary()));
    }
  }

  /// False if the store is locked or down.
  bool try_write(FunctionRef<void()> write) {
    try {
      write();
    } catch (const Error& error) {
      if (!is_store_outage(error)) throw;
      store_down_ = true;
      log::warning(
          fmt::format("Queuing the records of {} until the store is back: {}", request_.node, error.summary()));
    }
    return !store_down_;
  }

  const Settings& settings_;
  const NodeRequest& request_;
  bool writes_;
  bool store_down_ = false;
};

}  // namespace

Value recorded_trusted_data(const Settings& settings, Store& store, const std::string& node) {
  Value stored = store.find_trusted(node);
  // Facts that came without a certificate are stored as those of a node that compiles for itself.
  if (stored.get("authenticated") == "remote") return stored;
  if (Value certified = certified_data(settings, node); certified.is_hash()) return certified;
  return stored.is_hash() ? stored : local_trusted_data(node);
}

bool writes_store(Role role, const Settings& settings, bool noop) {
  const roles::Stores rule = rules_of(role).stores;
  if (rule != roles::IfAsked) return rule == roles::Always || (rule == roles::RealRuns && !noop);
  return settings.boolean("storeconfigs") || std::ranges::count(settings.list("reports"), "puppetdb") > 0;
}

void store_facts(Store& store, const NodeFacts& facts) {
  if (store.put_facts(facts)) return;
  log::warning(
      fmt::format("Not storing the facts that {} dated {}: the store has newer ones. Is the node's clock right?",
                  facts.node, iso_time(facts.time)));
}

void settle_clientcert(const NodeRequest& request) {
  const roles::Clientcert rule = rules_of(request.role).clientcert;
  if (rule == roles::AsGiven || (rule != roles::Forced && request.facts->find("clientcert") != nullptr)) return;
  if (rule == roles::Forced || request.facts_are == NodeRequest::FactsAre::Saved) {
    request.facts->set("clientcert", Value::string(request.node));
  }
}

std::unique_ptr<Compiler> prepare_node(LoadedEnvironment& code, NodeRequest request) {
  settle_clientcert(request);
  return compiler_for(code, request, classify_node(request));
}

std::variant<CompiledNode, OtherEnvironment> compile_node(const Settings& settings, NodeRequest request,
                                                          FunctionRef<LoadedEnvironment&()> load) {
  const roles::Rules& rules = rules_of(request.role);
  NodeRecord record(settings, request);
  settle_clientcert(request);
  // First, since an inventory's queries read them, and a node that cannot be classified must still show up.
  record.put_facts();
  Classification classification = classify_node(request);
  if (rules.classifier == roles::Moves && !request.keeps_environment && !classification.environment.empty() &&
      classification.environment != request.environment) {
    return OtherEnvironment{classification.environment};
  }
  record.put_membership(classification.inventory_node.get());

  LoadedEnvironment& code = load();
  record.put_code_version(code.environment());
  CompiledNode compiled{compiler_for(code, request, std::move(classification)), {}};
  Catalog catalog = run_compiler(*compiled.compiler, rules.limits);
  if (request.deliver) {
    request.deliver(*compiled.compiler, catalog);
  } else {
    compiled.catalog = record.keeps_node() ? Catalog(catalog) : std::exchange(catalog, {});
  }
  record.put_catalog(*compiled.compiler, std::move(catalog));
  return compiled;
}

}  // namespace bunraku
