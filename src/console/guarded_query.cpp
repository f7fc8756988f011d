#include "console/guarded_query.h"

#include "catalog/node_store.h"
#include "console/secrets.h"
#include "support/string_map.h"
#include "support/text.h"

// Recursion here follows the tree, whose depth the parser limits.
namespace bunraku::console {
namespace {

using Test = pql::Condition::Test;

/// An entity that is in neither list is refused, so that a new one cannot leak.
constexpr std::string_view kOpenEntities[] = {"nodes",
                                              "inventory",
                                              "facts",
                                              "fact_contents",
                                              "fact_names",
                                              "fact_paths",
                                              "factsets",
                                              "environments",
                                              "packages",
                                              "package_inventory",
                                              "producers",
                                              "catalog_inputs",
                                              "catalog_input_contents"};
constexpr std::string_view kGuardedEntities[] = {"resources", "events", "reports", "edges", "catalogs"};

/// The fields of those that may quote a hidden value.
constexpr std::string_view kTellingFields[] = {
    "title",     "tag",       "tags",    "parameters", "resource",        "resource_title", "containment_path",
    "old_value", "new_value", "message", "logs",       "resource_events", "source_title",   "target_title",
    "edges"};

bool is_telling(const pql::Column& column) { return contains(kTellingFields, column.field.name); }

bool tests_telling_field(const pql::Condition& condition) {
  return std::ranges::any_of(condition.operands, tests_telling_field) ||
         std::ranges::any_of(condition.fields,
                             [](const pql::Field& one) { return contains(kTellingFields, one.name); });
}

bool uses_telling_field(const pql::Query& query) {
  return std::ranges::any_of(query.columns, is_telling) || std::ranges::any_of(query.groups, is_telling) ||
         std::ranges::any_of(query.order, is_telling, &pql::Ordering::column) ||
         (query.filter && tests_telling_field(*query.filter));
}

bool tests_only_nodes(const pql::Condition& condition) {
  const auto is_of_node = [](const pql::Field& one) { return one.name == "certname" || one.name == "environment"; };
  return std::ranges::all_of(condition.operands, tests_only_nodes) && std::ranges::all_of(condition.fields, is_of_node);
}

void leave_out(pql::Query& query, pql::Condition unwanted) {
  pql::require(query, {.test = Test::Not, .operands = {std::move(unwanted)}});
}

pql::Condition field_test(std::string_view field, Test test, std::string_view value = "") {
  pql::Condition condition = pql::field_is(field, value);
  condition.test = test;
  return condition;
}

/// A repeated column would come under another key.
void drop_repeated_columns(std::vector<pql::Column>& columns) {
  StringSet seen;
  std::erase_if(columns,
                [&](const pql::Column& one) { return one.function.empty() && !seen.insert(one.key()).second; });
}

Value shown_parameters(const Array& path, const Value& value, const Secrets& secrets) {
  if (path.empty()) {
    Hash shown;
    for (const auto& [name, item] : value.hash_or_empty())
      shown.set(name, secrets.stored_parameter(name.string_or(), item));
    return Value::hash(std::move(shown));
  }
  // A pattern may lead to any key.
  if (std::ranges::any_of(path, &Value::is_container)) return Value::string(kHidden);
  const Value* secret = find_where(path, [](const Value& step) { return is_secret_name(step.string_or()); });
  return secrets.stored_parameter((secret != nullptr ? *secret : path.front()).string_or(), value);
}

Value shown_field(const pql::Query& query, const std::string& key, const Value& value, const Secrets& secrets) {
  const auto* column = find_where(query.columns, [&](const pql::Column& one) { return one.key() == key; });
  if (key.starts_with("parameters")) {
    if (column == nullptr && key != "parameters") return Value::string(kHidden);
    return shown_parameters(column != nullptr ? column->field.path : Array(), value, secrets);
  }
  // A digest of the parameters, against which a guess could be tried.
  if (key == "resource") return Value::string(kHidden);
  return contains(kTellingFields, key) ? secrets.data(value) : value;
}

}  // namespace

GuardedQuery::GuardedQuery(std::string_view text) : text_(text), query_(pql::parse(text)) {
  drop_repeated_columns(query_.columns);
  guard(query_, true);
  reads_catalogs_ = contains(kGuardedEntities, query_.entity) &&
                    (query_.columns.empty() || std::ranges::any_of(query_.columns, is_telling));
  const auto is_certname = [](const pql::Column& column) { return column.key() == "certname"; };
  adds_certname_ = reads_catalogs_ && !query_.columns.empty() && std::ranges::none_of(query_.columns, is_certname);
  // One node of a group stands for all, since they have the same text.
  if (adds_certname_) query_.columns.push_back(pql::column_named("certname"));
  if (adds_certname_ && query_.summarises()) query_.columns.back().function = "max";
}

void GuardedQuery::check_use(const pql::Field& field, std::string_view entity) const {
  const bool is_plain = field.path.size() == 1 && is_plain_parameter(field.path[0].string_or());
  const bool tells = entity == "resources" && (field.name == "resource" || (field.name == "parameters" && !is_plain));
  if (!tells) return;
  throw pql::pointing_at(Error("query-hidden",
                               "the console does not test, sort or group by '{}', since that could "
                               "reveal a hidden value",
                               field.text),
                         text_, field.position)
      .note("it does for plain parameters, such as ensure, owner and mode; `bunraku query` does for all");
}

void GuardedQuery::guard(pql::Condition& condition, std::string_view entity) {
  for (pql::Condition& operand : condition.operands) guard(operand, entity);
  for (const pql::Field& field : condition.fields) {
    const bool asks_if_set =
        (condition.test == Test::IsNull || condition.test == Test::IsNotNull) && field.path.size() <= 1;
    if (!asks_if_set) check_use(field, entity);
  }
  if (!condition.query) return;
  auto inner = std::make_shared<pql::Query>(*condition.query);
  guard(*inner, false);
  condition.query = std::move(inner);
}

void GuardedQuery::guard(pql::Query& query, bool is_outermost) {
  if (!contains(kOpenEntities, query.entity) && !contains(kGuardedEntities, query.entity)) {
    std::vector<std::string> known(std::begin(kOpenEntities), std::end(kOpenEntities));
    known.insert(known.end(), std::begin(kGuardedEntities), std::end(kGuardedEntities));
    throw pql::pointing_at(Error("query-entity", "there is no entity '{}'", query.entity), text_, query.position)
        .suggest(query.entity, known)
        .note("the entities are " + join(known, ", "));
  }
  const auto is_resources = [](const pql::Column& column) { return column.field.name == "resources"; };
  if (is_outermost && query.entity == "catalogs" &&
      (query.columns.empty() || std::ranges::any_of(query.columns, is_resources))) {
    throw pql::pointing_at(Error("query-hidden", "the console does not show whole catalogs"), text_, query.position)
        .note("name other fields, as in catalogs[certname, version] {}, or ask the entity resources");
  }
  for (const pql::Column& column : query.columns) {
    if (!is_outermost || query.summarises() || !column.function.empty()) check_use(column.field, query.entity);
    // The result may come from any node of the group.
    if (!column.function.empty() && column.function != "count" && is_telling(column) && column.field.path.empty()) {
      throw pql::pointing_at(
          Error("query-hidden", "the console does not take {}() of '{}', which could be a hidden value",
                column.function, column.field.text),
          text_, column.position);
    }
  }
  for (const pql::Column& column : query.groups) check_use(column.field, query.entity);
  for (const pql::Ordering& key : query.order) check_use(key.column.field, query.entity);
  if (query.filter) guard(*query.filter, query.entity);

  if (!uses_telling_field(query) && !(is_outermost && query.columns.empty())) return;
  if (query.entity == "resources") {
    // Otherwise the test of tags would have the store sort every node's resources, to give the first few.
    const bool lists_by_node =
        !query.summarises() && query.order.empty() && (!query.filter || tests_only_nodes(*query.filter));
    if (lists_by_node) pql::require(query, field_test("certname", Test::IsNotNull));
    leave_out(query, field_test("tag", Test::Match, fmt::format("^{}", kDecryptedTagPrefix)));
    omission_ = "Exports with decrypted values are left out.";
  } else if (query.entity == "events") {
    leave_out(query, {.operands = {field_test("property", Test::IsNotNull),
                                   field_test("property", Test::Match, secret_name_pattern())}});
    omission_ = "Events of properties such as password are left out.";
  }
}

Array GuardedQuery::rows(Store& store, int64_t skipped, int64_t count) const {
  pql::Query part = query_;
  part.limit = std::min(query_.limit.value_or(INT64_MAX) - skipped, count);
  if (*part.limit <= 0) return {};
  part.offset = std::min(query_.offset.value_or(0), INT64_MAX - skipped) + skipped;
  Array rows = store.answer(&part).array_or_empty();
  if (!reads_catalogs_) return rows;
  StringMap<Secrets> by_node;
  for (Value& row : rows) {
    Hash fields = row.hash_or_empty();
    // A second `max` is `max_2`, so that one is known only by coming last.
    const Value node_key = adds_certname_ && query_.summarises() ? fields.keys().back() : Value::string("certname");
    const std::string node = fields.get(node_key).string_or();
    const Secrets& secrets = find_or_make(by_node, node, [&] { return Secrets(store, node); });
    if (adds_certname_) fields.erase(node_key);
    Hash shown;
    for (const auto& [key, value] : fields) shown.set(key, shown_field(query_, key.string_or(), value, secrets));
    row = Value::hash(std::move(shown));
  }
  return rows;
}

}  // namespace bunraku::console
