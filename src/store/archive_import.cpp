#include "store/archive_import.h"

#include <sys/stat.h>

#include <algorithm>

#include "catalog/wire.h"
#include "store/commands.h"
#include "store/uptime.h"
#include "support/log.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/tar_reader.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr std::string_view kArchiveRoot = "puppetdb-bak/";

struct ArchiveDirectory {
  std::string_view name;
  std::string_view command;  ///< As the metadata spells it.
};

constexpr ArchiveDirectory kArchiveDirectories[] = {
    {"facts/", "replace_facts"},
    {"catalogs/", "replace_catalog"},
    {"reports/", "store_report"},
    {"catalog_inputs/", "replace_catalog_inputs"},
    {"configure_expiration/", "configure_expiration"},
};

class ArchiveImporter {
 public:
  ArchiveImporter(Store& store, const Retention& retention, TarReader& archive)
      : store_(store), retention_(retention), archive_(archive) {}

  ImportCounts run(FunctionRef<void(int)> progress) {
    int members = 0;
    while (const std::optional<TarReader::Entry> entry = archive_.next_entry()) {
      if (S_ISDIR(entry->mode)) continue;
      take_member(std::string(without_prefix(entry->path, "./")));
      ++members;
      if (batch_bytes_ < kImportBatchBytes) continue;
      store_batch();
      progress(members);
    }
    if (!has_nodes_) {
      throw archive_.invalid("it has no facts, catalogs or reports of PuppetDB's")
          .note(
              "PuppetDB 7.12 exports nothing, and does not say so, while it has a deactivated node; delete those "
              "first");
    }
    store_batch();
    return counts_;
  }

 private:
  void take_member(const std::string& path) {
    // An export that was unpacked and packed again may lack its root, and on macOS gains a "._" file beside each.
    if (path.starts_with("._") || contains(path, "/._")) return;
    const std::string_view name = without_prefix(path, kArchiveRoot);
    const ArchiveDirectory* directory = find_where(kArchiveDirectories, [&](const ArchiveDirectory& one) {
      return name.starts_with(one.name) && name.ends_with(".json");
    });
    if (directory == nullptr && name != "export-metadata.json") {
      log::warning(fmt::format("Skipped {}, which is no part of an export", printable(path)));
      return;
    }
    const std::string json = member_contents(path);
    if (directory == nullptr) return take_metadata(parse_json(json, path));
    has_nodes_ = true;
    batch_bytes_ += json.size();
    try {
      const int64_t version = versions_.get(directory->command).integer_or(newest_command_version(directory->command));
      batch_.push_back(
          read_command(directory->command, version, parse_json(json, "", {.max_nesting = kDeepestCatalogNesting})));
    } catch (const Error& error) {
      if (error.name() == kCommandUnsupported) {
        log::warning_once(error.message(),
                          fmt::format("Skipped {} and any like it: {}", printable(path), error.message()));
        return;
      }
      log::error(printable(fmt::format("Could not import {}: {}", path, error.summary())));
      ++counts_.failures;
    }
  }

  std::string member_contents(const std::string& path) {
    std::string contents;
    for (std::string_view piece; !(piece = archive_.read_some()).empty();) {
      if (contents.append(piece).size() <= kLargestImportedDocument) continue;
      throw archive_.invalid(fmt::format("{} is larger than {} MiB", printable(path), kLargestImportedDocument >> 20));
    }
    return contents;
  }

  void take_metadata(const Value& metadata) {
    versions_ = metadata.get("command_versions");
    for (const ArchiveDirectory& directory : kArchiveDirectories) {
      const Value version = versions_.get(directory.command);
      if (!version.is_undef()) check_command_version(directory.command, version.integer_or());
    }
  }

  /// Members are parsed outside the transaction, which leaves gaps in which a running server can write.
  void store_batch() {
    if (batch_.empty()) return;
    // A store with no record of uptime would work one out from the reports, and might drop some in its first sweep.
    if (read_uptime(store_).empty()) store_.mark_uptime(retention_, epoch_millis(), 0);
    const ImportCounts before = counts_;
    store_.batch([&] {
      counts_ = before;
      for (const StoreCommand& command : batch_) count(command, run_command(store_, command, Sender::Import));
    });
    batch_.clear();
    batch_bytes_ = 0;
  }

  void count(const StoreCommand& command, bool stored) {
    if (std::holds_alternative<NodeFacts>(command.body)) ++(stored ? counts_.facts : counts_.outdated_facts);
    if (std::holds_alternative<ReportCommand>(command.body)) ++(stored ? counts_.reports : counts_.known_reports);
    if (std::holds_alternative<CatalogCommand>(command.body)) ++counts_.catalogs;
  }

  Store& store_;
  const Retention& retention_;
  TarReader& archive_;
  Value versions_;
  bool has_nodes_ = false;
  std::vector<StoreCommand> batch_;
  size_t batch_bytes_ = 0;
  ImportCounts counts_;
};

}  // namespace

ImportCounts import_archive(Store& store, const Retention& retention, TarReader& archive,
                            FunctionRef<void(int members)> progress) {
  return ArchiveImporter(store, retention, archive).run(progress);
}

}  // namespace bunraku
