#include "store/puppetdb/puppetdb_store.h"

#include <fmt/core.h>

#include <algorithm>

#include "environment/settings.h"
#include "facts/facts.h"
#include "store/documents.h"
#include "store/facts_directory.h"
#include "store/packages.h"
#include "store/puppetdb/catalogs.h"
#include "store/puppetdb/client.h"
#include "store/puppetdb/puppetdb_history.h"
#include "store/query/routes.h"
#include "store/query/syntax.h"
#include "store/rows.h"
#include "store/stored_secrets.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

using pql::field_is;
using pql::make_query;

/// A node of an AST query.
Value ast(std::string_view operation, Array operands) {
  operands.insert(operands.begin(), Value::string(operation));
  return Value::array(std::move(operands));
}

Value ast_equal(std::string_view field, const Value& value) {
  return ast("=", {Value::string(field), redacted_data(value)});
}

/// As an AST query, because PQL cannot compare a parameter whole.
Value export_clause(const ExportFilter& filter) {
  using enum ExportFilter::Test;
  check_stack();
  if (filter.test == Equal || filter.test == NotEqual) {
    const Value name = Value::string(filter.field);
    const bool own_field = filter.field == "title" || filter.field == "tag";
    const Value equal = ast("=", {own_field ? name : ast("parameter", {name}), redacted_data(filter.value)});
    return filter.test == Equal ? equal : ast("not", {equal});
  }
  if (filter.operands.empty()) return ast_equal("exported", Value::boolean(filter.test == All));
  return ast(filter.test == All ? "and" : "or", vector_of<Value>(filter.operands, export_clause));
}

Value exports_query(std::string_view type, const ExportFilter& filter, std::string_view asker) {
  const Value wanted = ast("and", {ast_equal("type", Value::string(type)), ast_equal("exported", Value::boolean(true)),
                                   ast("not", {ast_equal("certname", Value::string(asker))}), export_clause(filter)});
  return ast("from", {Value::string("resources"),
                      ast("extract", {Value::strings({"certname", "title", "parameters", "tags"}), wanted}),
                      ast("order_by", {Value::strings({"certname", "title"})})});
}

pql::Condition inactive_too() { return field_is("node_state", "any"); }

std::string certname_in_row(const Value& row) { return row.get("certname").string_or(); }

NodeFacts facts_in_inventory(const Value& row) {
  return with_trusted_apart({.node = row.get("certname").string_or(),
                             .environment = row.get("environment").string_or(),
                             .facts = Value::hash(row.get("facts").hash_or_empty()),
                             .time = column_time(row.get("timestamp"))});
}

NodeStatus status_in_node_row(const Value& row) {
  NodeStatus status{.name = row.get("certname").string_or(),
                    .status = row.get("latest_report_status").string_or(),
                    .report_hash = row.get("latest_report_hash").string_or(),
                    .noop_pending = row.get("latest_report_noop_pending").truthy(),
                    .corrective = row.get("latest_report_corrective_change").truthy(),
                    .fell_back = row.get("cached_catalog_status") == "on_failure",
                    .facts_time = column_time(row.get("facts_timestamp")),
                    .catalog_time = column_time(row.get("catalog_timestamp")),
                    .report_time = column_time(row.get("report_timestamp")),
                    .deactivated = column_time(row.get("deactivated")),
                    .expired = column_time(row.get("expired"))};
  for (const std::string_view field : {"catalog_environment", "report_environment", "facts_environment"}) {
    if (status.environment.empty()) status.environment = row.get(field).string_or();
  }
  status.last_seen = std::max({status.facts_time, status.catalog_time, status.report_time});
  return status;
}

class PuppetdbStore final : public Store {
 public:
  PuppetdbStore(const Settings& settings, StoreAccess access)
      : Store(settings.string("store"), access), settings_(settings), config_path_(puppetdb_config_path(settings)) {}

  std::vector<ExportedResource> exported(std::string_view type, const ExportFilter& filter,
                                         std::string_view asker) override {
    std::vector<ExportedResource> found;
    const Value exports = query(to_json(exports_query(type, filter, asker)));
    for (const Value& row : exports.as_array()) {
      found.push_back({.node = row.get("certname").string_or(),
                       .title = row.get("title").string_or(),
                       .parameters = Value::hash(row.get("parameters").hash_or_empty()),
                       .decrypted = decrypted_parameters(row.get("tags"))});
    }
    add_ciphertexts(*this, found);
    return found;
  }

