#include "rollout/program_copy.h"

#include <fcntl.h>
#include <link.h>
#include <sys/utsname.h>

#include <cstdlib>

#include "engine/files/checksum.h"
#include "environment/settings.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/process.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr std::string_view kCopiedLibraries = "lib/bunraku/system";
constexpr int64_t kTarBlock = 512;

int64_t tar_padding(int64_t size) { return (kTarBlock - (size % kTarBlock)) % kTarBlock; }

/// The ustar header of a file that anyone may read and run. Our own names all fit its 100 bytes.
std::string tar_header(const std::string& path, int64_t size) {
  assert(path.size() < 100);
  std::string header(kTarBlock, '\0');
  const auto put = [&](size_t offset, std::string_view text) { header.replace(offset, text.size(), text); };
  put(0, path);
  put(100, "0000755");
  for (const size_t owner_group_and_time : {108, 116, 136}) put(owner_group_and_time, "0000000");
  put(124, fmt::format("{:011o}", size));
  put(148, "        0");
  put(257, "ustar");
  put(263, "00");
  unsigned sum = 0;
  for (const unsigned char byte : header) sum += byte;
  put(148, fmt::format("{:06o}{}", sum, '\0'));
  return header;
}

/// The C library, OpenSSL and Ruby stay the node's own: they go with its configuration and its security updates.
std::vector<std::string> uncommon_libraries() {
  Regex::load_engine();
  std::vector<std::string> paths;
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* found) {
    for (const std::string_view name : {"libmimalloc.", "libonig.", "libfmt.", "libyaml-", "libsqlite3.", "libevent"}) {
      if (base_name(library->dlpi_name).starts_with(name)) {
        static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &paths);
  return paths;
}

Descriptor open_part(const std::string& source) {
  Descriptor file(open(source.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw system_failure("read", source);
  return file;
}

}  // namespace

ProgramCopy::ProgramCopy() {
  const std::string ruby = data_path("ruby");
  if (is_directory(ruby)) {
    walk_tree(ruby, [&](const std::string& path, const struct stat& /*status*/) {
      add("share/bunraku/ruby/" + path, join_path(ruby, path));
      return true;
    });
  }
  add("lib/bunraku/bunraku-ruby.so", library_path("bunraku-ruby.so"));
  for (const std::string& library : uncommon_libraries()) add(join_path(kCopiedLibraries, base_name(library)), library);
  // It comes last, so a copy that runs is whole.
  add("bin/bunraku", program_path());

  Digest digest(Digest::Algorithm::Sha256);
  for (Part& part : parts_) {
    engine::read_pieces(open_part(part.source).get(), part.source, [&](std::string_view piece) {
      digest.update(piece);
      part.size += static_cast<int64_t>(piece.size());
    });
    digest.update(tar_header(part.path, part.size));
  }
  digest_ = digest.finish_hex();
}

void ProgramCopy::add(std::string path, std::string source) {
  if (is_file(source)) parts_.push_back({std::move(path), std::move(source)});
}

std::string ProgramCopy::system() {
  utsname names{};
  uname(&names);
  return fmt::format("{} {}", names.sysname, names.machine);
}

void ProgramCopy::send(Channel& channel) const {
  int64_t total = 2 * kTarBlock;
  for (const Part& part : parts_) total += kTarBlock + part.size + tar_padding(part.size);
  channel.send_bytes(fmt::format("{}\n", total));
  for (const Part& part : parts_) {
    channel.send_bytes(tar_header(part.path, part.size));
    channel.send_file(open_part(part.source).get(), part.size, part.source);
    channel.send_bytes(std::string(tar_padding(part.size), '\0'));
  }
  channel.send_bytes(std::string(2 * kTarBlock, '\0'));
}

void forget_copied_libraries() {
  const std::string directories = environment_variable("LD_LIBRARY_PATH").value_or("");
  const size_t colon = directories.find(':');
  if (!directories.substr(0, colon).ends_with(kCopiedLibraries)) return;
  // The dynamic loader keeps the value that it started with.
  if (colon == std::string::npos) {
    unsetenv("LD_LIBRARY_PATH");
  } else {
    setenv("LD_LIBRARY_PATH", directories.substr(colon + 1).c_str(), 1);
  }
}

}  // namespace bunraku::rollout
