#include "catalog/wire.h"
#include "engine/report.h"
#include "environment/environment_path.h"
#include "environment/tree_pin.h"
#include "pipeline/compile_node.h"
#include "server/work/catalog_order.h"
#include "server/work/loaded_code.h"
#include "server/work/static_catalog.h"
#include "server/work/worker.h"
#include "store/facts_directory.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/scoped_value.h"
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

void require_environment(const Settings& settings, const std::string& node, const std::string& environment) {
  const FileTrace::Recording untraced(nullptr);
  if (environment_exists(settings, environment)) return;
  throw Error(errors::kEnvironmentNotFound, "the classifier puts {} in the environment '{}', which is not in {}", node,
              environment, settings.string("environmentpath"));
}

/// Compiles a node in the worker's environment, and has `deliver` make the reply. Gives the environment that the
/// classifier puts the node in, if that is another.
std::optional<std::string> compile_in_worker(Worker& worker, const Request& request, LoadedEnvironment& code,
                                             NodeRequest node, FunctionRef<void(const Catalog&)> deliver) {
  const std::string name = node.node;
  std::string code_id;
  Stopwatch stopwatch;
  node.environment = request.environment;
  {
    const FileTrace::Recording untraced(nullptr);
    node.classifier = &worker.classifier();
  }
  node.store = node.writer = &worker.store();
  node.deliver = [&](Compiler& /*compiler*/, Catalog& catalog) {
    catalog.code_id = code_id;
    deliver(catalog);
  };
  // The catalog is stored before the reply goes, so a node's exports can be collected as soon as it has its catalog.
  const auto result = compile_node(worker.settings(), std::move(node), [&]() -> LoadedEnvironment& {
    require_environment(worker.settings(), name, request.environment);
    stopwatch = Stopwatch();
    // The command knows only the latest version.
    const std::string& command = worker.configuration().code_id_command;
    if (!command.empty() && !request.superseded) code_id = current_code_id(command, code.environment());
    return code;
  });
  if (const auto* other = std::get_if<OtherEnvironment>(&result)) {
    require_environment(worker.settings(), name, other->name);
    return other->name;
  }
  log::notice(fmt::format("Compiled catalog for {} in environment {} in {:.3f} seconds", name, request.environment,
                          stopwatch.seconds()));
  return std::nullopt;
}

Reply forward_to(const Request& request, const std::string& environment) {
  return {.status = 0, .kind = Reply::Kind::Forward, .route = request.route, .environment = environment};
}

/// An agent's request for its catalog.
class CatalogRequest {
 public:
  CatalogRequest(Worker& worker, const Request& request, LoadedEnvironment& code)
      : worker_(worker), request_(request), fields_(request), code_(code) {}

  Reply answer() {
    type_ = negotiate(request_, {kRichType, kJsonType, kPsonType});
    Reply reply;
    const std::optional<std::string> other = compile_in_worker(
        worker_, request_, code_, node_request(), [&](const Catalog& catalog) { reply = render(catalog); });
    return other ? redirect(*other) : reply;
  }

 private:
  NodeRequest node_request() {
    const FileTrace::Recording untraced(nullptr);
    const Value trusted = worker_.trusted_data(request_);
    const std::optional<Value> sent = facts_in_request(fields_);
    facts_ = sent ? own_facts(request_, *sent) : facts_in_store(worker_, request_.key).value_or(Facts());
    if (sent && !request_.forwarded) worker_.configuration().facts_files.write(request_.key, *sent);
    const std::string job = fields_.get("job_uuid", fields_.get("job_id"));
    return {.role = Role::Server,
            .node = request_.key,
            .facts = &facts_,
            .facts_are = sent && !request_.forwarded ? NodeRequest::FactsAre::Fresh : NodeRequest::FactsAre::Given,
            .facts_time = sent ? facts_timestamp(*sent) : std::nullopt,
            .trusted = trusted,
            // What another client's certificate says is not to be trusted of this node.
            .certified = request_.client == request_.key,
            .job = job,
            .noop = is_noop_job(job),
            .transaction_uuid = fields_.get("transaction_uuid")};
  }

  /// An agent that asks for it is told its environment by an empty catalog, and syncs plugins from there first.
  Reply redirect(const std::string& environment) const {
    if (fields_.get("check_environment") != "true") return forward_to(request_, environment);
    return render({.name = request_.key, .environment = environment, .uuid = new_uuid()});
  }

  Reply render(const Catalog& catalog) const {
    const bool rich = type_ == kRichType && code_.environment().setting("rich_data").truthy();
    Hash more = static_metadata(catalog);
    // For a run from the cached catalog. Puppet's agent ignores it.
    if (code_.environment().has_own_profile()) more.set("compat", code_.environment().setting("compat"));
    try {
      return {.content_type = std::string(type_),
              .body = catalog_to_json(catalog, rich ? DataForm::Rich : DataForm::Text, more)};
    } catch (const Error& error) {
      if (error.name() != errors::kCatalogTextNotUtf8 || !lists_type(request_.accept, kPsonType)) throw;
      return {.content_type = std::string(kPsonType), .body = catalog_to_pson(catalog, more)};
    }
  }

  Hash static_metadata(const Catalog& catalog) const {
    Environment& environment = code_.environment();
    if (catalog.code_id.empty() || fields_.get("static_catalog") != "true" ||
        !environment.setting("static_catalogs").truthy()) {
      return {};
    }
    Hash keys =
        inlined_metadata(catalog, environment, fields_.get("checksum_type"), [&] { worker_.report_progress(); });
    environment.pin().verify();
    return keys;
  }