  /// A user's query passes unchanged, and means what it does to that PuppetDB.
  Value answer(const QuerySource& source) override {
    if (const auto* text = std::get_if<std::string_view>(&source)) return client().query(*text);
    return client().query(pql::to_pql(*std::get<const pql::Query*>(source)));
  }

  std::string answer_as_json(const QuerySource& source,
                             const std::function<void(std::string_view)>& /*drain*/) override {
    return to_json(answer(source));
  }

  bool pass_on(const QueryRequest& request, QueryReply& reply) override {
    HttpReply theirs = client().read(request);
    reply = {.status = theirs.status, .content_type = theirs.header("content-type"), .body = std::move(theirs.body)};
    if (const std::string total = theirs.header("x-records"); !total.empty())
      reply.headers.emplace_back("X-Records", total);
    return true;
  }

  void batch(FunctionRef<void()> writes) override { writes(); }

  /// PuppetDB itself keeps whichever facts have the later `producer_timestamp`.
  bool put_facts(const NodeFacts& facts, Sender sender) override {
    Hash values = redacted_facts(facts.facts);
    const Array packages = take_packages(values);
    Value trusted = facts.trusted;
    if (!may_write(facts.node, sender)) return true;
    if (trusted.is_undef() && !read_before_write([&] { trusted = find_trusted(facts.node); })) return true;
    values.set("trusted", redacted_data(trusted.is_undef() ? local_trusted_data(facts.node) : trusted));
    Hash fields{{"certname", Value::string(facts.node)},
                {"values", Value::hash(std::move(values))},
                {"environment",
                 Value::string(facts.environment.empty() ? settings_.string("environment") : facts.environment)}};
    if (!packages.empty()) fields.set("package_inventory", Value::array(packages));
    client().submit("replace_facts", 5, signed_by_us(std::move(fields), std::min(facts.time, epoch_millis())));
    return true;
  }

  void put_catalog(const Catalog& catalog, std::string_view transaction_uuid, EpochMillis time, Sender sender,
                   const CatalogDetails& details) override {
    if (!may_write(catalog.name, sender)) return;
    client().submit("replace_catalog", 9, signed_by_us(puppetdb_catalog(catalog, transaction_uuid, details), time));
  }

  void put_report(const Value& report, EpochMillis time, Sender sender) override {
    const Value document = report_document(report, time, settings_.string("node_name_value"));
    if (may_write(document.get("certname").string_or(), sender)) client().submit("store_report", 8, document);
  }

  bool deactivate(std::string_view node, EpochMillis time) override {
    // PuppetDB would make a record for a misspelt name.
    if (rows(make_query("nodes", {"certname"}, {field_is("certname", node), inactive_too()})).empty()) return false;
    Hash fields{{"certname", Value::string(node)}, {"producer_timestamp", time_column(time)}};
    client().submit("deactivate_node", 3, Value::hash(std::move(fields)));
    return true;
  }

  /// What our tables have of the node is used only while its inputs are unchanged, and goes with a sweep.
  bool forget(std::string_view node) override { return deactivate(node, epoch_millis()); }

  std::optional<NodeFacts> find_facts(std::string_view node) override {
    const Array found =
        rows(make_query("inventory", {"certname", "environment", "timestamp", "facts"}, {field_is("certname", node)}));
    return found.empty() ? std::nullopt : std::optional(facts_in_inventory(found[0]));
  }

  Value find_trusted(std::string_view node) override {
    const Array found =
        rows(make_query("facts", {"value"}, {field_is("certname", node), field_is("name", "trusted"), inactive_too()}));
    const Value trusted = found.empty() ? Value() : found[0].get("value");
    return trusted.is_hash() ? trusted : Value();
  }

  std::optional<Catalog> find_catalog(std::string_view node) override {
    const Array found = rows(make_query("catalogs", {}, {field_is("certname", node)}));
    return found.empty() ? std::nullopt : std::optional(catalog_from_puppetdb(found[0].as_hash()));
  }

