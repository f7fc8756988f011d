#include "preview/reach/input_states.h"

#include <algorithm>
#include <map>

#include "hiera/data_file.h"
#include "preview/catalog_diff/contents.h"
#include "support/directories.h"
#include "support/file_access.h"
#include "support/file_stamp.h"
#include "support/glob.h"
#include "support/packing.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// Links can make a loop of directories.
constexpr int kMostNestedLinks = 3;

/// As YAML and as JSON, which may read one text differently. Each is undef unless it gives a hash.
std::vector<Value> read_as_data(const std::string& path) {
  const ScopedValue<bool> quiet(log::options().console, false);
  std::vector<Value> readings;
  for (const hiera::Format format : {hiera::Format::Yaml, hiera::Format::Json}) {
    const auto contents = empty_on_error<Value>([&] { return hiera::DataFile(path, format).contents(); });
    readings.push_back(contents.is_hash() ? contents : Value());
  }
  return readings;
}

/// Zero if `entries`, which are sorted, have none for the key.
Fingerprint entry_of_id(const std::vector<std::pair<uint32_t, Fingerprint>>& entries, uint32_t key) {
  const auto found = std::ranges::lower_bound(entries, key, {}, [](const auto& entry) { return entry.first; });
  return found != entries.end() && found->first == key ? found->second : Fingerprint();
}

}  // namespace

std::string_view path_of(std::string_view input) {
  if (kind_of(input) == Input::Entry) return input.substr(input.rfind('\0') + 1);
  return is_about_path(kind_of(input)) ? input.substr(1) : "";
}

InputStates::InputStates(const CodeTree& tree, StringTable& strings, AskStore ask_store)
    : tree_(tree), strings_(strings), ask_store_(std::move(ask_store)) {
  // Installing modules has replaced links that the map may have followed.
  const PathMap::Use forgets_links(&tree.paths());
}

Fingerprint InputStates::sum(const Record& record, Fingerprint identity) {
  Fingerprint total = identity;
  for (const uint32_t id : record.lasting.ids()) total += state(id);
  const std::vector<uint32_t> own = record.own.ids();
  for (const uint32_t id : own) total += state_for(id, own);
  return total;
}

std::optional<uint32_t> InputStates::find_difference(const Record& record, InputStates& other) {
  const std::vector<uint32_t> own = record.own.ids();
  for (const std::vector<uint32_t>& ids : {own, record.lasting.ids()}) {
    for (const uint32_t id : ids) {
      if (state_for(id, own) != other.state_for(id, own)) return id;
    }
  }
  return std::nullopt;
}

/// For a data file, with its entries for the keys among `own`.
Fingerprint InputStates::state_for(uint32_t id, const std::vector<uint32_t>& own) {
  Fingerprint total = state(id);
  if (kind_of(strings_[id]) != Input::DataFile) return total;
  const auto& entries = entries_of(path_of(strings_[id])).by_key;
  // Both are sorted, and either may be much the longer.
  if (entries.size() < own.size()) {
    for (const auto& [key, entry] : entries) total += std::ranges::binary_search(own, key) ? entry : Fingerprint();
  } else {
    for (const uint32_t key : own) total += entry_of_id(entries, key);
  }
  return total;
}

const Fingerprint& InputStates::state(uint32_t id) {
  if (states_.size() <= id) states_.resize(strings_.size());
  if (!states_[id]) {
    const std::string& input = strings_[id];
    std::string bytes = packed(input);
    try {
      bytes += describe(kind_of(input), std::string_view(input).substr(1));
    } catch (const Error& error) {
      bytes += "!" + tree_.relative(error.message());
    }
    states_[id] = Fingerprint::of(bytes);
  }
  return *states_[id];
}

std::string InputStates::describe(Input input, std::string_view subject) {
  const auto bytes_of = [](Fingerprint fingerprint) { return packed(fingerprint.members()); };
  switch (input) {
    case Input::Setting: return tree_.relative(tree_.settings().string(subject));
    case Input::Variable: {
      const std::optional<std::string> value = environment_variable(std::string(subject));
      return value ? "=" + *value : "";
    }
    case Input::Store: return bytes_of(ask_store_(subject));
    case Input::DataFile: return bytes_of(entries_of(subject).whole);
    case Input::Entry: {
      const size_t end = subject.rfind('\0');
      const DataEntries& file = entries_of(subject.substr(end + 1));
      const uint32_t key = strings_.add(static_cast<char>(Input::Key) + std::string(subject.substr(0, end)));
      return bytes_of(file.whole) + bytes_of(entry_of_id(file.by_key, key));
    }
    case Input::Glob: {
      const PathMap::Use own_paths(&tree_.paths());
      return packed(strings_of(glob_paths(tree_.from_portable(subject), {.dot_match = true}),
                               [&](const std::string& path) { return tree_.portable(path); }));
    }
    default: return is_about_path(input) ? describe_path(input, tree_.from_portable(subject)) : "";
  }
}

