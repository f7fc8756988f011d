#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/digest.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

/// The first three numbers in a kernel's release.
std::string kernel_version(std::string release) {
  std::ranges::replace_if(release, [](char c) { return !is_digit(c); }, ' ');
  std::vector<std::string_view> numbers = words(release);
  numbers.resize(std::min<size_t>(numbers.size(), 3));
  return join({numbers.begin(), numbers.end()}, ".");
}

int64_t first_process_start(const Machine& machine) {
  const std::string status = machine.text("/proc/1/stat");
  // The 22nd field, counted from after the name, which may hold spaces.
  return number_in(field(status.substr(status.rfind(')') + 1), " ", 20)) / sysconf(_SC_CLK_TCK);
}

std::string human_uptime(int64_t seconds) {
  const int64_t days = seconds / 86'400;
  if (days == 0) return fmt::format("{}:{:02} hours", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{} day{}", days, days == 1 ? "" : "s");
}

struct SshKeyKind {
  std::string_view name;
  std::string_view type;
  int sshfp_number;
};

constexpr SshKeyKind kSshKeyKinds[] = {
    {"rsa", "ssh-rsa", 1}, {"dsa", "ssh-dss", 2}, {"ecdsa", "ecdsa-sha2-nistp256", 3}, {"ed25519", "ssh-ed25519", 4}};

void put_ssh_key(Hash& out, Hash& keys, const SshKeyKind& kind, std::string_view key) {
  const std::string bytes = base64_decode_lenient(key);
  const std::string sha1 = fmt::format("SSHFP {} 1 {}", kind.sshfp_number, hex_digest(Digest::Algorithm::Sha1, bytes));
  const std::string sha256 =
      fmt::format("SSHFP {} 2 {}", kind.sshfp_number, hex_digest(Digest::Algorithm::Sha256, bytes));
  Hash details;
  put(details, "fingerprints", Hash{{"sha1", Value::string(sha1)}, {"sha256", Value::string(sha256)}});
  put(details, "key", key);
  put(details, "type", kind.type);
  put(keys, kind.name, std::move(details));
  put(out, fmt::format("ssh{}key", kind.name), key);
  put(out, fmt::format("sshfp_{}", kind.name), sha1 + "\n" + sha256);
}

}  // namespace

void resolve_kernel(const Machine& machine, Hash& out) {
  const KernelIdentity kernel = machine.kernel();
  put(out, "kernel", kernel.name);
  put(out, "kernelmajversion", kernel.release.substr(0, kernel.release.find('.', kernel.release.find('.') + 1)));
  put(out, "kernelrelease", kernel.release);
  put(out, "kernelversion", kernel_version(kernel.release));
}

void resolve_identity(const Machine& /*machine*/, Hash& out) {
  const uid_t uid = getuid();
  const passwd* user = getpwuid(uid);
  const gid_t gid = user != nullptr ? user->pw_gid : getgid();
  const std::string name = user != nullptr ? user->pw_name : "";
  Hash identity{{"gid", Value::integer(gid)}};
  if (const group* primary = getgrgid(gid)) put(identity, "group", primary->gr_name);
  identity.set("privileged", Value::boolean(uid == 0));
  identity.set("uid", Value::integer(uid));
  put(identity, "user", name);
  put_with_aliases(out, "identity", std::move(identity));
}

void resolve_uptime(const Machine& machine, Hash& out) {
  const int64_t seconds =
      number_in(machine.text("/proc/uptime")) - (runs_in_docker(machine) ? first_process_start(machine) : 0);
  Hash uptime{{"days", Value::integer(seconds / 86'400)},
              {"hours", Value::integer(seconds / 3600)},
              {"seconds", Value::integer(seconds)}};
  put(uptime, "uptime", human_uptime(seconds));
  put_with_aliases(out, "system_uptime", std::move(uptime));
}

void resolve_load(const Machine& machine, Hash& out) {
  const std::string text = machine.text("/proc/loadavg");
  if (text.empty()) return;
  Hash averages;
  for (const std::string_view period : {"1m", "5m", "15m"}) {
    averages.set(period, Value::floating(leading_float(field(text, " ", averages.size()))));
  }
  put(out, "load_averages", std::move(averages));
}

void resolve_ssh(const Machine& machine, Hash& out) {
  Hash keys;
  for (const std::string_view directory : words("/etc/ssh /usr/local/etc/ssh /etc /usr/local/etc /etc/opt/ssh")) {
    for (const SshKeyKind& kind : kSshKeyKinds) {
      const std::string line = machine.text(fmt::format("{}/ssh_host_{}_key.pub", directory, kind.name));
      const std::vector<std::string_view> parts = words(line);
      if (parts.size() >= 2 && parts[0] == kind.type) put_ssh_key(out, keys, kind, parts[1]);
    }
  }
  put(out, "ssh", std::move(keys));
}

void resolve_timezone(const Machine& /*machine*/, Hash& out) {
  const time_t now = time(nullptr);
  tm local{};
  if (localtime_r(&now, &local) != nullptr) put(out, "timezone", local.tm_zone);
}

void resolve_fips(const Machine& machine, Hash& out) {
  out.set("fips_enabled", Value::boolean(machine.text("/proc/sys/crypto/fips_enabled") == "1"));
}

}  // namespace bunraku::facts
