#include "deploy/record.h"

#include <fcntl.h>

#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr int64_t kRecordFormat = 1;

ListedFile listed_status(std::string path, const struct stat& status) {
  using enum ListedFile::Type;
  const ListedFile::Type plain = (status.st_mode & S_IXUSR) != 0 ? Program : File;
  const ListedFile::Type other = S_ISLNK(status.st_mode) ? Link : plain;
  return {std::move(path), S_ISDIR(status.st_mode) ? Directory : other, status.st_size,
          (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec, ""};
}

std::string contents_digest(const std::string& path, const struct stat& status) {
  if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) return "-";
  return hex_digest(Digest::Algorithm::Sha256, S_ISLNK(status.st_mode) ? read_link(path) : read_file(path));
}

enum class FileState : uint8_t { Untouched, Touched, Different };

/// `handle` is `directory` opened, which spares the kernel walking to it for each of thousands of files.
FileState compare_with_listed(int handle, const std::string& directory, const ListedFile& file) {
  struct stat status{};
  if (fstatat(handle, file.path.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return FileState::Different;
  const ListedFile now = listed_status("", status);
  if (now.type != file.type) return FileState::Different;
  if (now.size == file.size && now.modified == file.modified) return FileState::Untouched;
  return contents_digest(join_path(directory, file.path), status) == file.digest ? FileState::Touched
                                                                                 : FileState::Different;
}

Descriptor directory_handle(const std::string& directory) {
  return Descriptor(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

/// "TYPE SIZE MODIFIED DIGEST PATH"
std::optional<ListedFile> parse_listed_file(std::string_view line) {
  std::string_view fields[4];
  for (std::string_view& field : fields) {
    const size_t space = line.find(' ');
    if (space == std::string_view::npos || space == 0) return std::nullopt;
    field = line.substr(0, space);
    line.remove_prefix(space + 1);
  }
  return ListedFile{std::string(line), static_cast<ListedFile::Type>(fields[0][0]),
                    plain_integer(fields[1]).value_or(0), plain_integer(fields[2]).value_or(0), std::string(fields[3])};
}

}  // namespace

Listing list_files(const std::string& directory) {
  Listing listing;
  const auto add = [&](const std::string& entry, const struct stat& status) {
    if (entry == ".git") return false;
    listing.push_back(listed_status(entry, status));
    listing.back().digest = contents_digest(join_path(directory, entry), status);
    return true;
  };
  struct stat top{};
  if (stat(directory.c_str(), &top) != 0) throw system_failure("examine", directory);
  add(".", top);
  walk_tree(directory, add);
  return listing;
}

bool is_as_listed(const std::string& directory, const ListedFile& file) {
  return compare_with_listed(directory_handle(directory).get(), directory, file) != FileState::Different;
}

std::vector<std::string> changed_files(const std::string& directory, const Listing& listing) {
  const Descriptor handle = directory_handle(directory);
  std::vector<std::string> changed;
  StringSet listed;
  for (const ListedFile& file : listing) {
    const FileState state = compare_with_listed(handle.get(), directory, file);
    if (state == FileState::Different) changed.push_back(file.path);
    if (state != FileState::Touched || file.type != ListedFile::Type::Directory) continue;
    if (listed.empty()) {
      for (const ListedFile& each : listing) listed.insert(each.path);
    }
    for (const std::string& name : list_directory(join_path(directory, file.path))) {
      std::string entry = file.path == "." ? name : join_path(file.path, name);
      if (entry != ".git" && !listed.contains(entry)) changed.push_back(std::move(entry));
    }
  }
  return changed;
}

/// A line of JSON, then the files, each ended by a NUL.
std::string record_text(const Record& record) {
  std::string text = to_json(Value::hash({{"format", Value::integer(kRecordFormat)},
                                          {"name", Value::string(record.pin.name)},
                                          {"pin", locked_module_data(record.pin)},
                                          {"without_spec", Value::boolean(record.without_spec)},
                                          {"files", Value::integer(static_cast<int64_t>(record.files.size()))}})) +
                     "\n";
  for (const ListedFile& file : record.files) {
    text +=
        fmt::format("{} {} {} {} {}", static_cast<char>(file.type), file.size, file.modified, file.digest, file.path);
    text.push_back('\0');
  }
  return text;
}

std::optional<Record> read_record(const std::string& path) {
  const std::optional<std::string> whole = read_file_if_present(path);
  const size_t heading_end = whole ? whole->find('\n') : std::string::npos;
  if (heading_end == std::string::npos) return std::nullopt;
  const std::string_view text = *whole;
  const Value heading = empty_on_error<Value>([&] { return parse_json(text.substr(0, heading_end)); });
  if (!heading.get("format").is_integer()) return std::nullopt;
  if (heading.get("format") != Value::integer(kRecordFormat)) {
    throw Error("record-too-new", "{} was written by a newer release of bunraku", path);
  }
  Record record{read_locked_module(heading.get("name").string_or(), heading.get("pin"), location_at_line(path, 1)),
                heading.get("without_spec").truthy(),
                {}};
  for (const std::string_view line : split(text.substr(heading_end + 1), {"\0", 1})) {
    if (std::optional<ListedFile> file = parse_listed_file(line)) record.files.push_back(std::move(*file));
  }
  const bool complete = heading.get("files") == Value::integer(static_cast<int64_t>(record.files.size()));
  return complete ? std::optional(std::move(record)) : std::nullopt;
}

}  // namespace bunraku
