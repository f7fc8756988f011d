#include "engine/types/file/content.h"

#include <unistd.h>

#include "support/error.h"

namespace bunraku::engine {

Content::Content(Producer produce, const ChecksumKind& kind, std::optional<Checksum> stated)
    : produce_(std::move(produce)), kind_(stated ? *stated->kind : kind), checksum_(std::move(stated)) {}

Content Content::changeable(Producer produce, const ChecksumKind& kind) {
  Content content(std::move(produce), kind.algorithm ? kind : *ChecksumKind::named("sha256"));
  content.changeable_ = true;
  return content;
}

const Checksum& Content::checksum() {
  if (!checksum_) read([](std::string_view /*piece*/) {});
  return checksum_.value();  // NOLINT(bugprone-unchecked-optional-access): `read` sets it.
}

void Content::read(ByteSink sink) {
  Checksummer sum(kind_);
  produce_([&](std::string_view piece) {
    sum.update(piece);
    sink(piece);
  });
  Checksum actual = sum.finish();
  if (!checksum_ || changeable_) {
    checksum_ = std::move(actual);
  } else if (kind_.algorithm && actual.value != checksum_->value) {
    throw Error("checksum-mismatch", "the new contents have the checksum {} and not {}, so they were discarded",
                actual.text(), checksum_->text());
  }
}

bool Content::is_held_by(const PathHandle& file, const FileStatus& status) {
  if (checksum_ || kind_.lite || changeable_) return checksum_of_file(kind_, file, status).satisfies(checksum());
  // Comparing bytes gives the same answer as comparing digests, several times sooner.
  const Descriptor existing = file.open_file();
  char buffer[65536];
  const auto next = [&](size_t most) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(existing.get(), buffer, std::min(most, sizeof buffer)));
    if (count < 0) throw system_failure("read", file.path());
    return std::string_view(buffer, count);
  };
  bool same = true;
  produce_([&](std::string_view wanted) {
    while (same && !wanted.empty()) {
      const std::string_view held = next(wanted.size());
      same = !held.empty() && wanted.starts_with(held);
      wanted.remove_prefix(held.size());
    }
  });
  return same && next(1).empty();
}

}  // namespace bunraku::engine
