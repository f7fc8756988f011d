#include "store/import.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "catalog/wire.h"
#include "environment/settings.h"
#include "store/archive_import.h"
#include "store/documents.h"
#include "store/facts_directory.h"
#include "store/puppetdb/puppetdb_store.h"
#include "store/store.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/tar_reader.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// The next few MiB of whole lines, since a file of catalogs may be larger than memory. Empty at the end. `unread`
/// carries the start of a line from one call to the next.
std::string read_some_lines(const Descriptor& file, const std::string& path, std::string& unread) {
  std::string lines = std::exchange(unread, "");
  size_t whole = 0;
  for (char buffer[65536]; whole < kImportBatchBytes;) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), buffer, sizeof buffer));
    if (size < 0) throw system_failure("read", path);
    if (size == 0) return lines;
    const std::string_view piece(buffer, static_cast<size_t>(size));
    if (const size_t last = piece.rfind('\n'); last != std::string_view::npos) whole = lines.size() + last + 1;
    if (lines.append(piece).size() - whole > kLargestImportedDocument) {
      throw Error("file-too-large", "a line of {} is larger than {} MiB", path, kLargestImportedDocument >> 20);
    }
  }
  unread = lines.substr(whole);
  lines.resize(whole);
  return lines;
}

NodeFacts facts_in_document(const Value& document, const std::string& environment, EpochMillis file_time) {
  return with_trusted_apart({.node = document.get("name").string_or(),
                             .environment = document.get("environment").string_or(environment),
                             .facts = document.get("values"),
                             .time = facts_timestamp(document).value_or(file_time)});
}

void import_document(Store& store, std::string_view line, const std::string& environment, EpochMillis file_time,
                     ImportCounts& counts) {
  if (trim(line).empty()) return;
  const Value document = parse_json(trim(line), "", {.max_nesting = 1000});
  const auto has = [&](std::string_view key) { return document.is_hash() && document.as_hash().contains(key); };
  if (has("name") && document.get("values").is_hash()) {
    const bool stored = store.put_facts(facts_in_document(document, environment, file_time), Sender::Import);
    ++(stored ? counts.facts : counts.outdated_facts);
  } else if (has("name") && has("resources")) {
    store.put_catalog(catalog_from_data(document, "this line"), "", file_time, Sender::Import);
    ++counts.catalogs;
  } else if (has("host")) {
    store.put_report(document, file_time, Sender::Import);
    ++counts.reports;
  } else {
    throw Error("import-unknown", "this line holds neither facts, a catalog nor a report")
        .note("facts have a 'name' and 'values', a catalog has a 'name' and 'resources', and a report has a 'host'");
  }
}

ImportCounts import_lines(Store& store, const Descriptor& file, const std::string& path, std::string unread,
                          const std::string& environment, FunctionRef<void(int)> progress) {
  ImportCounts counts;
  int done = 0;
  for (std::string batch; !(batch = read_some_lines(file, path, unread)).empty(); progress(done)) {
    std::vector<std::string_view> lines = split(batch, "\n");
    if (batch.ends_with('\n')) lines.pop_back();
    const ImportCounts before = counts;
    const EpochMillis file_time = std::min(modification_time(path), epoch_millis());
    store.batch([&] {
      counts = before;
      int number = done;
      for (const std::string_view line : lines) {
        ++number;
        try {
          import_document(store, line, environment, file_time, counts);
        } catch (const Error& error) {
          if (error.name().starts_with(errors::kStorePrefix)) throw;
          Error located = Error("import-failed", "{}", error.message()).at(location_at_line(path, number));
          for (const Error::Note& note : error.notes()) located.note(note.text);
          throw std::move(located);
        }
      }
    });
    done += static_cast<int>(lines.size());
  }
  return counts;
}

constexpr size_t kTarMarkStart = 257;
constexpr size_t kTarMarkSize = 8;

/// Enough to tell the format by, even from a pipe.
std::string first_bytes(const Descriptor& file, const std::string& path) {
  std::string bytes;
  for (char byte = 0; bytes.size() < kTarMarkStart + kTarMarkSize; bytes += byte) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), &byte, 1));
    if (size < 0) throw system_failure("read", path);
    if (size == 0) break;
  }
  return bytes;
}

/// A browser may have unzipped it. JSON could have the word in that place too, but not the NUL.
bool is_archive(std::string_view start) {
  const std::string_view mark = start.substr(std::min(start.size(), kTarMarkStart));
  return is_gzipped(start) || (mark.starts_with("ustar") && contains(mark, '\0'));
}

}  // namespace

ImportCounts import_file(const Settings& settings, const std::string& path, FunctionRef<void(int)> progress) {
  const Descriptor file = open_file(path, O_RDONLY, "read");
  std::string start = first_bytes(file, path);
  // A failed export or download leaves such a file, and a site that then switched would collect from nothing.
  if (start.empty()) throw Error("import-failed", "{} is empty", path);
  if (!is_archive(start)) {
    return import_lines(*open_store(settings, StoreAccess::Write), file, path, std::move(start),
                        settings.string("environment"), progress);
  }
  TarReader archive(file.get(), path, start);
  Store store(settings.string("store"), StoreAccess::Write);
  const ImportCounts counts = import_archive(store, Retention::from(settings), archive, progress);
  if (has_puppetdb(settings)) {
    log::notice(fmt::format("Imported into {}. Commands go on using PuppetDB for as long as {} exists", store.open(),
                            puppetdb_config_path(settings)));
  }
  return counts;
}

}  // namespace bunraku
