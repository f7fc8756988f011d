#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/commands.h"
#include "support/error.h"

namespace bunraku {

/// One object in a command's payload. Each accessor throws Error kCommandInvalid for a field of the wrong type. As in
/// PuppetDB's older versions of each command, a field that may be null may also be absent.
class CommandFields {
 public:
  /// `where` is its path, such as "resources[3]", or empty for the payload.
  CommandFields(Value object, std::string where);

  Value any(std::string_view key) const { return object_.get(key); }
  Value required(std::string_view key, Kind kind) const;
  Value nullable(std::string_view key, Kind kind) const;
  std::string text(std::string_view key) const { return required(key, Kind::String).string_or(); }
  std::string text_or_empty(std::string_view key) const { return nullable(key, Kind::String).string_or(); }
  /// A nullable string that is short enough for an index.
  Value name(std::string_view key) const;
  /// Null gives an empty Array.
  Value strings(std::string_view key) const;
  EpochMillis time(std::string_view key) const;
  EpochMillis time_or_now(std::string_view key) const { return any(key).is_undef() ? epoch_millis() : time(key); }

  CommandFields object(std::string_view key) const { return {any(key), path_to(key)}; }
  /// Calls `visit` with each object of a nullable list.
  void each(std::string_view key, FunctionRef<void(const CommandFields&)> visit) const;

  /// `complaint` follows the field's path, as in "must be a string".
  Error invalid(std::string_view key, std::string_view complaint) const;

 private:
  std::string path_to(std::string_view key) const;

  Value object_;
  std::string where_;
};

// The two large commands.
StoreCommand::Body read_catalog_command(const CommandFields& payload, int64_t version);
StoreCommand::Body read_report_command(const CommandFields& payload, int64_t version);

}  // namespace bunraku
