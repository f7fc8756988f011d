#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "preview/reach/fingerprint.h"
#include "support/string_map.h"

namespace bunraku::preview {

/// Gives each distinct string a number, in the order in which they come.
class StringTable {
 public:
  StringTable() = default;
  StringTable(StringTable&&) = default;
  StringTable& operator=(StringTable&&) = default;
  ~StringTable() = default;

  uint32_t add(std::string_view text);
  const std::string& operator[](uint32_t id) const { return strings_[id]; }
  size_t size() const { return strings_.size(); }

 private:
  std::deque<std::string> strings_;
  std::unordered_map<std::string_view, uint32_t> ids_;
};

/// Numbers of a StringTable. It is small when many follow one another, as they do for nodes that are alike.
class IdList {
 public:
  IdList() = default;
  explicit IdList(const std::vector<uint32_t>& ids);
  /// Nothing unless they are `bytes()` of a list whose numbers are all below `limit`.
  static std::optional<IdList> from_bytes(std::string_view bytes, size_t limit);

  const std::string& bytes() const { return bytes_; }
  std::vector<uint32_t> ids() const;

 private:
  std::string bytes_;
};

/// Whether chance has a part in a catalog, as compiles of both sides have shown.
enum class Steadiness : uint8_t { Untested, Steady, Unstable };

/// What one compile of a node depended on, and what came of it. It holds none of what the compile read or made.
struct Record {
  /// The sum of the node's identity and of the state of each input.
  Fingerprint sum;
  IdList own;
  /// What the worker read at any time, and may have kept.
  IdList lasting;
  /// Pieces of the caller's own.
  IdList result;
  int64_t time = 0;
  Steadiness steadiness = Steadiness::Untested;
  /// Whether it ran a program that could read any file of the code. Such a record is never stored.
  bool reads_anything = false;
};

/// The records of a fleet's nodes, with the strings that they share.
class Records {
 public:
  /// A record is trusted for so long. After that DNS, the clock or the system's programs may well answer otherwise.
  static constexpr int64_t kLifetimeSeconds = int64_t{24} * 60 * 60;
  /// Enough for a branch, its base and one more.
  static constexpr size_t kMostForNode = 3;

  /// Empty unless `bytes` are whole and from `to_bytes`. Records that have expired at `time` are left out.
  static Records from_bytes(std::string_view bytes, int64_t time);
  /// With only the strings that the records use.
  std::string to_bytes() const;

  StringTable& strings() { return strings_; }
  const StringTable& strings() const { return strings_; }
  /// The most recently used first.
  std::vector<Record>& of(std::string_view node);
  void add(std::string_view node, Record record);

 private:
  StringTable strings_;
  StringMap<std::vector<Record>> by_node_;
};

}  // namespace bunraku::preview
