// Puppet 3's extlookup, and its CSV files.

#include <algorithm>

#include "hiera/interpolation.h"
#include "hiera/lookup.h"
#include "support/error.h"
#include "support/invisible.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

/// As strict as Ruby's CSV about quotes, but it takes any mixture of line ends.
class CsvReader {
 public:
  explicit CsvReader(uint32_t source) : source_(source), text_(source_text(source)) {}

  bool at_end() const { return at_ == text_.size(); }
  Location here() const { return {source_, static_cast<uint32_t>(at_)}; }

  Array read_row() {
    Array cells{read_cell()};
    while (take(',')) cells.push_back(read_cell());
    const bool returned = take('\r');
    if (!take('\n') && !returned && !at_end()) {
      throw Error("csv-syntax", "this is not valid CSV: a cell that holds a quote must be wholly in quotes")
          .at(here())
          .note("within the quotes, write each quote twice");
    }
    return cells;
  }

 private:
  bool take(char c) {
    const bool found = !at_end() && text_[at_] == c;
    at_ += found ? 1 : 0;
    return found;
  }

  std::string_view take_until(std::string_view stops) {
    const size_t start = std::exchange(at_, std::min(text_.find_first_of(stops, at_), text_.size()));
    return text_.substr(start, at_ - start);
  }

  Value read_cell() {
    const Location start = here();
    if (!take('"')) return Value::string(take_until(",\r\n\""));
    std::string cell;
    while (true) {
      cell += take_until("\"");
      if (!take('"')) throw Error("csv-syntax", "this is not valid CSV: a quote is never closed").at(start);
      if (!take('"')) return Value::string(cell);
      cell += '"';
    }
  }

  uint32_t source_;
  std::string_view text_;
  size_t at_ = 0;
};

/// In the names of files, `%{name}` is a variable of the top scope.
std::string fill_from_top_scope(std::string_view text, Caller& caller) {
  std::string out;
  size_t done = 0;
  while (const auto placeholder = Placeholder::find(text, done)) {
    out.append(text.substr(done, placeholder->begin - done));
    const Symbol name("::" + std::string(without_prefix(placeholder->argument, "::")));
    out += ruby_to_s(caller.variable(name).value_or(Value()));
    done = placeholder->end;
  }
  return out.append(text.substr(done));
}

}  // namespace

Value parse_extlookup_csv(uint32_t source, KeyLocations* locations) {
  if (const auto invalid = utf8::find_invalid(source_text(source))) {
    throw Error("csv-encoding", "this file is not valid UTF-8").at({source, static_cast<uint32_t>(*invalid)});
  }
  Hash entries;
  Hash seen;
  std::vector<Location> rows;
  for (CsvReader reader(source); !reader.at_end();) {
    const Location location = reader.here();
    const Array cells = reader.read_row();
    if (std::ranges::any_of(cells, has_invisible_edge, &Value::as_string)) warn_of_invisible_character(location);
    if (seen.contains(cells.front())) continue;
    seen.set(cells.front(), Value());
    if (cells.size() == 1) {
      if (cells.front().as_string().find_first_of(";\t") != std::string_view::npos) {
        log::warning_once(location.path(), "this row has no value: cells are separated by commas", location);
      }
      continue;
    }
    if (cells.size() > 2 && cells.back() == "") {
      log::warning_once(location.path(),
                        "this row ends in an empty cell, as a spreadsheet pads it, which counts as an item", location);
    }
    entries.set(cells.front(), cells.size() == 2 ? cells.back() : Value::array({cells.begin() + 1, cells.end()}));
    rows.push_back(location);
  }
  Value result = Value::hash(std::move(entries));
  if (locations != nullptr) locations->record(result, std::move(rows));
  return result;
}

std::optional<Value> Lookup::extlookup(std::string_view key, std::string_view first_file, Caller& caller) {
  tell_key_sought(key);
  const std::string directory = ruby_to_s(caller.variable(Symbol("::extlookup_datadir")).value_or(Value()));
  std::vector<std::string> names;
  if (!first_file.empty()) names.emplace_back(first_file);
  for (const Value& name : flatten(caller.variable(Symbol("::extlookup_precedence")).value_or(Value()))) {
    if (!name.is_undef()) names.push_back(fill_from_top_scope(ruby_to_s(name), caller));
  }
  for (const std::string& name : names) {
    const std::string path = fmt::format("{}/{}.csv", directory, name);
    if (!files_.exists(path)) continue;
    const Ref<const DataFile> file = files_.data(path, Format::Csv);
    const Value* found = file->contents().as_hash().find(key);
    if (found == nullptr) continue;
    try {
      return Interpolator(start_search(caller), Interpolator::Methods::Refused).fill(*found);
    } catch (Error& error) {
      throw error.at(file->location_of(key));
    }
  }
  return std::nullopt;
}

}  // namespace bunraku::hiera
