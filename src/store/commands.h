#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "store/store.h"

// PuppetDB's commands, which come over HTTP or as the members of an archive. Reading one checks all of it, and touches
// no store.
namespace bunraku {

inline constexpr const char* kCommandInvalid = "command-invalid";
/// For the report of a plan, which is no node's run.
inline constexpr const char* kCommandUnsupported = "command-unsupported";

struct CatalogCommand {
  Catalog catalog;
  std::string transaction_uuid;
  EpochMillis time = 0;
  CatalogDetails details;
};

struct ReportCommand {
  Hash fields;  ///< As for `report_document`, with PuppetDB's `hash`.
};

struct ExpirationCommand {
  bool expires = true;
  EpochMillis time = 0;
};

struct DeactivationCommand {
  EpochMillis time = 0;
};

struct StoreCommand {
  using Body =
      std::variant<NodeFacts, CatalogCommand, ReportCommand, CatalogInputs, ExpirationCommand, DeactivationCommand>;

  std::string node;
  Body body;
};

/// The newest version of the command `name`, in which an underscore stands for a space. Throws Error kCommandInvalid
/// for an unknown command.
int64_t newest_command_version(std::string_view name);
/// Throws Error kCommandInvalid unless PuppetDB 7 and 8 take this command in this version.
void check_command_version(std::string_view name, int64_t version);

/// Throws Error kCommandInvalid, naming the field but quoting no parameter or fact, or kCommandUnsupported.
StoreCommand read_command(std::string_view name, int64_t version, const Value& payload);

/// `store` keeps nodes in our own tables. False if nothing changed because it has newer facts, or this report, or has
/// heard from the node since it was to be deactivated, or never.
bool run_command(Store& store, const StoreCommand& command, Sender sender);

}  // namespace bunraku
