#pragma once

#include <string>

#include "support/non_copyable.h"
#include "support/symbol.h"
#include "value/value.h"

namespace bunraku::engine {

class Resource;

/// One property of a resource as it was just read: what it is, what it should be, and how to get there.
///
/// A property only reads, compares and writes. Whether to write, and what to log and report, is the engine's
/// business. Any member may throw Error, which fails this property alone.
class Property : NonCopyable {
 public:
  /// `current` is the string "absent" for what does not exist. `desired` is undef for what is only read.
  Property(Resource& resource, Symbol name, Value current, Value desired = {});
  virtual ~Property() = default;

  Symbol name() const { return name_; }
  /// The engine then shows none of this property's values or texts.
  bool sensitive() const { return sensitive_; }
  void set_sensitive(bool sensitive) { sensitive_ = sensitive; }

  /// Whether the resource asks for a value.
  virtual bool managed() { return !desired_.is_undef(); }
  /// These two go into reports and audits.
  virtual Value current() { return current_; }
  virtual Value desired() { return desired_; }
  /// Asked only of a managed property, once. By default the values are equal, or equal as text.
  virtual bool in_sync();
  /// Changes the machine. Called only if out of sync, and never in no-op mode.
  virtual void sync() = 0;

  /// One of this property's values as events show it; by default `event_text`.
  virtual std::string text_of(const Value& value);
  virtual std::string current_text() { return text_of(current()); }
  virtual std::string desired_text() { return text_of(desired()); }
  /// What was done; asked after `sync`.
  virtual std::string change_text();
  /// "mode_changed"; for `ensure`, "user_created", "user_removed" or "user_changed".
  virtual std::string event_name();
  /// Whether this change makes a pending refresh pointless, as starting a service does.
  virtual bool invalidates_refreshes() { return false; }

 protected:
  Resource& resource_;
  Symbol name_;
  Value current_;
  Value desired_;

 private:
  bool sensitive_;
};

/// A value as events show it: 'text', ['a', 'b'], 5.
std::string event_text(const Value& value);

/// The string "absent".
Value absent();

}  // namespace bunraku::engine
