#include "store/import.h"

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "catalog/wire.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/error.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// A file of catalogs may be larger than memory.
class LineBatches {
 public:
  explicit LineBatches(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "re")) {
    if (file_ == nullptr) throw system_failure("read", path);
  }
  LineBatches(const LineBatches&) = delete;
  LineBatches& operator=(const LineBatches&) = delete;
  ~LineBatches() {
    std::free(buffer_);  // NOLINT(cppcoreguidelines-no-malloc): getline's.
    std::ignore = std::fclose(file_);
  }

  /// None at the end.
  std::vector<std::string> next() {
    constexpr size_t kBatchBytes = size_t{4} << 20;
    std::vector<std::string> lines;
    for (size_t bytes = 0; bytes < kBatchBytes; bytes += lines.back().size()) {
      const ssize_t size = getline(&buffer_, &capacity_, file_);
      if (size < 0) break;
      lines.emplace_back(buffer_, static_cast<size_t>(size));
    }
    if (std::ferror(file_) != 0) throw system_failure("read", path_);
    return lines;
  }

 private:
  const std::string& path_;
  FILE* file_;
  char* buffer_ = nullptr;
  size_t capacity_ = 0;
};

NodeFacts facts_in_document(const Hash& document, const std::string& environment) {
  Hash values = document.get("values").as_hash();
  const Value trusted = values.get("trusted");
  values.erase("trusted");
  return {
      .node = column_text(document.get("name")),
      .environment = document.get("environment").is_string() ? column_text(document.get("environment")) : environment,
      .facts = Value::hash(std::move(values)),
      .trusted = trusted.is_hash() ? trusted : Value()};
}

void import_document(Store& store, std::string_view line, const std::string& environment, ImportCounts& counts) {
  if (trim(line).empty()) return;
  const Value document = parse_json(trim(line), "", {.max_nesting = 1000});
  const auto has = [&](std::string_view key) { return document.is_hash() && document.as_hash().contains(key); };
  if (has("name") && document.as_hash().get("values").is_hash()) {
    store.put_facts(facts_in_document(document.as_hash(), environment));
    ++counts.facts;
  } else if (has("name") && has("resources")) {
    store.put_catalog(catalog_from_data(document, "this line"));
    ++counts.catalogs;
  } else if (has("host")) {
    store.put_report(document);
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
    store.batch([&] {
      counts = before;
      int number = done;
      for (const std::string& line : lines) {
        ++number;
        try {
          import_document(store, line, environment, counts);
        } catch (const Error& error) {
          if (error.name().starts_with("store-")) throw;
          Error placed = Error("import-failed", "{}", error.message()).at(location_at_line(path, number));
          for (const Error::Note& note : error.notes()) placed.note(note.text);
          throw std::move(placed);
        }
      }
    });
  }
  return counts;
}

}  // namespace bunraku
