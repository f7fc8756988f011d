#include "transport/files.h"

#include <fcntl.h>

#include "support/digest.h"
#include "support/directories.h"

namespace bunraku::transport {
namespace {

constexpr int64_t kTarBlock = 512;

constexpr std::string_view kUploadScript = R"sh(
partial=$(mktemp -d -- "$(dirname -- "$1")/.bunraku.XXXXXX") || fail 'cannot write to the directory of the destination'
trap 'rm -rf -- "$partial"' EXIT
trap 'exit 1' HUP PIPE TERM
unpack "$partial" && mv -fT -- "$partial/upload" "$1"
status=$?
# The controller hangs up as soon as it has an answer.
rm -rf -- "$partial"
[ "$status" = 0 ] || fail 'cannot write the destination'
say '{"is":"done"}'
)sh";

// Names are bytes, which JSON cannot hold.
constexpr std::string_view kDownloadScript = R"sh(
announce() { say "{\"is\":\"$1\",\"path\":\"$(printf %s "$2" | base64 -w 0)\",\"size\":$3}"; }
send() {
  if [ -d "$1" ]; then
    ls -- "$1/." >/dev/null || fail 'cannot read a directory'
    announce directory "$2" 0
    for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do [ -L "$entry" ] || send "$entry" "$2/${entry##*/}"; done
  elif [ -f "$1" ]; then
    true <"$1" && size=$(stat -c %s - <"$1") || fail 'cannot read a file'
    announce file "$2" "$size"
    head -c "$size" <"$1" && [ "$(stat -c %s - <"$1")" -ge "$size" ] || exit
  fi
}
[ -d "$1" ] || [ -f "$1" ] || fail 'the source is neither a file nor a directory'
send "$1" ''
say '{"is":"done"}'
)sh";

std::string tar_padding(int64_t size) { return std::string((kTarBlock - (size % kTarBlock)) % kTarBlock, '\0'); }

/// A ustar header, after GNU's entry for a long name if `path` needs one.
std::string tar_header(const std::string& path, char type, mode_t mode, int64_t size) {
  constexpr size_t kLongestName = 99;
  std::string header(kTarBlock, '\0');
  const auto put = [&](size_t offset, std::string_view bytes) { header.replace(offset, bytes.size(), bytes); };
  put(0, path.substr(0, kLongestName));
  put(100, fmt::format("{:07o}", mode & ACCESSPERMS));
  for (const size_t owner_group_and_time : {108, 116, 136}) put(owner_group_and_time, "0000000");
  put(124, fmt::format("{:011o}", size));
  put(148, fmt::format("        {}", type));
  put(257, "ustar");
  put(263, "00");
  unsigned sum = 0;
  for (const unsigned char byte : header) sum += byte;
  put(148, fmt::format("{:06o}{}", sum, '\0'));
  if (path.size() <= kLongestName) return header;
  const auto length = static_cast<int64_t>(path.size()) + 1;
  return tar_header("././@LongLink", 'L', 0, length) + path + '\0' + tar_padding(length) + header;
}

std::string tar_header(const ArchiveEntry& entry) {
  if (entry.size >= int64_t{8} << 30)
    throw Error("file-too-large", "cannot send {}: it has 8 GiB or more", entry.source);
  return tar_header(entry.path, S_ISDIR(entry.mode) ? '5' : '0', entry.mode, entry.size);
}

/// No link is made and nothing is overwritten, so a node can write only below `top`.
void receive_entry(Channel& channel, const Message& entry, const std::string& top) {
  const std::string path = absolute_path(top + base64_decode_lenient(entry.get("path").string_or()));
  if (!(path + "/").starts_with(top + "/")) throw Error("node-failed", "the node sent a path outside the download");
  if (entry.is("directory")) return make_directories(path, S_IRWXU);
  channel.receive_file(entry.get("size").integer_or(), path);
}

}  // namespace

void send_archive(Channel& channel, const std::vector<ArchiveEntry>& entries) {
  size_t total = 2 * kTarBlock;
  for (const ArchiveEntry& entry : entries)
    total += tar_header(entry).size() + entry.size + tar_padding(entry.size).size();
  channel.send_bytes(fmt::format("{}\n", total));
  for (const ArchiveEntry& entry : entries) {
    const Descriptor file(open(entry.source.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw system_failure("read", entry.source);
    channel.send_bytes(tar_header(entry));
    channel.send_file(file.get(), entry.size, entry.source);
    channel.send_bytes(tar_padding(entry.size));
  }
  channel.send_bytes(std::string(2 * kTarBlock, '\0') + "\n");
}

void upload(const ConnectionOptions& options, const std::string& node, const std::string& source,
            const std::string& destination) {
  std::vector<ArchiveEntry> entries;
  const auto add = [&](const std::string& below, const struct stat& status) {
    if (S_ISREG(status.st_mode)) entries.push_back({"upload" + below, source + below, status.st_mode, status.st_size});
    if (S_ISDIR(status.st_mode)) entries.push_back({"upload" + below, source + below, status.st_mode | S_IRWXU});
    return true;
  };
  struct stat top{};
  if (stat(source.c_str(), &top) != 0) throw system_failure("read", source);
  add("", top);
  if (entries.empty()) throw Error("source-unsuitable", "{} is neither a file nor a directory", source);
  if (S_ISDIR(top.st_mode)) {
    walk_tree(source + "/.",
              [&](const std::string& path, const struct stat& status) { return add("/" + path, status); });
  }
  Connection connection(options, node, kUploadScript, {destination});
  send_archive(connection.channel(), entries);
  connection.expect("done");
}

void download(const ConnectionOptions& options, const std::string& node, const std::string& source,
              const std::string& destination) {
  const std::string top = absolute_path(destination);
  if (entry_exists(top)) throw Error("destination-exists", "{} exists already", destination);
  Connection connection(options, node, kDownloadScript, {source});
  try {
    for (Message entry = connection.receive(); !entry.is("done"); entry = connection.receive()) {
      receive_entry(connection.channel(), entry, top);
    }
  } catch (const Error&) {
    remove_tree(top);
    throw;
  }
}

}  // namespace bunraku::transport