std::string InputStates::describe_path(Input input, const std::string& path) {
  if (is_absent_directory(parent_path(path))) return "";
  const std::string real = tree_.paths().resolved(path);
  const std::optional<struct stat> status = examine_path(real);
  if (!status) return "";
  // Ruby and programs are given paths with their links resolved, and so depend on where those lead.
  std::string bytes = packed(tree_.portable(real), status->st_mode & S_IFMT);
  if (input == Input::Names) append_names(bytes, real, 0);
  if (input == Input::Served) {
    const SourceContent content = examine_source(real);
    bytes += content.digest + content.executables;
  }
  if (input != Input::Contents) return bytes;
  if (S_ISDIR(status->st_mode)) return bytes + packed(list_directory(real));
  return S_ISREG(status->st_mode) ? bytes + packed(status->st_mode & S_IXUSR) + read_file(real) : bytes;
}

/// Most of what a compile seeks in vain would be in a directory that is not there either.
bool InputStates::is_absent_directory(std::string_view path) {
  if (is_within(tree_.repository().top(), path)) return false;
  return find_or_make(absent_directories_, path, [&] {
    return is_absent_directory(parent_path(path)) || !path_exists(tree_.paths().resolved(std::string(path)));
  });
}

void InputStates::append_names(std::string& out, const std::string& directory, int depth) const {
  if (depth > kMostNestedLinks) return;
  walk_tree(directory, [&](const std::string& name, const struct stat& status) {
    std::string path = join_path(directory, name);
    if (S_ISLNK(status.st_mode)) path = tree_.paths().resolved(path);
    out += packed(base_name(name), tree_.portable(path));
    if (S_ISLNK(status.st_mode) && is_directory(path)) append_names(out, path, depth + 1);
    return true;
  });
}

const InputStates::DataEntries& InputStates::entries_of(std::string_view path) {
  return find_or_make(data_files_, path, [&] {
    const std::string real = tree_.paths().resolved(tree_.from_portable(path));
    const std::vector<Value> readings = read_as_data(real);
    DataEntries file;
    std::map<uint32_t, std::string> entries;
    std::string shape;
    for (const Value& reading : readings) {
      pack(shape, reading.kind());
      for (const auto& [key, value] : reading.hash_or_empty()) {
        if (!key.is_string()) continue;
        std::string& bytes = entries[strings_.add(static_cast<char>(Input::Key) + std::string(key.as_string()))];
        append_exactly(bytes += packed(path, key.as_string()), value);
      }
    }
    // What is wrong with a file decides whether it is an error.
    if (std::ranges::all_of(readings, &Value::is_undef))
      shape += empty_on_error<std::string>([&] { return describe_path(Input::Contents, real); });
    file.whole = Fingerprint::of(shape);
    for (const auto& [key, bytes] : entries) file.by_key.emplace_back(key, Fingerprint::of(bytes));
    return file;
  });
}

bool InputStates::is_recent(uint32_t id, double seconds) const {
  const std::string_view portable = path_of(strings_[id]);
  const Input input = kind_of(strings_[id]);
  // Outside the checkout, directories such as /tmp change all the time.
  const bool is_outside = portable.starts_with('/');
  if (portable.empty() || (is_outside && input == Input::Format)) return false;
  std::string path = tree_.paths().resolved(tree_.from_portable(portable));
  if (tree_.is_temporary(path)) return false;
  std::optional<FileStamp> stamp = FileStamp::of(path);
  // A file of the checkout may have just been removed.
  while (!stamp && path != "/" && !is_outside) stamp = FileStamp::of(path = parent_path(path));
  bool recent = stamp && stamp->is_recent(seconds);
  if (recent || (input != Input::Names && input != Input::Served)) return recent;
  succeeds([&] {
    walk_tree(path, [&](const std::string&, const struct stat& status) {
      recent = recent || FileStamp::of(status).is_recent(seconds);
      return true;
    });
  });
  return recent;
}

}  // namespace bunraku::preview
