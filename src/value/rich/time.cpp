// Arithmetic on Timespans and Timestamps.

#include "value/time.h"
#include "support/input_log.h"

#include <cmath>
#include <ctime>

#include "support/clock.h"
#include "support/error.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/rich/calendar.h"

namespace bunraku {
namespace {

Nanoseconds whole_nanoseconds(double count) {
  constexpr double kBeyondAnyTime = 1e30;
  return calendar::checked(static_cast<Nanoseconds>(std::fabs(count) < kBeyondAnyTime ? count : kBeyondAnyTime));
}

Value span_of(Nanoseconds count) { return Value::make<Timespan>(calendar::checked(count)); }

Value stamp_at(Nanoseconds count) { return Value::make<Timestamp>(calendar::checked(count)); }

Value multiply_span(Nanoseconds count, const Value& factor) {
  // Once the rough product is known to be in range, the exact one cannot overflow.
  const Nanoseconds rough = whole_nanoseconds(static_cast<double>(count) * factor.as_number());
  return span_of(factor.is_float() ? rough : count * factor.as_integer());
}

/// `divisor` is a number or a Timespan.
std::optional<Value> divide_span(char operation, const Timespan& span, const Value& divisor) {
  if (divisor.is_number() ? divisor.as_number() == 0 : to_nanoseconds(divisor) == 0)
    throw Error("division-by-zero", "division by zero");
  if (operation == '%') {
    if (!divisor.is_integer()) return std::nullopt;
    return Value::integer(calendar::floor_modulo(span.whole_seconds(), divisor.as_integer()));
  }
  const auto count = static_cast<double>(span.nanoseconds());
  if (divisor.is(Kind::Timespan)) return Value::floating(count / static_cast<double>(to_nanoseconds(divisor)));
  if (divisor.is_float()) return span_of(whole_nanoseconds(std::floor(count / divisor.as_number())));
  return span_of(calendar::floor_divide<Nanoseconds>(span.nanoseconds(), divisor.as_integer()));
}

std::optional<Value> calculate_times(char operation, const Value& left, const Value& right) {
  const bool left_stamp = left.is(Kind::Timestamp);
  const bool right_stamp = right.is(Kind::Timestamp);
  switch (operation) {
    case '+':
      if (left_stamp && right_stamp) return std::nullopt;
      return (left_stamp || right_stamp ? stamp_at : span_of)(to_nanoseconds(left) + to_nanoseconds(right));
    case '-':
      if (right_stamp && !left_stamp) return std::nullopt;
      return (left_stamp && !right_stamp ? stamp_at : span_of)(to_nanoseconds(left) - to_nanoseconds(right));
    case '*':
      if (left.is(Kind::Timespan) && right.is_number()) return multiply_span(to_nanoseconds(left), right);
      if (right.is(Kind::Timespan) && left.is_number()) return multiply_span(to_nanoseconds(right), left);
      return std::nullopt;
    case '/':
    case '%':
      if (!left.is(Kind::Timespan) || right_stamp) return std::nullopt;
      return divide_span(operation, left.as<Timespan>(), right);
    default: return std::nullopt;
  }
}

}  // namespace

int64_t TimeValue::whole_seconds() const {
  return static_cast<int64_t>(calendar::floor_divide(count_, kNanosecondsPerSecond));
}

double TimeValue::seconds() const {
  return static_cast<double>(static_cast<long double>(count_) / static_cast<long double>(kNanosecondsPerSecond));
}

Value Timestamp::now() {
  InputLog::note_passing(Input::Chance);
  const timespec moment = bunraku::now();
  return stamp_at(moment.tv_sec * kNanosecondsPerSecond + moment.tv_nsec);
}

Nanoseconds to_nanoseconds(const Value& value) {
  if (value.is_integer()) return calendar::checked(value.as_integer() * kNanosecondsPerSecond);
  if (value.is_float()) return whole_nanoseconds(value.as_number() * static_cast<double>(kNanosecondsPerSecond));
  return as_time(value).nanoseconds();
}

Value time_arithmetic(char operation, const Value& left, const Value& right) {
  if ((is_time(left) || left.is_number()) && (is_time(right) || right.is_number())) {
    if (std::optional<Value> result = calculate_times(operation, left, right)) return *result;
  }
  throw Error("time-operator", "'{}' has no meaning for {} and {}", operation, a_type_label(left), a_type_label(right));
}

Value negate_timespan(const Timespan& span) { return span_of(-span.nanoseconds()); }

std::optional<int> compare_times(const Value& left, const Value& right) {
  if (left.kind() == right.kind()) return order_of(to_nanoseconds(left), to_nanoseconds(right));
  if (left.is_number()) return order_of(left.as_number(), as_time(right).seconds());
  // With the time on the left, Puppet drops its fraction before it compares it to an Integer.
  if (right.is_integer()) return order_of(as_time(left).whole_seconds(), right.as_integer());
  if (right.is_float()) return order_of(as_time(left).seconds(), right.as_number());
  return std::nullopt;
}

}  // namespace bunraku
