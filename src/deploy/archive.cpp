#include "deploy/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr size_t kUnpackedBytesLimit = size_t{2} << 30;
constexpr size_t kArchiveEntriesLimit = 200'000;

const SharedLibrary& libarchive() {
  static const SharedLibrary library("libarchive.so.13");
  if (!library) throw Error("library-missing", "unpacking a module needs libarchive, which is not installed");
  return library;
}

#define BUNRAKU_LIBARCHIVE(name) BUNRAKU_LIBRARY_FUNCTION(libarchive, name)

class Unpacker {
 public:
  Unpacker(const std::string& file, std::string directory)
      : name_(base_name(file)),
        directory_(std::move(directory)),
        reader_(BUNRAKU_LIBARCHIVE(archive_read_new)(), BUNRAKU_LIBARCHIVE(archive_read_free)) {
    BUNRAKU_LIBARCHIVE(archive_read_support_filter_gzip)(reader_.get());
    BUNRAKU_LIBARCHIVE(archive_read_support_format_tar)(reader_.get());
    check(BUNRAKU_LIBARCHIVE(archive_read_open_filename)(reader_.get(), file.c_str(), sizeof buffer_));
  }

  /// Returns the directory of the metadata.json nearest the top.
  std::string unpack() {
    archive_entry* entry = nullptr;
    for (size_t count = 0; check(BUNRAKU_LIBARCHIVE(archive_read_next_header)(reader_.get(), &entry)) != ARCHIVE_EOF;) {
      if (++count > kArchiveEntriesLimit) throw unpack_error("it has too many entries");
      unpack_entry(entry);
    }
    if (metadata_.empty()) throw unpack_error("it has no metadata.json");
    return std::string(parent_path(metadata_));
  }

 private:
  Error unpack_error(std::string_view reason) const {
    return {errors::kArchiveInvalid, "cannot unpack {}: {}", name_, reason};
  }

  /// A warning is about the locale, which cannot show a name; the name's bytes are still given.
  la_ssize_t check(la_ssize_t status) const {
    if (status >= 0 || status == ARCHIVE_WARN) return status;
    const char* reason = BUNRAKU_LIBARCHIVE(archive_error_string)(reader_.get());
    throw unpack_error(reason != nullptr ? reason : "it is damaged");
  }

  /// No link is ever made, so a path that passes here stays inside.
  std::string path_inside(const char* name) const {
    const std::string_view text = name != nullptr ? name : "";
    const std::vector<std::string_view> parts = split(text, "/");
    if (text.empty() || text[0] == '/' || contains(parts, "..")) {
      throw unpack_error(fmt::format("the path '{}' leads outside the module", text));
    }
    return absolute_path(text, directory_);
  }

  void unpack_entry(archive_entry* entry) {
    const char* name = BUNRAKU_LIBARCHIVE(archive_entry_pathname)(entry);
    const char* original = BUNRAKU_LIBARCHIVE(archive_entry_hardlink)(entry);
    const mode_t mode = BUNRAKU_LIBARCHIVE(archive_entry_mode)(entry);
    const std::string path = path_inside(name);
    if (S_ISDIR(mode)) {
      make_directories(path);
    } else if (S_ISREG(mode) || original != nullptr) {
      make_parent_directories(path);
      const std::string copied = original != nullptr ? read_file(path_inside(original)) : "";
      const Descriptor file = create_file(path, (mode & S_IXUSR) != 0 ? 0755 : 0644);
      write(file, copied, path);
      copy_data(file, path);
      if (base_name(path) == "metadata.json" && (metadata_.empty() || path.size() < metadata_.size())) metadata_ = path;
    } else {
      log::warning(fmt::format("skipping {} in {}: a module holds only files and directories", name, name_));
    }
  }

  void copy_data(const Descriptor& file, const std::string& path) {
    while (const la_ssize_t count =
               check(BUNRAKU_LIBARCHIVE(archive_read_data)(reader_.get(), buffer_, sizeof buffer_))) {
      if (count < 0) throw unpack_error("it is damaged");
      write(file, {buffer_, static_cast<size_t>(count)}, path);
    }
  }

  void write(const Descriptor& file, std::string_view bytes, const std::string& path) {
    written_ += bytes.size();
    if (written_ > kUnpackedBytesLimit) throw unpack_error("it holds more than 2 GiB");
    write_all(file.get(), bytes, path);
  }

  std::string name_;
  std::string directory_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  std::string metadata_;
  size_t written_ = 0;
  char buffer_[65536] = {};
};

#undef BUNRAKU_LIBARCHIVE

}  // namespace

void unpack_module(const std::string& archive, const std::string& directory) {
  const std::string all = directory + ".all";
  make_directories(all);
  move_entry(Unpacker(archive, all).unpack(), directory);
  remove_tree(all);
}

}  // namespace bunraku
