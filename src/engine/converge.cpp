#include "engine/converge.h"

#include <algorithm>

#include "engine/run.h"
#include "environment/settings.h"
#include "support/digest.h"
#include "support/redactor.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/secrets.h"

namespace bunraku::engine {
namespace {

constexpr std::string_view kRedacted = Redactor::kRedacted;

Value shown_value(const Property& property, const Value& value) {
  return property.sensitive() && !value.is_undef() ? Value::string(kRedacted) : value;
}

std::string shown_current(Property& property) {
  return property.sensitive() ? std::string(kRedacted) : property.current_text();
}

std::string shown_desired(Property& property) {
  return property.sensitive() ? std::string(kRedacted) : property.desired_text();
}

Value desired_digest(Property& property) {
  constexpr size_t kLength = 12;
  return Value::string(hex_digest(Digest::Algorithm::Sha256, ruby_to_s(property.desired())).substr(0, kLength));
}

/// A property that is to hold a decrypted value held another secret before, which the log knows nothing of.
void hide_replaced_value(Event& event) {
  if (decrypted_secrets().empty() || !decrypted_secrets().found_in(ruby_to_s(event.desired))) return;
  Redactor both;
  add_secrets(both, event.desired, true);
  for (const Value& value : {event.previous, event.historical}) {
    each_leaf(value, [&](const Value& leaf) { add_secrets(both, leaf, leaf != "absent" && leaf != "notrun"); });
  }
  // In one pass, since either value may be part of the other.
  event.message = both.redact(event.message);
}

/// An audited property's value at the start of this run and of the one before.
struct Audit {
  Property* property;
  Value current;
  std::optional<Value> historical;
  bool synced = false;

  bool differs() const { return historical && *historical != current; }
  std::string historical_text() const {
    return property->sensitive() ? std::string(kRedacted) : property->text_of(historical.value_or(Value()));
  }
};

class Convergence {
 public:
  Convergence(Resource& resource, ResourceStatus& status, State::Entry& history, PendingRefreshes& pending)
      : resource_(resource), status_(status), history_(history), pending_(pending) {}

  void perform() {
    CurrentState reading = resource_.read();
    if (TypeAdditions* additions = resource_.run().additions_to(resource_))
      additions->add_properties(resource_, reading);
    history_.checked = now();
    pending_.note_reading(resource_, reading);
    start_audits(reading);
    sync_properties(reading);
    finish_audits();
    if (history_.enforced) note_enforced(reading, *history_.enforced);
    if (status_.change_count == 0) return;
    history_.synced = now();
    flush();
  }

 private:
  /// Only the provider knows whether it has made its changes already, or was to make them now.
  void flush() {
    try {
      resource_.flush();
    } catch (Error& error) {
      throw error.prefix("the changes just reported may not have been saved");
    }
  }

  void start_audits(const CurrentState& reading) {
    for (const Symbol name : resource_.audited()) {
      for (const auto& property : reading.properties) {
        if (property->name() != name) continue;
        Audit audit{.property = property.get(), .current = shown_value(*property, property->current())};
        if (const Value* before = history_.audited.find(name.view())) audit.historical = *before;
        history_.audited.set(name, audit.current);
        audits_.push_back(std::move(audit));
      }
    }
  }

  void sync_properties(const CurrentState& reading) {
    for (const auto& property : reading.properties) {
      // Creating or removing a thing deals with all its other properties too.
      if (property->name() == "ensure" && sync_if_needed(*property)) return;
    }
    if (!reading.present) return;
    for (const auto& property : reading.properties) {
      if (property->name() != "ensure") sync_if_needed(*property);
    }
  }

  /// Whether there was anything to report.
  bool sync_if_needed(Property& property) {
    Event event;
    try {
      if (!property.managed() || property.in_sync()) return false;
      event = describe(property);
      event.corrective = has_drifted(property);
      change(property, event);
    } catch (const Error& error) {
      fail(property, event, error);
      if (has_changed_anyway(property)) pending_.after_partial_change(resource_);
    }
    if (event.corrective) event.message += " (corrective)";
    record(std::move(event));
    return true;
  }

  /// A file gets its contents even if its owner then turns out not to exist. Reading any other type runs commands.
  bool has_changed_anyway(Property& property) {
    if (status_.type != "File" || attempted_ != &property) return false;
    try {
      const CurrentState reading = resource_.read();
      return std::ranges::any_of(reading.properties, [&](const auto& again) {
        return again->name() == property.name() && again->current() != property.current();
      });
    } catch (const Error&) {
      return true;
    }
  }

