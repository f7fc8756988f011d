#include "store/query/entities.h"

#include "store/query/syntax.h"
#include "store/rows.h"

namespace bunraku::pql {
namespace {

using Quirk = EntityField::Quirk;

constexpr EntityField kCertname{"certname", FieldType::String, "n.certname"};
constexpr EntityField kNodeState{"node_state", FieldType::NodeState, kActiveNode};
constexpr EntityField kLatest{"latest_report?", FieldType::Latest, "p.id = n.latest_report_id"};
// Only Puppet Enterprise's PuppetDB fills these fields in.
constexpr std::string_view kCorrectiveChange = "CAST(NULL AS BOOLEAN)";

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
    {"latest_report_corrective_change", FieldType::Boolean, kCorrectiveChange},
    {"latest_report_hash", FieldType::String, "n.latest_report_hash"},
    {"latest_report_job_id", FieldType::String, "n.latest_report_job_id"},
    {"cached_catalog_status", FieldType::String, "n.cached_catalog_status"},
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

constexpr EntityField kReportsFields[] = {
    kCertname,
    {"hash", FieldType::String, "p.hash"},
    {"environment", FieldType::String, "p.environment"},
    {"status", FieldType::String, "p.status"},
    {"noop", FieldType::Boolean, "p.noop"},
    {"noop_pending", FieldType::Boolean, "p.noop_pending"},
    {"corrective_change", FieldType::Boolean, kCorrectiveChange},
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
    {"metrics", FieldType::Attachment, "p.hash || CAST(p.metrics AS TEXT)"},
    {"logs", FieldType::Attachment, "p.hash || CAST(p.logs AS TEXT)"},
    {"resource_events", FieldType::Events, "p.hash"},
    kLatest,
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
    {"corrective_change", FieldType::Boolean, kCorrectiveChange},
    {"file", FieldType::String, "e.file"},
    {"line", FieldType::Number, "e.line"},
    {"containing_class", FieldType::String, "e.containing_class"},
    {"containment_path", FieldType::Strings, "e.containment_path"},
    {"report", FieldType::String, "p.hash"},
    {"configuration_version", FieldType::String, "p.configuration_version"},
    {"run_start_time", FieldType::Time, "p.start_time"},
    {"run_end_time", FieldType::Time, "p.end_time"},
    {"report_receive_time", FieldType::Time, "p.receive_time"},
    kLatest,
    kNodeState,
};

/// SQLite has no statistics here. Left to itself it may test a shared resource once for each node that has it, or try
/// every resource of a type with every node of a list. CROSS JOIN fixes the order, and `+` rules out the second plan.
std::string_view resource_tables_for_sqlite(const Query& query) {
  const auto narrows = [&](std::string_view field, bool to_one) {
    const auto is_about_field = [&](const Condition& condition) {
      if (to_one && condition.test != Condition::Test::Equal) return false;
      return condition.fields.empty() ? condition.query && field == "certname" : condition.fields[0].name == field;
    };
    return required_test(query, is_about_field) != nullptr;
  };
  const bool nodes_first = narrows("certname", true) || (narrows("certname", false) && !narrows("type", false));
  return nodes_first ? "nodes n CROSS JOIN catalog_resources c ON c.node_id = n.id "
                       "CROSS JOIN resources r ON r.id = c.resource_id"
                     : "resources r CROSS JOIN catalog_resources c ON c.resource_id = r.id "
                       "CROSS JOIN nodes n ON n.id = +c.node_id";
}

const Condition* required_within(const Condition& condition, FunctionRef<bool(const Condition&)> wanted) {
  if (condition.test != Condition::Test::And) return wanted(condition) ? &condition : nullptr;
  for (const Condition& operand : condition.operands) {
    if (const Condition* found = required_within(operand, wanted)) return found;
  }
  return nullptr;
}

constexpr Entity kEntities[] = {
    {"nodes", "nodes n", "n.certname", kNodesFields, "n.id"},
    {"inventory", "nodes n JOIN factsets s ON s.node_id = n.id", "n.certname", kInventoryFields, "n.id"},
    {"facts", "facts f JOIN nodes n ON n.id = f.node_id", "n.certname, f.name", kFactsFields, "n.id"},
    {"resources", "resources r JOIN catalog_resources c ON c.resource_id = r.id JOIN nodes n ON n.id = c.node_id",
     "n.certname, r.type, r.title", kResourcesFields, "n.id", "", resource_tables_for_sqlite},
    {"reports", "reports p JOIN nodes n ON n.id = p.node_id", "n.certname, p.producer_timestamp, p.id", kReportsFields,
     "n.id", "p.id"},
    {"events", "events e JOIN reports p ON p.id = e.report_id JOIN nodes n ON n.id = p.node_id",
     "n.certname, p.producer_timestamp, p.id, e.position", kEventsFields, "n.id", "p.id"},
    {"catalogs"},
    {"catalog_inputs"},
    {"edges"},
    {"environments"},
    {"fact_contents"},
    {"fact_names"},
    {"fact_paths"},
    {"factsets"},
    {"packages"},
    {"package_inventory"},
    {"producers"},
};

}  // namespace

std::span<const Entity> all_entities() { return kEntities; }

const Condition* required_test(const Query& query, FunctionRef<bool(const Condition&)> wanted) {
  return query.filter ? required_within(*query.filter, wanted) : nullptr;
}

}  // namespace bunraku::pql