  std::vector<Value> find_reports(std::string_view node, int64_t limit) override {
    if (limit < 1) return {};
    pql::Query latest = make_query("reports", {}, {field_is("certname", node), inactive_too()});
    latest.order = {{.column = pql::column_named("producer_timestamp"), .descending = true}};
    latest.limit = std::min<int64_t>(limit, INT32_MAX);
    Array reports = rows(latest);
    for (Value& report : reports) {
      Hash fields = report.as_hash();
      for (const std::string_view list : {"metrics", "logs", "resource_events"}) {
        fields.set(list, Value::array(expanded_list(fields.get(list))));
      }
      report = Value::hash(std::move(fields));
    }
    return reports;
  }

  std::unique_ptr<health::RunHistory> history() override { return history_by_queries(*this); }

  std::vector<NodeStatus> nodes(bool with_inactive) override {
    const pql::Condition state = field_is("node_state", with_inactive ? "any" : "active");
    return vector_of<NodeStatus>(by_node(make_query("nodes", {}, {state})), status_in_node_row);
  }

  std::vector<std::string> node_names() override { return strings_of(nodes(false), &NodeStatus::name); }

  std::vector<std::string> nodes_with_class(std::string_view name) override {
    const Array found = by_node(make_query("resources", {"certname"},
                                           {field_is("type", "Class"), field_is("title", capitalize_segments(name))}));
    return strings_of(found, certname_in_row);
  }

  Value fact_by_node(std::string_view name) override {
    Hash values;
    for (const Value& row : by_node(make_query("facts", {"certname", "value"}, {field_is("name", name)}))) {
      values.set(row.get("certname"), row.get("value"));
    }
    return Value::hash(std::move(values));
  }

  FactSearch search_facts(const Array& path, std::string_view /*text*/) override {
    return {.unsure = fact_by_node(path.front().as_string())};
  }

 private:
  PuppetdbClient& client() {
    if (!client_) client_.emplace(settings_, PuppetdbConfig::read(config_path_));
    return *client_;
  }

  Array rows(const pql::Query& tree) { return answer(&tree).as_array(); }

  /// Under `soft_write_failure`, a failure is logged as the write's would be, and gives false.
  bool read_before_write(FunctionRef<void()> read) {
    try {
      read();
      return true;
    } catch (const Error& error) {
      if (!PuppetdbConfig::read(config_path_).soft_write_failure) throw;
      log::diagnostic(error);
      return false;
    }
  }

  /// PuppetDB would make a deactivated node active again for an import.
  bool may_write(std::string_view node, Sender sender) {
    if (sender == Sender::Node) return true;
    const auto read_deactivated = [&] {
      StringSet names;
      const pql::Condition deactivated{.test = pql::Condition::Test::IsNotNull,
                                       .fields = {pql::column_named("deactivated").field}};
      for (const Value& row : rows(make_query("nodes", {"certname", "deactivated"}, {deactivated, inactive_too()}))) {
        names.insert(row.get("certname").string_or());
      }
      deactivated_ = std::move(names);
    };
    if (!deactivated_ && !read_before_write(read_deactivated)) return false;
    if (!deactivated_ || !deactivated_->contains(node)) return true;
    log::warning_once(fmt::format("deactivated {}", node),
                      fmt::format("Skipped {}, which is deactivated in PuppetDB", node));
    return false;
  }

  /// PuppetDB's own order is that of its database's locale.
  Array by_node(const pql::Query& tree) {
    Array found = rows(tree);
    std::ranges::sort(found, {}, certname_in_row);
    return found;
  }

  Value signed_by_us(Hash fields, EpochMillis time) const {
    fields.set("producer", Value::string(settings_.string("node_name_value")));
    return Value::hash(std::move(fields.set("producer_timestamp", time_column(time))));
  }

  const Settings& settings_;
  std::string config_path_;
  std::optional<PuppetdbClient> client_;
  std::optional<StringSet> deactivated_;  ///< Read once for an import.
};

}  // namespace

std::string puppetdb_config_path(const Settings& settings) {
  return join_path(settings.string("confdir"), "puppetdb.conf");
}

bool has_puppetdb(const Settings& settings) { return path_exists(puppetdb_config_path(settings)); }

std::unique_ptr<Store> open_puppetdb_store(const Settings& settings, StoreAccess access) {
  return std::make_unique<PuppetdbStore>(settings, access);
}

}  // namespace bunraku
