#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "pki/certificate.h"
#include "support/files.h"
#include "support/function_ref.h"

namespace bunraku::pki {

/// Where a CA keeps what, and its two ledgers: `serial` and inventory.txt.
class CaDirectory {
 public:
  explicit CaDirectory(const Settings& settings);

  /// Waits until no other process is changing the directory, and keeps them out for as long as the result exists.
  [[nodiscard]] Descriptor lock() const;

  const std::string& crl_path() const { return crl_path_; }
  /// Nothing for a name that cannot be a file's.
  std::optional<std::string> certificate_path(std::string_view name) const;
  std::optional<std::string> request_path(std::string_view name) const;
  std::vector<std::string> certificate_names() const;
  std::vector<std::string> request_names() const;

  // These need the lock.
  /// The number is on the disk as used before it is returned.
  uint64_t take_serial() const;
  void add_to_inventory(const Certificate& certificate) const;
  /// Of the certificates that `name` was given and that have not expired long ago.
  std::vector<std::string> live_serials(std::string_view name) const;
  /// The names that were given a certificate which starts after `time`.
  std::vector<std::string> names_valid_only_after(time_t time) const;

 private:
  struct InventoryLine {
    std::string_view serial;
    std::string_view not_before;
    std::string_view not_after;
    std::string_view name;
  };

  void each_in_inventory(FunctionRef<void(const InventoryLine&)> visit) const;
  std::string inventory_tail() const;

  const Settings& settings_;
  std::string crl_path_;
};

/// "2026-12-24T14:51:53UTC".
std::string ca_time(time_t time);

}  // namespace bunraku::pki
