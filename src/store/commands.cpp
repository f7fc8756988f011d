#include "store/commands.h"

#include <algorithm>

#include "store/command_fields.h"
#include "store/documents.h"
#include "store/facts_directory.h"
#include "store/packages.h"
#include "store/rows.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku {
namespace {

StoreCommand::Body read_facts_command(const CommandFields& payload, int64_t /*version*/) {
  Hash values = payload.required("values", Kind::Hash).as_hash();
  for (const auto& fact : values) {
    if (storable_text(fact.key.as_string()).size() > kLongestStoredName)
      throw payload.invalid("values", fmt::format("has a name that is over {} bytes long", kLongestStoredName));
  }
  if (const Value packages = payload.nullable("package_inventory", Kind::Array); !packages.is_undef()) {
    if (!std::ranges::all_of(packages.as_array(), is_package_entry))
      throw payload.invalid("package_inventory", "must give each package as a short name, version and provider");
    values.set(kPackagesFact, Value::hash({{"packages", packages}}));
  }
  // The server that sends this has seen the node's certificate, and has put what it says under `trusted`.
  return with_trusted_apart({.node = payload.text("certname"),
                             .environment = payload.name("environment").string_or(),
                             .facts = Value::hash(std::move(values)),
                             .time = payload.time("producer_timestamp"),
                             .producer = payload.name("producer").string_or()});
}

StoreCommand::Body read_inputs_command(const CommandFields& payload, int64_t /*version*/) {
  std::vector<std::vector<std::string>> inputs;
  for (const Value& input : payload.required("inputs", Kind::Array).array_or_empty()) {
    if (!input.is_array() || input.as_array().size() != 2 || !std::ranges::all_of(input.as_array(), &Value::is_string))
      throw payload.invalid("inputs", "must give each input as a type and a name");
    inputs.push_back(listed_strings(input));
  }
  sort_unique(inputs);
  return CatalogInputs{.node = payload.text("certname"),
                       .catalog_uuid = payload.text("catalog_uuid"),
                       .inputs = array_from(inputs, Value::strings),
                       .time = payload.time_or_now("producer_timestamp")};
}

StoreCommand::Body read_expiration_command(const CommandFields& payload, int64_t /*version*/) {
  return ExpirationCommand{.expires = payload.object("expire").required("facts", Kind::Boolean).truthy(),
                           .time = payload.time_or_now("producer_timestamp")};
}

StoreCommand::Body read_deactivation_command(const CommandFields& payload, int64_t /*version*/) {
  return DeactivationCommand{payload.time_or_now("producer_timestamp")};
}

struct CommandKind {
  std::string_view name;
  int64_t oldest;
  int64_t newest;
  StoreCommand::Body (*read)(const CommandFields& payload, int64_t version);
};

constexpr CommandKind kCommandKinds[] = {
    {"configure expiration", 1, 1, read_expiration_command},
    {"deactivate node", 3, 3, read_deactivation_command},
    {"replace catalog", 6, 9, read_catalog_command},
    {"replace catalog inputs", 1, 1, read_inputs_command},
    {"replace facts", 4, 5, read_facts_command},
    {"store report", 5, 8, read_report_command},
};

const CommandKind& command_kind(std::string_view name) {
  const auto* kind = std::ranges::find(kCommandKinds, replace_all(name, "_", " "), &CommandKind::name);
  if (kind != std::end(kCommandKinds)) return *kind;
  throw Error(kCommandInvalid, "the command must be one of: {}",
              join(strings_of(kCommandKinds, &CommandKind::name), ", "));
}

struct CommandRunner {
  Store& store;
  std::string_view node;
  Sender sender;

  bool operator()(const NodeFacts& facts) const { return store.put_facts(facts, sender); }
  bool operator()(const CatalogCommand& sent) const {
    store.put_catalog(sent.catalog, sent.transaction_uuid, sent.time, sender, sent.details);
    return true;
  }
  /// An archive does not say when PuppetDB got a report, which will have been just after it was sent.
  bool operator()(ReportCommand report) const {
    const EpochMillis sent = column_time(report.fields.get("producer_timestamp"));
    const EpochMillis received = sender == Sender::Import ? std::min(sent, epoch_millis()) : epoch_millis();
    return store.put_report_document(report.fields.set("receive_time", time_column(received)), sender);
  }
  /// PuppetDB too keeps the last inputs if it is sent none.
  bool operator()(const CatalogInputs& inputs) const {
    if (!inputs.inputs.as_array().empty()) store.put_catalog_inputs(inputs, sender);
    return true;
  }
  bool operator()(const ExpirationCommand& sent) const {
    store.put_expiration(node, sent.expires, sent.time, sender);
    return true;
  }
  bool operator()(const DeactivationCommand& sent) const { return store.deactivate_as_of(node, sent.time); }
};

}  // namespace

int64_t newest_command_version(std::string_view name) { return command_kind(name).newest; }

void check_command_version(std::string_view name, int64_t version) {
  const CommandKind& kind = command_kind(name);
  if (version >= kind.oldest && version <= kind.newest) return;
  throw Error(
      kCommandInvalid, "the version of '{}' must be {}, and is {}", kind.name,
      kind.oldest == kind.newest ? std::to_string(kind.oldest) : fmt::format("{} to {}", kind.oldest, kind.newest),
      version);
}

StoreCommand read_command(std::string_view name, int64_t version, const Value& payload) {
  check_command_version(name, version);
  const CommandFields fields(payload, "");
  std::string node = fields.text("certname");
  try {
    check_node_name(node);
  } catch (const Error& error) {
    throw fields.invalid("certname", "is invalid: " + error.message());
  }
  return {std::move(node), command_kind(name).read(fields, version)};
}

bool run_command(Store& store, const StoreCommand& command, Sender sender) {
  return std::visit(CommandRunner{store, command.node, sender}, command.body);
}

}  // namespace bunraku