  Worker& worker_;
  const Request& request_;
  const Fields fields_;
  LoadedEnvironment& code_;
  std::string_view type_;
  Facts facts_;
};

/// Keeps the log's entries from `level` on, even if the server's own log has none so low.
class CapturedLog final : log::Sink {
 public:
  explicit CapturedLog(log::Level level)
      : level_(level), threshold_(log::options().threshold, std::min(level, log::options().threshold)) {}

  Array entries;

 private:
  void write(const log::Entry& entry) override {
    if (entry.level >= level_) entries.push_back(engine::Report::LogLine{entry}.to_data());
  }

  log::Level level_;
  ScopedValue<log::Level> threshold_;
};

/// A tool's request for any node's catalog.
class OrderedCatalog {
 public:
  OrderedCatalog(Worker& worker, const Request& request, const CatalogOrder& order)
      : worker_(worker), request_(request), order_(order) {}

  Reply answer(LoadedEnvironment& code) {
    std::optional<CapturedLog> captured;
    if (order_.captures_logs) captured.emplace(order_.log_level.value_or(log::options().threshold));
    // Whatever the client accepts, puppetserver 7 gives no rich data here and 8 does.
    const Environment& environment = code.environment();
    const bool rich = environment.setting("rich_data").truthy() &&
                      (environment.settings().compat() >= 8 || lists_type(request_.accept, kRichType));
    std::string body = R"({"catalog":)";
    const auto render = [&](const Catalog& catalog) {
      body += catalog_to_json(catalog, rich ? DataForm::Rich : DataForm::Text);
    };
    if (const auto other = compile_in_worker(worker_, request_, code, node_request(), render)) {
      return forward_to(request_, *other);
    }
    if (captured) body += R"(,"logs":)" + to_lossy_json(Value::array(captured->entries));
    return json_reply(std::move(body += '}'));
  }

 private:
  NodeRequest node_request() {
    const FileTrace::Recording untraced(nullptr);
    const bool given = order_.facts.is_hash();
    // The worker of the environment that was asked for has stored them, if this is another.
    const bool fresh = given && order_.stores_facts && request_.environment == order_.environment;
    const Value document = Value::hash({{"values", order_.facts}});
    facts_ = given ? Facts::from_value(document) : facts_in_store(worker_, order_.node).value_or(Facts());
    if (fresh) worker_.configuration().facts_files.write(order_.node, document);
    const Value trusted = order_.trusted.is_hash() ? order_.trusted : order_.facts.get("trusted");
    return {.role = Role::Server,
            .node = order_.node,
            .facts = &facts_,
            .facts_are = fresh ? NodeRequest::FactsAre::Fresh : NodeRequest::FactsAre::Given,
            .trusted =
                trusted.is_hash() ? trusted : recorded_trusted_data(worker_.settings(), worker_.store(), order_.node),
            .certified = trusted.is_hash(),
            .keeps_environment = order_.keeps_environment,
            .stores_facts = order_.stores_facts,
            .stores_catalog = order_.stores_catalog,
            .transaction_uuid = order_.transaction_uuid};
  }

  Worker& worker_;
  const Request& request_;
  const CatalogOrder& order_;
  Facts facts_;
};

Value node_to_data(const Request& request, const Classification& classification, Facts& facts) {
  Hash parameters = facts.all().as_hash();
  for (const auto& [name, value] : classification.parameters) parameters.set(name, value);
  parameters.erase("environment");
  Hash classes;
  for (const auto& [name, given] : classification.classes) classes.set(name, given.is_undef() ? Value::hash() : given);
  Hash node{{"name", Value::string(request.key)}, {"environment", Value::string(classification.environment)}};
  if (!classes.empty()) node.set("classes", Value::hash(std::move(classes)));
  if (!parameters.empty()) node.set("parameters", Value::hash(std::move(parameters)));
  return Value::hash(std::move(node));
}

Reply serve_catalog(Worker& worker, const Request& request) {
  worker.store().limit_waits(kCompileStoreWait);
  return worker.code().use(request,
                           [&](LoadedEnvironment& code) { return CatalogRequest(worker, request, code).answer(); });
}

/// The front process reads no JSON, so the request comes first to a worker that has no environment.
Reply serve_ordered_catalog(Worker& worker, const Request& request) {
  const CatalogOrder order = CatalogOrder::parse(request.body);
  if (request.forwarded) {
    worker.store().limit_waits(kCompileStoreWait);
    return worker.code().use(
        request, [&](LoadedEnvironment& code) { return OrderedCatalog(worker, request, order).answer(code); });
  }
  // An access rule may have gone by that field.
  if (Fields(request).get("environment", order.environment) != order.environment) {
    throw http_error(400, "the request names several environments");
  }
  if (!environment_exists(worker.settings(), order.environment)) {
    throw missing_environment(worker.settings(), order.environment);
  }
  return forward_to(request, order.environment);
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
    Classification found = worker.classifier().classify(request.key, facts);
    if (found.environment.empty()) found.environment = request.environment;
    require_environment(worker.settings(), request.key, found.environment);
    classification = std::move(found);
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
    {"catalog_v4", "POST", "/puppet/v4/catalog",
     Lane::Compile, serve_ordered_catalog, {.allowlist = "catalog_allowlist"}},
    {"node", "GET", "/puppet/v3/node/", Lane::Compile, serve_node, {Audience::OwnNode}, EnvironmentUse::Existing},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kCatalogRoutes = kCatalogRows;

}  // namespace bunraku::server
