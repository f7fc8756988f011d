#include "engine/converge.h"

#include <algorithm>

#include "engine/run.h"
#include "support/error.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

constexpr std::string_view kRedacted = "[redacted]";

Value shown_value(const Property& property, const Value& value) {
  return property.sensitive() && !value.is_undef() ? Value::string(kRedacted) : value;
}

std::string shown_current(Property& property) {
  return property.sensitive() ? std::string(kRedacted) : property.current_text();
}

std::string shown_desired(Property& property) {
  return property.sensitive() ? std::string(kRedacted) : property.desired_text();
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
  Convergence(Resource& resource, ResourceStatus& status, State::Entry& history)
      : resource_(resource), status_(status), history_(history) {}

  void perform() {
    const Reading reading = resource_.read();
    history_.checked = now();
    start_audits(reading);
    sync_properties(reading);
    finish_audits();
    if (status_.change_count == 0) return;
    history_.synced = now();
    resource_.flush();
  }

 private:
  void start_audits(const Reading& reading) {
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

  void sync_properties(const Reading& reading) {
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
      change(property, event);
    } catch (const Error& error) {
      fail(property, event, error);
    }
    record(std::move(event));
    return true;
  }

  static Event describe(Property& property) {
    return {.name = property.event_name(),
            .property = property.name(),
            .previous = shown_value(property, property.current()),
            .desired = shown_value(property, property.desired()),
            .redacted = property.sensitive(),
            .invalidates_refreshes = property.invalidates_refreshes()};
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
      event.message =
          fmt::format("current_value {}, should be {} (noop)", shown_current(property), shown_desired(property));
    } else {
      resource_.run().count_change();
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
      // What kept the property from being compared can keep it from being described; the first error is the news.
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
    const bool failed = event.status == Event::Status::Failure;
    resource_.log(failed ? log::Level::Err : resource_.log_level(), event.message, event.property);
    status_.add(std::move(event));
  }

  Resource& resource_;
  ResourceStatus& status_;
  State::Entry& history_;
  std::vector<Audit> audits_;
};

}  // namespace

void converge(Resource& resource, ResourceStatus& status, State::Entry& history) {
  const Stopwatch stopwatch;
  try {
    Convergence(resource, status, history).perform();
  } catch (const Error& error) {
    const std::string reason = resource.redact(error.summary());
    resource.log(log::Level::Err, "Could not evaluate: " + reason);
    status.fail(reason);
  }
  status.seconds = stopwatch.seconds();
}

}  // namespace bunraku::engine
