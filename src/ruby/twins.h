#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ruby/plugin/interface.h"
#include "support/scoped_value.h"
#include "value/value.h"

namespace bunraku::ruby {

class Twins;

/// A native container and the one Ruby object that stands for it.
struct Twin {
  Twins* table = nullptr;
  Value value;
  RubyHandle handle = 0;
  size_t root = 0;
  uint64_t compared = 0;  ///< The `ruby_turn` in which the two were last known to be alike.
  bool being_read = false;
};

/// Twins by an address. A compile may make a hundred thousand, so this has open addressing, and is filled afresh in
/// place of erasing.
class TwinIndex {
 public:
  /// Null if there is none.
  Twin* find(uintptr_t address) const { return slots_[position_of(address)].twin; }
  /// An earlier twin with this address stays.
  void add(uintptr_t address, Twin* twin);
  /// Keeps room for as many as it had, so that adding those again cannot fail.
  void clear();

 private:
  static constexpr size_t kFewestSlots = 256;

  struct Slot {
    uintptr_t address = 0;
    Twin* twin = nullptr;
  };

  /// Of the slot with this address, or the free one where it belongs.
  size_t position_of(uintptr_t address) const;

  std::vector<Slot> slots_ = std::vector<Slot>(kFewestSlots);
  size_t size_ = 0;
};

/// In Puppet, manifests and Ruby share their arrays and hashes, and some modules count on that. So for as long as one
/// of these tables lives, a container crosses the boundary once, and native code that reads it sees what Ruby has made
/// of it (twin_reads.h).
class Twins : NonCopyable {
 public:
  using Use = ScopedValue<Twins*>;

  /// Null unless a compile is using Ruby. Without a table, containers are copied.
  static Twins* active() { return active_; }
  /// Makes this table the active one, for a call into Ruby or the reading of a twin.
  [[nodiscard]] Use use() { return {active_, this}; }
  /// Has containers copied, where the other side keeps nothing that it could share.
  [[nodiscard]] static Use suspend() { return {active_, nullptr}; }
  /// In whichever table has one.
  static Twin* find_anywhere(const Value& container);

  Twins();
  /// Brings the containers that outlive the table up to date.
  ~Twins();

  Twin* find(const Value& container) const;
  Twin* find(RubyHandle container) const;
  /// The two must be alike.
  void add(Value container, RubyHandle handle);
  /// Gives the native side new contents, in view of all its holders.
  void update(Twin& twin, Value contents);
  /// Forgets the twins that nothing native holds, if enough have been made since the last time.
  void sweep_if_due();

 private:
  void index(Twin& twin);
  void drop_unreachable();
  void catch_up() noexcept;

  static inline Twins* active_ = nullptr;
  std::vector<std::unique_ptr<Twin>> twins_;  ///< A container comes after those that it was made with.
  TwinIndex by_cell_;
  TwinIndex by_handle_;
  std::vector<Value> replaced_;
  size_t added_since_sweep_ = 0;
  size_t kept_by_sweep_ = 0;
};

}  // namespace bunraku::ruby