  /// Whether the catalog asks for what an earlier run left it with.
  bool has_drifted(Property& property) const {
    const Value* before = history_.enforced ? history_.enforced->find(property.name().view()) : nullptr;
    return before != nullptr && *before == desired_digest(property);
  }

  void note_enforced(const CurrentState& reading, Hash& enforced) const {
    // A notify is out of sync in every run.
    if (status_.type == "Notify") return;
    for (const auto& property : reading.properties) {
      const bool unmet = std::ranges::any_of(status_.events, [&](const Event& event) {
        const bool pending = event.status == Event::Status::Noop || event.status == Event::Status::Failure;
        return pending && (event.property == property->name() || event.property == "ensure");
      });
      try {
        if (!unmet && !property->sensitive() && property->managed())
          enforced.set(property->name(), desired_digest(*property));
      } catch (const Error& error) {
        log::debug(fmt::format("Drift in {} is not tracked: {}", status_.reference, resource_.redact(error.message())));
      }
    }
  }

  static Event describe(Property& property) {
    return {.name = property.event_name(),
            .property = property.name(),
            .previous = shown_value(property, property.current()),
            .desired = shown_value(property, property.desired()),
            .redacted = property.sensitive(),
            .invalidates_refreshes = property.invalidates_refreshes()};
  }

  std::string noop_text(Property& property) {
    if (!property.sensitive() && resource_.run().settings().compat() >= 8) return property.change_text();
    return fmt::format("current_value {}, should be {}", shown_current(property), shown_desired(property));
  }

  void change(Property& property, Event& event) {
    std::string remark;
    for (Audit& audit : audits_) {
      if (audit.property != &property) continue;
      audit.synced = event.audited = true;
      event.historical = audit.historical.value_or(Value());
      if (audit.differs()) remark = fmt::format(" (previously recorded value was {})", audit.historical_text());
    }
    if (resource_.noop()) {
      event.status = Event::Status::Noop;
      event.message = noop_text(property) + " (noop)";
    } else {
      pending_.before_change(resource_, property);
      resource_.run().count_change();
      attempted_ = &property;
      property.sync();
      event.message = property.sensitive() ? "changed [redacted] to [redacted]" : property.change_text();
    }
    event.message += remark;
  }

  void fail(Property& property, Event& event, const Error& error) {
    std::string attempt = "change";
    try {
      if (event.name.empty()) event = describe(property);
      attempt = fmt::format("change from {} to {}", shown_current(property), shown_desired(property));
    } catch (const Error&) {
      // What kept the property from being compared can keep it from being described; report the first error.
      event.name = "resource_error";
      event.property = property.name();
    }
    event.status = Event::Status::Failure;
    event.message = fmt::format("{} failed: {}", attempt, resource_.redact(error.summary()));
  }

  void finish_audits() {
    for (const Audit& audit : audits_) {
      Property& property = *audit.property;
      if (!audit.historical) {
        resource_.log(log::Level::Notice, "audit change: newly-recorded value " + ruby_to_s(audit.current),
                      property.name());
      } else if (audit.differs() && !audit.synced) {
        Event event = describe(property);
        event.status = Event::Status::Audit;
        event.audited = true;
        event.historical = *audit.historical;
        event.message = fmt::format("audit change: previously recorded value {} has been changed to {}",
                                    audit.historical_text(), shown_current(property));
        record(std::move(event));
      }
    }
  }

  void record(Event event) {
    hide_replaced_value(event);
    const bool failed = event.status == Event::Status::Failure;
    resource_.log(failed ? log::Level::Err : resource_.log_level(), event.message, event.property);
    status_.add(std::move(event));
  }

  Resource& resource_;
  ResourceStatus& status_;
  State::Entry& history_;
  PendingRefreshes& pending_;
  std::vector<Audit> audits_;
  const Property* attempted_ = nullptr;
};

}  // namespace

void converge(Resource& resource, ResourceStatus& status, State::Entry& history, PendingRefreshes& pending) {
  const Stopwatch stopwatch;
  try {
    Convergence(resource, status, history, pending).perform();
  } catch (const Error& error) {
    record_evaluation_failure(resource, status, error);
  }
  status.seconds = stopwatch.seconds();
  pending.after_changes(resource, status);
}

void record_evaluation_failure(const Resource& resource, ResourceStatus& status, const Error& error) {
  const std::string reason = resource.redact(error.summary());
  resource.log(log::Level::Err, "Could not evaluate: " + reason);
  status.fail(reason);
}

}  // namespace bunraku::engine
