#include "catalog/wire.h"
#include "compiler/withholding.h"
#include "environment/tree_pin.h"
#include "facts/facts.h"
#include "hiera/lookup.h"
#include "server/work/encodings.h"
#include "server/work/loaded_code.h"
#include "server/work/sent_facts.h"
#include "server/work/static_catalog.h"
#include "server/work/worker.h"
#include "store/jobs.h"
#include "store/memberships.h"
#include "store/stored_secrets.h"
#include "store/write_queue.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

constexpr std::string_view kRichType = "application/vnd.puppet.rich+json";
/// In seconds. A compile that waits for the store's lock holds up all that are queued behind it.
constexpr double kCompileStoreWait = 1;

/// The document, in Puppet's format.
std::optional<Value> facts_in_request(const Fields& fields) {
  const std::string text = fields.get("facts");
  if (text.empty()) return std::nullopt;
  const std::string format = fields.get("facts_format");
  if (format != kJsonType && format != "pson") {
    throw Error("facts-format", "facts_format must be application/json or pson");
  }
  // Agents encode the facts once more than the form needs.
  return parse_json(percent_decode(replace_all(text, "+", " ")), "the facts");
}

Facts own_facts(const Request& request, const Value& document) {
  Facts facts = Facts::from_value(document);
  if (facts.node_name() == request.key) return facts;
  throw Error("facts-misnamed", "the catalog of '{}' was asked for with the facts of '{}'", request.key,
              facts.node_name());
}

std::optional<Facts> facts_in_store(Worker& worker, const std::string& node) {
  const std::optional<NodeFacts> stored = worker.store().find_facts(node);
  return stored ? std::optional(Facts::from_value(stored->facts)) : std::nullopt;
}

/// The classifier notices edits to its own files, so they do not make the worker's code stale.
Classification classify_for_request(Worker& worker, const Request& request, Facts& facts) {
  const FileTrace::Recording untraced(nullptr);
  Classification classification = worker.classifier().classify(request.key, facts);
  if (classification.environment.empty()) classification.environment = request.environment;
  if (environment_exists(worker.settings(), classification.environment)) return classification;
  throw Error("environment-not-found", "the classifier puts {} in the environment '{}', which is not in {}",
              request.key, classification.environment, worker.settings().string("environmentpath"));
}

class CatalogRequest {
 public:
  CatalogRequest(Worker& worker, const Request& request, LoadedEnvironment& code)
      : worker_(worker), request_(request), fields_(request), code_(code) {}

  Reply answer() {
    type_ = negotiate(request_, {kRichType, kJsonType, kPsonType});
    take_facts();
    Classification classification = classify_for_request(worker_, request_, facts_);
    if (classification.environment != request_.environment) return redirect(classification.environment);
    if (const auto& listed = classification.inventory_node; listed && !is_noop_job(job())) {
      // A classification that is missing from the store is worked out again, so none is queued.
      record(
          "classification",
          [&] { keep_membership(worker_.store(), *worker_.classifier().inventory(), *listed, facts_.all()); },
          [](const WriteQueue&) {});
    }
    const Extras extras = worker_.store().job_extras(request_.key, job());
    if (!extras.empty()) classification.overlay(extras.classes, extras.data);
    return compile(classification);
  }

 private:
  std::string job() const { return fields_.get("job_uuid", fields_.get("job_id")); }

  void take_facts() {
    const FileTrace::Recording untraced(nullptr);
    trusted_ = worker_.trusted_data(request_);
    server_facts_ = &worker_.server_facts();
    const std::optional<Value> sent = facts_in_request(fields_);
    facts_ = sent ? own_facts(request_, *sent) : facts_in_store(worker_, request_.key).value_or(Facts());
    if (!sent || request_.forwarded || is_noop_job(job())) return;
    // What another client's certificate says is not to be trusted of this node.
    const Value trusted = request_.client == request_.key ? trusted_ : Value();
    const NodeFacts facts = sent_facts(request_, *sent, facts_.all(), trusted);
    record(
        "facts", [&] { store_sent_facts(worker_.store(), facts); },
        [&](const WriteQueue& queue) { queue.put_facts(facts); });
  }

  /// An outage of the store must not stop the whole fleet: only a compile that reads from it fails.
  void record(std::string_view what, FunctionRef<void()> write, FunctionRef<void(const WriteQueue&)> enqueue) {
    const FileTrace::Recording untraced(nullptr);
    try {
      if (store_down_ || !try_write(write)) enqueue(WriteQueue(worker_.settings()));
    } catch (const Error& error) {
      log::error(fmt::format("Could not store the {} of {}: {}", what, request_.key, error.summary()));
    }
  }

  /// False if the store is locked or down.
  bool try_write(FunctionRef<void()> write) {
    try {
      write();
    } catch (const Error& error) {
      if (!is_store_outage(error)) throw;
      store_down_ = true;
      log::warning(fmt::format("Queuing the records of {} until the store is back: {}", request_.key, error.summary()));
    }
    return !store_down_;
  }

  /// An agent that asks for it is told its environment by an empty catalog, and syncs plugins from there first.
  Reply redirect(const std::string& environment) const {
    if (fields_.get("check_environment") != "true") {
      return {.status = 0, .kind = Reply::Kind::Forward, .route = request_.route, .environment = environment};
    }
    return render({.name = request_.key, .environment = environment, .uuid = new_uuid()});
  }

