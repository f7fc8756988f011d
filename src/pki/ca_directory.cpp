#include "pki/ca_directory.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>

#include "environment/settings.h"
#include "pki/pki_files.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::pki {
namespace {

constexpr std::string_view kPemSuffix = ".pem";

std::optional<std::string> pem_path(const std::string& directory, std::string_view name) {
  const bool usable = !name.empty() && name.size() + kPemSuffix.size() <= NAME_MAX &&
                      name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
  return usable ? std::optional(fmt::format("{}/{}{}", directory, name, kPemSuffix)) : std::nullopt;
}

std::vector<std::string> pem_names(const std::string& directory) {
  std::vector<std::string> names;
  for (const std::string& file : list_directory(directory)) {
    if (file.ends_with(kPemSuffix)) names.push_back(file.substr(0, file.size() - kPemSuffix.size()));
  }
  std::ranges::sort(names);
  return names;
}

std::optional<uint64_t> parse_serial(std::string_view text) {
  constexpr int kBase = 16;
  text = without_prefix(text, "0x");
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, kBase);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

CaDirectory::CaDirectory(const Settings& settings) : settings_(settings), crl_path_(settings.string("cacrl")) {}

Descriptor CaDirectory::lock() const { return lock_directory(settings_.string("cadir")); }

std::optional<std::string> CaDirectory::certificate_path(std::string_view name) const {
  return pem_path(settings_.string("signeddir"), name);
}

std::optional<std::string> CaDirectory::request_path(std::string_view name) const {
  return pem_path(settings_.string("csrdir"), name);
}

std::vector<std::string> CaDirectory::certificate_names() const { return pem_names(settings_.string("signeddir")); }
std::vector<std::string> CaDirectory::request_names() const { return pem_names(settings_.string("csrdir")); }

std::string CaDirectory::inventory_tail() const {
  constexpr off_t kTailSize = 4096;
  const std::string path = settings_.string("cert_inventory");
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return "";
  if (!file) throw system_failure("read", path);
  lseek(file.get(), std::max<off_t>(lseek(file.get(), 0, SEEK_END) - kTailSize, 0), SEEK_SET);
  return read_all(file.get(), path);
}

uint64_t CaDirectory::take_serial() const {
  const std::string path = settings_.string("serial");
  const std::optional<uint64_t> next = parse_serial(trim(read_text_file(path)));
  if (!next) throw Error("ca-serial-invalid", "{} must hold the next serial number, in hexadecimal", path);
  uint64_t serial = *next;
  // The file may have come back from an older backup than the inventory.
  const std::string tail = inventory_tail();
  for (const std::string_view line : split(tail, "\n")) {
    const auto used = line.starts_with("0x") ? parse_serial(line.substr(0, line.find(' '))) : std::nullopt;
    if (used) serial = std::max(serial, *used + 1);
  }
  write_public_file(settings_, path, fmt::format("{:04X}", serial + 1));
  return serial;
}

void CaDirectory::add_to_inventory(const Certificate& certificate) const {
  const std::string path = settings_.string("cert_inventory");
  if (!path_exists(path)) write_public_file(settings_, path, "");
  const std::string tail = inventory_tail();
  const Descriptor file = open_file(path, O_WRONLY | O_APPEND, "write");
  write_all(
      file.get(),
      fmt::format("{}0x{:0>4} {} {} /CN={}\n", tail.empty() || tail.ends_with('\n') ? "" : "\n", certificate.serial(),
                  ca_time(certificate.not_before()), ca_time(certificate.not_after()), certificate.name()),
      path);
  if (fsync(file.get()) != 0) throw system_failure("write", path);
}

void CaDirectory::each_in_inventory(FunctionRef<void(const InventoryLine&)> visit) const {
  const std::string inventory = read_file_if_present(settings_.string("cert_inventory")).value_or("");
  for (const std::string_view line : split(inventory, "\n")) {
    const std::vector<std::string_view> fields = split(trim(line), " ");
    if (fields.size() != 4 || !fields[3].starts_with("/CN=")) continue;
    visit({fields[0], fields[1], fields[2], without_prefix(fields[3], "/CN=")});
  }
}

std::vector<std::string> CaDirectory::live_serials(std::string_view name) const {
  // A certificate that has expired only by a clock that is ahead will be good again.
  constexpr time_t kClockMargin = time_t{365} * 86400;
  const std::string cutoff = ca_time(std::time(nullptr) - kClockMargin);
  std::vector<std::string> serials;
  each_in_inventory([&](const InventoryLine& line) {
    const std::optional<uint64_t> serial = line.name == name ? parse_serial(line.serial) : std::nullopt;
    if (serial && line.not_after > cutoff) serials.push_back(fmt::format("{:X}", *serial));
  });
  return serials;
}

std::vector<std::string> CaDirectory::names_valid_only_after(time_t time) const {
  const std::string cutoff = ca_time(time);
  std::vector<std::string> names;
  each_in_inventory([&](const InventoryLine& line) {
    if (line.not_before > cutoff) names.emplace_back(line.name);
  });
  return names;
}

std::string ca_time(time_t time) { return format_utc(time, "%FT%TUTC"); }

}  // namespace bunraku::pki
