#include "store/import.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "catalog/wire.h"
#include "store/facts_directory.h"
#include "store/store.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// A file of catalogs may be larger than memory.
class LineBatches {
 public:
  explicit LineBatches(const std::string& path) : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_) throw system_failure("read", path);
  }

  /// None at the end.
  std::vector<std::string> next() {
    constexpr size_t kBatchBytes = size_t{4} << 20;
    std::vector<std::string> lines;
    for (size_t bytes = 0; bytes < kBatchBytes; bytes += lines.back().size() + sizeof(std::string)) {
      std::string line = next_line();
      if (line.empty()) break;
      lines.push_back(std::move(line));
    }
    return lines;
  }

 private:
  /// With its newline. Empty at the end.
  std::string next_line() {
    constexpr size_t kLongestLine = size_t{256} << 20;
    std::string line;
    while (!line.ends_with('\n') && (!unread_.empty() || read_more())) {
      const std::string_view part = unread_.substr(0, std::min(unread_.find('\n'), unread_.size()) + 1);
      if (line.size() + part.size() > kLongestLine) {
        throw Error("file-too-large", "a line of {} is larger than {} MiB", path_, kLongestLine >> 20);
      }
      line += part;
      unread_.remove_prefix(part.size());
    }
    return line;
  }

  bool read_more() {
    if (ended_) return false;
    const ssize_t size = TEMP_FAILURE_RETRY(read(file_.get(), buffer_.data(), buffer_.size()));
    if (size < 0) throw system_failure("read", path_);
    unread_ = {buffer_.data(), static_cast<size_t>(size)};
    ended_ = size == 0;
    return !ended_;
  }

  const std::string& path_;
  Descriptor file_;
  std::vector<char> buffer_ = std::vector<char>(size_t{64} << 10);
  std::string_view unread_;  ///< In `buffer_`.
  bool ended_ = false;
};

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

}  // namespace

ImportCounts import_documents(Store& store, const std::string& path, const std::string& environment,
                              FunctionRef<void(int lines)> progress) {
  LineBatches batches(path);
  ImportCounts counts;
  int done = 0;
  for (std::vector<std::string> lines; !(lines = batches.next()).empty();
       progress(done += static_cast<int>(lines.size()))) {
    const ImportCounts before = counts;
    const EpochMillis file_time = std::min(modification_time(path), epoch_millis());
    store.batch([&] {
      counts = before;
      int number = done;
      for (const std::string& line : lines) {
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
  }
  return counts;
}

}  // namespace bunraku