  Reply compile(const Classification& classification) {
    const double start = monotonic_seconds();
    const std::string& id_command = worker_.configuration().code_id_command;
    // The command knows only the latest version.
    const std::string code_id =
        id_command.empty() || request_.superseded ? "" : current_code_id(id_command, code_.environment());
    NodeData node = classified_node(worker_.settings(), request_.key, facts_, classification);
    node.trusted = trusted_;
    node.store = &worker_.store();
    for (const auto& [name, value] : *server_facts_) node.server_facts.set(name, value);

    Compiler compiler(code_.loader(), std::move(node));
    Catalog catalog = compiler.compile();
    catalog.code_id = code_id;
    Reply reply = render(catalog);
    add_static_metadata(catalog, reply.body);
    // Before the reply, so that what a node exports can be collected as soon as the node has its catalog.
    record_catalog(compiler, catalog_for_store(compiler, std::move(catalog)));
    log::notice(fmt::format("Compiled catalog for {} in environment {} in {:.3f} seconds", request_.key,
                            request_.environment, monotonic_seconds() - start));
    return reply;
  }

  void record_catalog(const Compiler& compiler, Catalog catalog) {
    const std::string transaction = fields_.get("transaction_uuid");
    const auto write = [&] {
      remember_ciphertexts(worker_.store(), compiler.node().name, compiler.hiera().decryptor().decrypted());
      if (!is_noop_job(job())) worker_.store().put_catalog(catalog, transaction);
    };
    record("catalog", write, [&](const WriteQueue& queue) {
      if (!is_noop_job(job())) queue.put_catalog(std::move(catalog), transaction);
    });
  }

  Reply render(const Catalog& catalog) const {
    const bool rich = type_ == kRichType && code_.environment().setting("rich_data").truthy();
    try {
      return {.content_type = std::string(type_),
              .body = catalog_to_json(catalog, rich ? DataForm::Rich : DataForm::Text)};
    } catch (const Error& error) {
      if (error.name() != "catalog-text-not-utf8" || !lists_type(request_.accept, kPsonType)) throw;
      return {.content_type = std::string(kPsonType), .body = catalog_to_pson(catalog)};
    }
  }

  void add_static_metadata(const Catalog& catalog, std::string& json) const {
    Environment& environment = code_.environment();
    if (catalog.code_id.empty() || fields_.get("static_catalog") != "true" ||
        !environment.setting("static_catalogs").truthy()) {
      return;
    }
    Hash keys =
        inlined_metadata(catalog, environment, fields_.get("checksum_type"), [&] { worker_.report_progress(); });
    environment.pin().verify();
    if (keys.empty()) return;
    json.back() = ',';
    json += to_json(Value::hash(std::move(keys))).substr(1);
  }

  Worker& worker_;
  const Request& request_;
  const Fields fields_;
  LoadedEnvironment& code_;
  std::string_view type_;
  Facts facts_;
  Value trusted_;
  const Hash* server_facts_ = nullptr;
  bool store_down_ = false;
};

Value node_to_data(const Request& request, const Classification& classification, Facts& facts) {
  Hash parameters = facts.all().as_hash();
  for (const auto& [name, value] : classification.parameters) parameters.set(name, value);
  parameters.erase("environment");
  Hash classes;
  for (const auto& [name, given] : classification.classes) classes.set(name, given.is_undef() ? Value::hash() : given);
  Hash node;
  node.set("name", Value::string(request.key)).set("environment", Value::string(classification.environment));
  if (!classes.empty()) node.set("classes", Value::hash(std::move(classes)));
  if (!parameters.empty()) node.set("parameters", Value::hash(std::move(parameters)));
  return Value::hash(std::move(node));
}

Reply serve_catalog(Worker& worker, const Request& request) {
  worker.store().limit_waits(kCompileStoreWait);
  return worker.code().use(request,
                           [&](LoadedEnvironment& code) { return CatalogRequest(worker, request, code).answer(); });
}

Reply serve_node(Worker& worker, const Request& request) {
  worker.store().limit_waits(kCompileStoreWait);
  const std::string_view type = negotiate(request, {kJsonType, kPsonType});
  std::optional<Facts> known;
  try {
    known = facts_in_store(worker, request.key);
  } catch (const Error& error) {
    log::error(fmt::format("Could not read the facts of {}: {}", request.key, error.summary()));
  }
  Facts facts = known ? std::move(*known) : Facts();
  Classification classification{.environment = request.environment};
  try {
    classification = classify_for_request(worker, request, facts);
  } catch (const Error&) {
    // A new node has sent no facts yet, and an inventory may need them. Its catalog request brings them, and decides.
    if (known || worker.classifier().inventory() == nullptr) throw;
  }
  return {.content_type = std::string(type), .body = to_json(node_to_data(request, classification, facts))};
}

// clang-format off
constexpr Route kCatalogRows[] = {
    {"catalog", "GET POST", "/puppet/v3/catalog/",
     Lane::Compile, serve_catalog, {Audience::OwnNode}, EnvironmentUse::Lenient},
    {"node", "GET", "/puppet/v3/node/", Lane::Compile, serve_node, {Audience::OwnNode}, EnvironmentUse::Existing},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kCatalogRoutes = kCatalogRows;

}  // namespace bunraku::server
