#include "rollout/program_copy.h"

#include <link.h>
#include <sys/utsname.h>

#include <cstdlib>

#include "environment/own_runtime.h"
#include "support/directories.h"
#include "support/process.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr std::string_view kCopiedLibraries = "lib/bunraku/system";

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

std::string this_system() {
  utsname names{};
  uname(&names);
  return fmt::format("{} {}", names.sysname, names.machine);
}

}  // namespace

constexpr std::string_view kReceiveScript = R"sh(
program=$1 protocol=$2 system=$3 digest=$4
shift 4
speaks() { [ "$("$1" receive --protocol </dev/null)" = "$protocol" ]; }
if [ -n "$program" ]; then
  speaks "$program" || fail 'the program that was named is not a bunraku that can take this run'
  exec "$program" receive "$@"
fi
if speaks bunraku 2>/dev/null; then exec bunraku receive "$@"; fi

[ -z "$system" ] || [ "$(uname -sm)" = "$system" ] ||
  { uname -sm >&2; fail "install bunraku on it: ours is for $system, and it runs"; }
copies=${XDG_CACHE_HOME:-$HOME/.cache}/bunraku/programs
[ "$(id -u)" != 0 ] || copies=/var/cache/bunraku/programs
copy=$copies/$digest
if [ ! -d "$copy" ]; then
  mkdir -p "$copies" && partial=$(mktemp -d "$copies/partial.XXXXXX") || fail 'cannot make a directory for a copy of bunraku'
  trap 'rm -rf "$partial"' EXIT
  trap 'exit 1' HUP PIPE TERM
  say '{"is":"wants_program"}'
  unpack "$partial" || fail 'cannot unpack a copy of bunraku'
  if [ -f "$partial/portable.tar.gz" ]; then
    (cd "$partial" && umask 022 && tar -x -z -o --no-same-permissions --strip-components=1 -f portable.tar.gz &&
      rm portable.tar.gz) || fail 'cannot unpack the portable build'
  fi
  (export LD_LIBRARY_PATH="$partial/lib/bunraku/system" && speaks "$partial/bin/bunraku") ||
    fail 'install bunraku on it or set portable_build, since the copy that was sent does not run there'
  # A crash must not leave a copy that has its name but not its contents.
  sync -f "$partial"
  mv -T "$partial" "$copy" 2>/dev/null || rm -rf "$partial"
  find "$copies" -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {} +
fi
touch "$copy"
export LD_LIBRARY_PATH="$copy/lib/bunraku/system${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$copy/bin/bunraku" receive "$@"
)sh";

ProgramCopy::ProgramCopy(const Settings& settings) {
  Digest digest(Digest::Algorithm::Sha256);
  if (const std::string tarball = settings.string("portable_build"); !tarball.empty()) {
    if (!is_file(tarball)) throw Error("portable-build-missing", "portable_build names {}, which is no file", tarball);
    add("portable.tar.gz", tarball, digest);
  } else {
    add_this_program(digest);
    system_ = this_system();
  }
  digest_ = digest.finish_hex();
}

void ProgramCopy::add(const std::string& path, const std::string& source, Digest& digest) {
  if (!is_file(source)) return;
  const std::string bytes = read_file(source);
  digest.update(bytes);
  digest.update(fmt::format("{} {}\n", path, bytes.size()));
  files_.push_back({path, source, S_IFREG | 0755, static_cast<int64_t>(bytes.size())});
}

void ProgramCopy::add_this_program(Digest& digest) {
  const std::string ruby = data_path("ruby");
  if (is_directory(ruby)) {
    walk_tree(ruby, [&](const std::string& path, const struct stat& /*status*/) {
      add("share/bunraku/ruby/" + path, join_path(ruby, path), digest);
      return true;
    });
  }
  add("lib/bunraku/bunraku-ruby.so", library_path("bunraku-ruby.so"), digest);
  add("bin/bunraku", program_path(), digest);
  if (has_own_runtime()) return add_runtime(digest);
  for (const std::string& path : uncommon_libraries()) add(join_path(kCopiedLibraries, base_name(path)), path, digest);
}

/// Only what the build listed, and so no gem that was installed here. The list has the checksums, and stands for them.
void ProgramCopy::add_runtime(Digest& digest) {
  constexpr std::string_view kRuntime = "lib/bunraku/runtime";
  const std::string top = library_path("runtime");
  const std::string list = read_file(join_path(top, "SHA256SUMS"));
  add(join_path(kRuntime, "SHA256SUMS"), join_path(top, "SHA256SUMS"), digest);
  for (const std::string_view line : split(trim(list), "\n")) {
    const std::string_view name = trim(line.substr(std::min(line.find(' '), line.size())));
    const std::string source = join_path(top, name);
    struct stat status{};
    if (stat(source.c_str(), &status) != 0) throw system_failure("read", source);
    files_.push_back({join_path(kRuntime, name), source, status.st_mode, status.st_size});
  }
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
