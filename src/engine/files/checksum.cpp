#include "engine/files/checksum.h"

#include <unistd.h>

#include <algorithm>

#include "support/clock.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr size_t kLiteLength = 512;

constexpr ChecksumKind kChecksumKinds[] = {
    {"sha256", Digest::Algorithm::Sha256, 64},
    {"sha256lite", Digest::Algorithm::Sha256, 64, true},
    {"md5", Digest::Algorithm::Md5, 32},
    {"md5lite", Digest::Algorithm::Md5, 32, true},
    {"sha1", Digest::Algorithm::Sha1, 40},
    {"sha1lite", Digest::Algorithm::Sha1, 40, true},
    {"sha512", Digest::Algorithm::Sha512, 128},
    {"sha384", Digest::Algorithm::Sha384, 96},
    {"sha224", Digest::Algorithm::Sha224, 56},
    {"etag", Digest::Algorithm::Md5, 32},  // What OpenVox compares where no web server gives one.
    {"mtime"},
    {"ctime"},
    {"none"},
};

}  // namespace

void read_pieces(int fd, std::string_view name, ByteSink sink) {
  char buffer[65536];
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) {
    if (count < 0) throw system_failure("read", name);
    sink({buffer, static_cast<size_t>(count)});
  }
}

const ChecksumKind* ChecksumKind::named(std::string_view name) {
  return find_where(kChecksumKinds, [&](const ChecksumKind& kind) { return kind.name == name; });
}

bool ChecksumKind::accepts(std::string_view value) const {
  if (is_time()) return parse_time(value).has_value();
  return value.size() == hex_length && std::ranges::all_of(value, is_hex_digit);
}

std::string Checksum::text() const { return fmt::format("{{{}}}{}", kind->name, value); }

bool Checksum::satisfies(const Checksum& wanted) const {
  return kind->is_time() ? parse_time(value) >= parse_time(wanted.value) : value == wanted.value;
}

std::optional<Checksum> parse_digest(std::string_view text) {
  constexpr size_t kLongestLabel = 12;
  const size_t close = text.substr(0, kLongestLabel).find('}');
  if (!text.starts_with('{') || close == std::string_view::npos) return std::nullopt;
  const ChecksumKind* kind = ChecksumKind::named(text.substr(1, close - 1));
  const std::string_view value = text.substr(close + 1);
  if (kind == nullptr || !kind->algorithm || kind->lite || kind->name == "etag" || !kind->accepts(value))
    return std::nullopt;
  return Checksum{kind, std::string(value)};
}

Checksummer::Checksummer(const ChecksumKind& kind) : kind_(kind), room_(kind.lite ? kLiteLength : SIZE_MAX) {
  if (kind.algorithm) digest_.emplace(*kind.algorithm);
}

void Checksummer::update(std::string_view bytes) {
  bytes = bytes.substr(0, room_);
  room_ -= bytes.size();
  if (digest_) digest_->update(bytes);
}

Checksum Checksummer::finish() { return {&kind_, digest_ ? digest_->finish_hex() : ""}; }

Checksum checksum_of_file(const ChecksumKind& kind, const PathHandle& handle, const FileStatus& status) {
  if (kind.is_time()) return {&kind, ruby_time(kind.name == "mtime" ? status.st_mtime : status.st_ctime)};
  Checksummer sum(kind);
  if (kind.lite) {
    char start[kLiteLength];
    const ssize_t count = TEMP_FAILURE_RETRY(read(handle.open_file().get(), start, sizeof start));
    if (count < 0) throw system_failure("read", handle.path());
    sum.update({start, static_cast<size_t>(count)});
  } else if (kind.algorithm) {
    read_pieces(handle.open_file().get(), handle.path(), [&](std::string_view piece) { sum.update(piece); });
  }
  return sum.finish();
}

}  // namespace bunraku::engine
