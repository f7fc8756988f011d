#include "deploy/archive.h"

#include <fcntl.h>

#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/tar_reader.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr size_t kUnpackedBytesLimit = size_t{2} << 30;
constexpr size_t kArchiveEntriesLimit = 200'000;

class Unpacker {
 public:
  Unpacker(const std::string& file, std::string directory)
      : name_(base_name(file)),
        directory_(std::move(directory)),
        file_(open_file(file, O_RDONLY, "read")),
        reader_(file_.get(), name_) {}

  /// Returns the directory of the metadata.json nearest the top.
  std::string unpack() {
    for (size_t count = 0; const std::optional<TarReader::Entry> entry = reader_.next_entry();) {
      if (++count > kArchiveEntriesLimit) throw reader_.invalid("it has too many entries");
      unpack_entry(*entry);
    }
    if (metadata_.empty()) throw reader_.invalid("it has no metadata.json");
    return std::string(parent_path(metadata_));
  }

 private:
  /// No link is ever made, so a path that passes here stays inside.
  std::string path_inside(std::string_view text) const {
    const std::vector<std::string_view> parts = split(text, "/");
    if (text.empty() || text[0] == '/' || contains(parts, "..")) {
      throw reader_.invalid(fmt::format("the path '{}' leads outside the module", text));
    }
    return absolute_path(text, directory_);
  }

  void unpack_entry(const TarReader::Entry& entry) {
    const auto& [name, mode, original] = entry;
    const std::string path = path_inside(name);
    if (S_ISDIR(mode)) {
      make_directories(path);
    } else if (S_ISREG(mode) || original) {
      make_parent_directories(path);
      const std::string copied = original ? read_file(path_inside(*original)) : "";
      const Descriptor file = create_file(path, (mode & S_IXUSR) != 0 ? 0755 : 0644);
      write(file, copied, path);
      for (std::string_view piece; !(piece = reader_.read_some()).empty();) write(file, piece, path);
      if (base_name(path) == "metadata.json" && (metadata_.empty() || path.size() < metadata_.size())) metadata_ = path;
    } else {
      log::warning(fmt::format("skipping {} in {}: a module holds only files and directories", name, name_));
    }
  }

  void write(const Descriptor& file, std::string_view bytes, const std::string& path) {
    written_ += bytes.size();
    if (written_ > kUnpackedBytesLimit) throw reader_.invalid("it holds more than 2 GiB");
    write_all(file.get(), bytes, path);
  }

  std::string name_;
  std::string directory_;
  Descriptor file_;
  TarReader reader_;
  std::string metadata_;
  size_t written_ = 0;
};

}  // namespace

void unpack_module(const std::string& archive, const std::string& directory) {
  const std::string all = directory + ".all";
  make_directories(all);
  move_entry(Unpacker(archive, all).unpack(), directory);
  remove_tree(all);
}

}  // namespace bunraku
