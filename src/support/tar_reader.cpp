#include "support/tar_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/shared_library.h"

namespace bunraku {
namespace {

const SharedLibrary& libarchive() {
  static const SharedLibrary library("libarchive.so.13");
  if (!library) throw Error("library-missing", "unpacking an archive needs libarchive, which is not installed");
  return library;
}

}  // namespace

#define BUNRAKU_LIBARCHIVE(name) BUNRAKU_LIBRARY_FUNCTION(libarchive, name)

TarReader::TarReader(int fd, std::string name, std::string_view start)
    : fd_(fd),
      name_(std::move(name)),
      start_(start),
      reader_(BUNRAKU_LIBARCHIVE(archive_read_new)(), BUNRAKU_LIBARCHIVE(archive_read_free)) {
  BUNRAKU_LIBARCHIVE(archive_read_support_filter_gzip)(reader_.get());
  BUNRAKU_LIBARCHIVE(archive_read_support_format_tar)(reader_.get());
  check(BUNRAKU_LIBARCHIVE(archive_read_open)(reader_.get(), this, nullptr, supply, nullptr));
}

ssize_t TarReader::supply(archive* /*reader*/, void* self, const void** bytes) {
  auto& tar = *static_cast<TarReader*>(self);
  if (!std::exchange(tar.started_, true) && !tar.start_.empty()) {
    *bytes = tar.start_.data();
    return std::ssize(tar.start_);
  }
  *bytes = tar.input_.data();
  const ssize_t count = TEMP_FAILURE_RETRY(read(tar.fd_, tar.input_.data(), tar.input_.size()));
  if (count < 0) tar.read_error_ = errno;
  return count;
}

std::optional<TarReader::Entry> TarReader::next_entry() {
  archive_entry* header = nullptr;
  if (check(BUNRAKU_LIBARCHIVE(archive_read_next_header)(reader_.get(), &header)) == ARCHIVE_EOF) return std::nullopt;
  Entry entry{.mode = BUNRAKU_LIBARCHIVE(archive_entry_mode)(header)};
  if (const char* path = BUNRAKU_LIBARCHIVE(archive_entry_pathname)(header)) entry.path = path;
  if (const char* original = BUNRAKU_LIBARCHIVE(archive_entry_hardlink)(header)) entry.hard_link = original;
  return entry;
}

std::string_view TarReader::read_some() {
  const ssize_t count = check(BUNRAKU_LIBARCHIVE(archive_read_data)(reader_.get(), output_.data(), output_.size()));
  if (count < 0) throw invalid("it is damaged");
  return {output_.data(), static_cast<size_t>(count)};
}

Error TarReader::invalid(std::string_view reason) const {
  return {errors::kArchiveInvalid, "cannot unpack {}: {}", name_, reason};
}

/// A warning is about the locale, which cannot show a name; the name's bytes are still given.
ssize_t TarReader::check(ssize_t status) const {
  if (status >= 0 || status == ARCHIVE_WARN) return status;
  if (read_error_ != 0) throw invalid(std::strerror(read_error_));
  const char* reason = BUNRAKU_LIBARCHIVE(archive_error_string)(reader_.get());
  throw invalid(reason != nullptr ? reason : "it is damaged");
}

#undef BUNRAKU_LIBARCHIVE

}  // namespace bunraku
