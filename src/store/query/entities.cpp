#include "store/query/entities.h"

#include <algorithm>

#include "store/query/syntax.h"

namespace bunraku::pql {
namespace {

using Quirk = EntityField::Quirk;

constexpr EntityField kCertname{"certname", FieldType::String, "n.certname"};
constexpr EntityField kNodeState{"node_state", FieldType::NodeState};

constexpr EntityField kNodesFields[] = {
    kCertname,
    {"deactivated", FieldType::Time, "n.deactivated"},
    {"expired", FieldType::Time, "n.expired"},
    {"facts_environment", FieldType::String, "n.facts_environment"},
    {"facts_timestamp", FieldType::Time, "n.facts_timestamp"},
    {"catalog_environment", FieldType::String, "n.catalog_environment"},
    {"catalog_timestamp", FieldType::Time, "n.catalog_timestamp"},
    {"report_environment", FieldType::String, "n.report_environment"},
    {"report_timestamp", FieldType::Time, "n.report_timestamp"},
    {"latest_report_status", FieldType::String, "n.latest_report_status"},
    {"latest_report_noop", FieldType::Boolean, "n.latest_report_noop"},
    {"latest_report_noop_pending", FieldType::Boolean, "n.latest_report_noop_pending"},
    {"latest_report_corrective_change", FieldType::Boolean, "n.latest_report_corrective_change"},
    {"latest_report_hash", FieldType::String, "n.latest_report_hash"},
    {"latest_report_job_id", FieldType::String, "n.latest_report_job_id"},
    {"cached_catalog_status", FieldType::String, "n.cached_catalog_status"},
    {"expires_facts", FieldType::Boolean, "coalesce(n.expires_facts, TRUE)", Quirk::Extra},
    {"expires_facts_updated", FieldType::Time, "n.expires_facts_updated", Quirk::Extra},
    kNodeState,
};

constexpr EntityField kInventoryFields[] = {
    kCertname,
    {"timestamp", FieldType::Time, "n.facts_timestamp"},
    {"environment", FieldType::String, "n.facts_environment"},
    {"facts", FieldType::Document, "n.id", Quirk::FactRows},
    {"trusted", FieldType::Document, "n.id", Quirk::FactRow},
    kNodeState,
};

constexpr EntityField kFactsFields[] = {
    kCertname,
    {"environment", FieldType::String, "n.facts_environment"},
    {"name", FieldType::String, "f.name"},
    {"value", FieldType::Json, "f.value"},
    kNodeState,
};

constexpr EntityField kFactContentsFields[] = {
    kCertname,
    {"environment", FieldType::String, "n.facts_environment"},
    {"name", FieldType::String, "f.name"},
    {"path", FieldType::Path, "l.key", Quirk::Leaf},
    {"value", FieldType::Json, "l.value", Quirk::Leaf},
    kNodeState,
};

constexpr EntityField kFactPathsFields[] = {
    {"name", FieldType::String, "k.name"},
    {"path", FieldType::Path, "k.path", Quirk::Anchored},
    {"type", FieldType::String, "k.type"},
    {"depth", FieldType::Number, "({length}(CAST(k.path AS {json})) - 1)", Quirk::Unlisted},
};

constexpr EntityField kNameFields[] = {{"name", FieldType::String, "k.name"}};

constexpr EntityField kChildFactFields[] = {{"name", FieldType::String, "cf.name"},
                                            {"value", FieldType::Json, "cf.value"}};
constexpr Children kChildFacts{kChildFactFields, "facts cf WHERE cf.node_id = n.id ORDER BY cf.name"};

constexpr EntityField kChildPackageFields[] = {{"", FieldType::String, "cp.package_name"},
                                               {"", FieldType::String, "cp.version"},
                                               {"", FieldType::String, "cp.provider"}};
constexpr Children kChildPackages{
    kChildPackageFields, "node_packages cp WHERE cp.node_id = n.id ORDER BY cp.package_name, cp.version, cp.provider"};

constexpr EntityField kFactsetsFields[] = {
    kCertname,
    {"environment", FieldType::String, "n.facts_environment"},
    {"timestamp", FieldType::Time, "n.facts_timestamp"},
    {"producer_timestamp", FieldType::Time, "n.facts_timestamp"},
    {"producer", FieldType::String, "n.facts_producer"},
    {"hash", FieldType::String, "s.facts_hash"},
    {"facts", FieldType::Attachment, "", Quirk::None, "'/factsets/' || n.certname || '/facts'", &kChildFacts},
    {"package_inventory", FieldType::Attachment, "", Quirk::Extra, "", &kChildPackages},
    kNodeState,
};

constexpr EntityField kPackageInventoryFields[] = {
    kCertname,
    {"package_name", FieldType::String, "k.package_name"},
    {"version", FieldType::String, "k.version"},
    {"provider", FieldType::String, "k.provider"},
    kNodeState,
};

constexpr EntityField kChildResourceFields[] = {
    {"resource", FieldType::String, "cr.resource"},  {"type", FieldType::String, "cr.type"},
    {"title", FieldType::String, "cr.title"},        {"tags", FieldType::Strings, "cr.tags"},
    {"exported", FieldType::Boolean, "cr.exported"}, {"file", FieldType::String, "cr.file"},
    {"line", FieldType::Number, "cr.line"},          {"parameters", FieldType::Json, "cr.parameters"},
};
constexpr Children kChildResources{kChildResourceFields,
                                   "catalog_resources cc CROSS JOIN resources cr WHERE cc.node_id = n.id "
                                   "AND cr.id = cc.resource_id ORDER BY cr.type, cr.title"};

constexpr EntityField kEdgesFields[] = {
    kCertname,
    {"source_type", FieldType::String, "a.type"},
    {"source_title", FieldType::String, "a.title"},
    {"target_type", FieldType::String, "b.type"},
    {"target_title", FieldType::String, "b.title"},
    {"relationship", FieldType::String, "CASE CAST(x.value ->> 2 AS BIGINT) {relationships} END"},
    kNodeState,
};
constexpr Children kChildEdges{std::span(kEdgesFields).subspan(1, 5),
                               "{items}(g.all_edges) x CROSS JOIN resources a CROSS JOIN resources b "
                               "WHERE a.id = CAST(x.value ->> 0 AS BIGINT) AND b.id = CAST(x.value ->> 1 AS BIGINT) "
                               "ORDER BY a.type, a.title, b.type, b.title, x.value ->> 2"};

constexpr EntityField kCatalogsFields[] = {
    kCertname,
    {"environment", FieldType::String, "n.catalog_environment"},
    {"version", FieldType::String, "n.catalog_version"},
    {"hash", FieldType::String, "g.catalog_hash"},
    {"transaction_uuid", FieldType::String, "n.catalog_transaction_uuid"},
    {"catalog_uuid", FieldType::String, "n.catalog_uuid"},
    {"code_id", FieldType::String, "n.catalog_code_id"},
    {"job_id", FieldType::String, "n.catalog_job_id"},
    {"producer_timestamp", FieldType::Time, "n.catalog_timestamp"},
    {"producer", FieldType::String, "n.catalog_producer"},
    {"resources", FieldType::Attachment, "", Quirk::None, "'/catalogs/' || n.certname || '/resources'",
     &kChildResources},
    {"edges", FieldType::Attachment, "", Quirk::None, "'/catalogs/' || n.certname || '/edges'", &kChildEdges},
    kNodeState,
};

constexpr EntityField kCatalogInputsFields[] = {
    kCertname,
    {"producer_timestamp", FieldType::Time, "i.producer_timestamp"},
    {"catalog_uuid", FieldType::String, "i.catalog_uuid"},
    {"inputs", FieldType::Attachment, "CAST(i.inputs AS TEXT)"},
    kNodeState,
};

constexpr EntityField kCatalogInputContentsFields[] = {
    kCertname,
    {"producer_timestamp", FieldType::Time, "i.producer_timestamp"},
    {"catalog_uuid", FieldType::String, "i.catalog_uuid"},
    {"type", FieldType::String, "(x.value ->> 0) {bytewise}"},
    {"name", FieldType::String, "(x.value ->> 1) {bytewise}"},
    kNodeState,
};

constexpr EntityField kResourcesFields[] = {
    kCertname,
    {"environment", FieldType::String, "n.catalog_environment"},
    {"type", FieldType::String, "r.type"},
    {"title", FieldType::String, "r.title"},
    {"exported", FieldType::Boolean, "r.exported"},
    {"tags", FieldType::Strings, "r.tags"},
    {"file", FieldType::String, "r.file"},
    {"line", FieldType::Number, "r.line"},
    {"resource", FieldType::String, "r.resource"},
    {"parameters", FieldType::Document, "r.parameters"},
    {"tag", FieldType::Tag, "r.tags"},
    kNodeState,
};

constexpr EntityField kChildEventFields[] = {
    {"status", FieldType::String, "ce.status"},
    {"timestamp", FieldType::Time, "ce.timestamp"},
    {"resource_type", FieldType::String, "ce.resource_type"},
    {"resource_title", FieldType::String, "ce.resource_title"},
    {"property", FieldType::String, "ce.property"},
    {"corrective_change", FieldType::Boolean, "ce.corrective_change"},
    {"new_value", FieldType::String, "ce.new_value"},
    {"old_value", FieldType::String, "ce.old_value"},
    {"message", FieldType::String, "ce.message"},
    {"file", FieldType::String, "ce.file"},
    {"line", FieldType::Number, "ce.line"},
    {"containment_path", FieldType::Strings, "ce.containment_path"},
    {"containing_class", FieldType::String, "ce.containing_class"},
    {"name", FieldType::String, "ce.name"},
};
constexpr Children kChildEvents{kChildEventFields, "events ce WHERE ce.report_id = p.id ORDER BY ce.position"};

constexpr EntityField kReportsFields[] = {
    kCertname,
    {"hash", FieldType::String, "p.hash"},
    {"environment", FieldType::String, "p.environment"},
    {"status", FieldType::String, "p.status"},
    {"noop", FieldType::Boolean, "p.noop"},
    {"noop_pending", FieldType::Boolean, "p.noop_pending"},
    {"corrective_change", FieldType::Boolean, "p.corrective_change"},
    {"start_time", FieldType::Time, "p.start_time"},
    {"end_time", FieldType::Time, "p.end_time"},
    {"receive_time", FieldType::Time, "p.receive_time"},
    {"producer_timestamp", FieldType::Time, "p.producer_timestamp"},
    {"producer", FieldType::String, "p.producer"},
    {"puppet_version", FieldType::String, "p.puppet_version"},
    {"report_format", FieldType::Number, "p.report_format"},
    {"configuration_version", FieldType::String, "p.configuration_version"},
    {"transaction_uuid", FieldType::String, "p.transaction_uuid"},
    {"catalog_uuid", FieldType::String, "p.catalog_uuid"},
    {"code_id", FieldType::String, "p.code_id"},
    {"job_id", FieldType::String, "p.job_id"},
    {"cached_catalog_status", FieldType::String, "p.cached_catalog_status"},
    {"type", FieldType::String, "CAST('agent' AS TEXT)", Quirk::Any},
    {"metrics", FieldType::Attachment, "CAST(p.metrics AS TEXT)", Quirk::None, "'/reports/' || p.hash || '/metrics'"},
    {"logs", FieldType::Attachment, "CAST(p.logs AS TEXT)", Quirk::None, "'/reports/' || p.hash || '/logs'"},
    {"resource_events", FieldType::Attachment, "", Quirk::None, "'/reports/' || p.hash || '/events'", &kChildEvents},
    {"latest_report?", FieldType::Latest, "p.id = n.latest_report_id"},
    kNodeState,
};

constexpr EntityField kEventsFields[] = {
    kCertname,
    {"environment", FieldType::String, "p.environment"},
    {"status", FieldType::String, "e.status"},
    {"timestamp", FieldType::Time, "e.timestamp"},
    {"resource_type", FieldType::String, "e.resource_type"},
    {"resource_title", FieldType::String, "e.resource_title"},
    {"property", FieldType::String, "e.property"},
    {"name", FieldType::String, "e.name"},
    {"old_value", FieldType::String, "e.old_value", Quirk::JsonValue},
    {"new_value", FieldType::String, "e.new_value", Quirk::JsonValue},
    {"message", FieldType::String, "e.message"},
    {"corrective_change", FieldType::Boolean, "e.corrective_change"},
    {"file", FieldType::String, "e.file"},
    {"line", FieldType::Number, "e.line"},
    {"containing_class", FieldType::String, "e.containing_class"},
    {"containment_path", FieldType::Strings, "e.containment_path"},
    {"report", FieldType::String, "p.hash"},
    {"configuration_version", FieldType::String, "p.configuration_version"},
    {"run_start_time", FieldType::Time, "p.start_time"},
    {"run_end_time", FieldType::Time, "p.end_time"},
    {"report_receive_time", FieldType::Time, "p.receive_time"},
    {"latest_report?", FieldType::Latest, "e.report_id = n.latest_report_id"},
    kNodeState,
};

constexpr bool kOptional = true;

constexpr Table kNodeTables[] = {{"nodes n"}};
constexpr Source kNodes{.tables = kNodeTables, .order = "n.certname", .node_id = "n.id", .row_id = "n.id"};

constexpr Table kFactsetTables[] = {{"nodes n", "n.facts_timestamp IS NOT NULL"},
                                    {"factsets s", "s.node_id = n.id", kOptional}};
constexpr Source kFactsets{
    .tables = kFactsetTables, .order = "n.certname", .node_id = "n.id", .row_id = "n.id", .fixed_order = true};

constexpr Table kCatalogTables[] = {{"nodes n", "n.catalog_timestamp IS NOT NULL"},
                                    {"catalogs g", "g.node_id = n.id", kOptional}};
constexpr Source kCatalogs{
    .tables = kCatalogTables, .order = "n.certname", .node_id = "n.id", .row_id = "n.id", .fixed_order = true};

constexpr Table kLeafTables[] = {{"facts f"}, {"nodes n", "n.id = f.node_id", kOptional}, {"{leaves} l"}};
constexpr Source kFacts{
    .tables = std::span(kLeafTables).first(2), .order = "n.certname, f.name", .node_id = "f.node_id"};
constexpr Source kLeaves{.tables = kLeafTables, .order = "n.certname, f.name, l.key", .node_id = "f.node_id"};

constexpr Table kFactPathTables[] = {
    {"(SELECT DISTINCT f.name, l.key AS path, CASE substr(CAST(l.value AS TEXT), 1, 1) WHEN '\"' THEN 'string' "
     "WHEN 't' THEN 'boolean' WHEN 'f' THEN 'boolean' WHEN 'n' THEN 'null' ELSE "
     "CASE WHEN CAST(l.value AS TEXT) LIKE '%.%' THEN 'float' ELSE 'integer' END END AS type "
     "FROM (SELECT DISTINCT name, value FROM facts) f, {leaves} l) k"}};
constexpr Source kFactPaths{.tables = kFactPathTables, .order = "k.path, k.type"};

constexpr Table kFactNameTables[] = {{"{fact names} k"}};
constexpr Source kFactNames{.tables = kFactNameTables, .order = "k.name"};
constexpr Table kEnvironmentTables[] = {{"environments k"}};
constexpr Source kEnvironments{.tables = kEnvironmentTables, .order = "k.name"};
constexpr Table kProducerTables[] = {{"producers k"}};
constexpr Source kProducers{.tables = kProducerTables, .order = "k.name"};

constexpr Table kPackageTables[] = {{"(SELECT DISTINCT package_name, version, provider FROM node_packages) k"}};
constexpr Source kPackages{.tables = kPackageTables, .order = "k.package_name, k.version, k.provider"};
constexpr Table kNodePackageTables[] = {{"node_packages k"}, {"nodes n", "n.id = k.node_id", kOptional}};
constexpr Source kNodePackages{
    .tables = kNodePackageTables, .order = "n.certname, k.package_name, k.version, k.provider", .node_id = "k.node_id"};

constexpr Table kInputTables[] = {{"catalog_inputs i", "{length}(i.inputs) > 0"},
                                  {"nodes n", "n.id = i.node_id", kOptional},
                                  {"{items}(i.inputs) x"}};
constexpr Source kInputs{.tables = std::span(kInputTables).first(2), .order = "n.certname", .node_id = "i.node_id"};
constexpr Source kInputContents{.tables = kInputTables,
                                .order = "n.certname, (x.value ->> 0) {bytewise}, (x.value ->> 1) {bytewise}",
                                .node_id = "i.node_id"};

constexpr Table kEdgeTables[] = {{"nodes n"},
                                 {"catalogs g", "g.node_id = n.id"},
                                 {"{items}(g.all_edges) x"},
                                 {"resources a", "a.id = CAST(x.value ->> 0 AS BIGINT)", kOptional},
                                 {"resources b", "b.id = CAST(x.value ->> 1 AS BIGINT)", kOptional}};
constexpr Source kEdges{.tables = kEdgeTables,
                        .order = "n.certname, a.type, a.title, b.type, b.title, x.value ->> 2",
                        .node_id = "n.id",
                        .fixed_order = true};

// SQLite has no statistics here. Left to itself it may test a shared resource once for each node that has it, or try
// every resource of a type with every node of a list. The order is fixed, and `+` rules out the second plan.
constexpr std::string_view kResourceOrder = "n.certname, r.type, r.title";
constexpr Table kResourceTables[] = {
    {"resources r"}, {"catalog_resources c", "c.resource_id = r.id"}, {"nodes n", "n.id = {+}c.node_id", kOptional}};
constexpr Source kResources{
    .tables = kResourceTables, .order = kResourceOrder, .node_id = "{+}c.node_id", .fixed_order = true};
constexpr Table kResourceByNodeTables[] = {
    {"nodes n"}, {"catalog_resources c", "c.node_id = n.id"}, {"resources r", "r.id = c.resource_id", kOptional}};
constexpr Source kResourcesByNode{
    .tables = kResourceByNodeTables, .order = kResourceOrder, .node_id = "n.id", .fixed_order = true};
constexpr Table kResourceCountTables[] = {{"nodes n", "n.resource_count > 0"}};
constexpr Source kResourceCounts{
    .tables = kResourceCountTables, .node_id = "n.id", .count = "coalesce(sum(n.resource_count), 0)"};

constexpr Table kReportTables[] = {{"reports p"}, {"nodes n", "n.id = p.node_id", kOptional}};
constexpr Source kReports{.tables = kReportTables,
                          .order = "n.certname, p.producer_timestamp, p.id",
                          .node_id = "p.node_id",
                          .report_id = "p.id",
                          .row_id = "p.id"};
constexpr Table kLatestReportTables[] = {{"nodes n"}, {"reports p", "p.id = n.latest_report_id"}};
constexpr Source kLatestReports{.tables = kLatestReportTables,
                                .order = "n.certname",
                                .node_id = "n.id",
                                .report_id = "p.id",
                                .row_id = "n.id",
                                .fixed_order = true};

constexpr Table kEventTables[] = {
    {"events e"}, {"reports p", "p.id = e.report_id", kOptional}, {"nodes n", "n.id = p.node_id", kOptional}};
constexpr Source kEvents{.tables = kEventTables,
                         .order = "n.certname, p.producer_timestamp, p.id, e.position",
                         .node_id = "p.node_id",
                         .report_id = "e.report_id"};
constexpr Table kLatestEventTables[] = {
    {"nodes n"}, {"events e", "e.report_id = n.latest_report_id"}, {"reports p", "p.id = e.report_id", kOptional}};
constexpr Source kLatestEvents{.tables = kLatestEventTables,
                               .order = "n.certname, e.position",
                               .node_id = "n.id",
                               .report_id = "e.report_id",
                               .fixed_order = true};

bool is_field_of_node(const Field& field) {
  return field.name == "certname" || field.name == "environment" || field.name == "node_state";
}

bool is_only_about_node(const Condition& condition) {
  return std::ranges::all_of(condition.operands, is_only_about_node) &&
         std::ranges::all_of(condition.fields, is_field_of_node);
}

bool only_counts_by_node(const Query& query) {
  const auto suits = [](const Column& column) {
    return column.function.empty() ? is_field_of_node(column.field) : column.field.name.empty();
  };
  return query.summarises() && std::ranges::all_of(query.columns, suits) && std::ranges::all_of(query.groups, suits) &&
         std::ranges::all_of(query.order, suits, &Ordering::column);
}

const Source* resources_shortcut(const Query& query) {
  if (!query.filter || is_only_about_node(*query.filter)) {
    return only_counts_by_node(query) ? &kResourceCounts : &kResourcesByNode;
  }
  const auto narrows = [&](std::string_view field) {
    return required_test(query, [&](const Condition& condition) {
             return condition.fields.empty() ? condition.query && field == "certname"
                                             : condition.fields[0].name == field;
           }) != nullptr;
  };
  const bool nodes_first = required_value(query, "certname") != nullptr || (narrows("certname") && !narrows("type"));
  return nodes_first ? &kResourcesByNode : nullptr;
}

/// Whether it is about each node's latest report, and does not name the report.
bool wants_latest(const Query& query, std::string_view hash_field) {
  const Condition* latest = required_value(query, "latest_report?");
  return latest != nullptr && latest->value.truthy() && required_value(query, hash_field) == nullptr;
}

const Source* reports_shortcut(const Query& query) { return wants_latest(query, "hash") ? &kLatestReports : nullptr; }
const Source* events_shortcut(const Query& query) { return wants_latest(query, "report") ? &kLatestEvents : nullptr; }
const Source* leaves_shortcut(const Query& query) { return required_leaf(query) != nullptr ? &kFacts : nullptr; }

const Condition* required_within(const Condition& condition, FunctionRef<bool(const Condition&)> wanted) {
  if (condition.test != Condition::Test::And) return wanted(condition) ? &condition : nullptr;
  for (const Condition& operand : condition.operands) {
    if (const Condition* found = required_within(operand, wanted)) return found;
  }
  return nullptr;
}

constexpr Entity kEntities[] = {
    {"nodes", kNodesFields, kNodes},
    {"inventory", kInventoryFields, kFactsets},
    {"facts", kFactsFields, kFacts},
    {"resources", kResourcesFields, kResources, resources_shortcut},
    {"reports", kReportsFields, kReports, reports_shortcut},
    {"events", kEventsFields, kEvents, events_shortcut},
    {"catalogs", kCatalogsFields, kCatalogs},
    {"catalog_inputs", kCatalogInputsFields, kInputs},
    {"catalog_input_contents", kCatalogInputContentsFields, kInputContents},
    {"edges", kEdgesFields, kEdges},
    {"environments", kNameFields, kEnvironments},
    {"fact_contents", kFactContentsFields, kLeaves, leaves_shortcut},
    {"fact_names", kNameFields, kFactNames},
    {"fact_paths", kFactPathsFields, kFactPaths},
    {"factsets", kFactsetsFields, kFactsets},
    {"packages", std::span(kPackageInventoryFields).subspan(1, 3), kPackages},
    {"package_inventory", kPackageInventoryFields, kNodePackages},
    {"producers", kNameFields, kProducers},
};

}  // namespace

std::span<const Entity> all_entities() { return kEntities; }

const Condition* required_test(const Query& query, FunctionRef<bool(const Condition&)> wanted) {
  return query.filter ? required_within(*query.filter, wanted) : nullptr;
}

const Condition* required_value(const Query& query, std::string_view field) {
  return required_test(query, [&](const Condition& condition) {
    return condition.test == Condition::Test::Equal && !condition.call && condition.fields[0].name == field;
  });
}

const Condition* required_leaf(const Query& query) {
  const Condition* path = query.entity == "fact_contents" ? required_value(query, "path") : nullptr;
  if (path == nullptr || !path->value.is_array()) return nullptr;
  const Array& steps = path->value.as_array();
  const bool keys = !steps.empty() && steps.size() <= kMostNesting && std::ranges::all_of(steps, &Value::is_string);
  return keys ? path : nullptr;
}

}  // namespace bunraku::pql
