#include "preview/health/causes.h"

#include <cassert>

#include "store/health/period.h"
#include "targets.h"

namespace bunraku::fuzz {

bool causes(std::string_view input) {
  constexpr EpochMillis kNow = 1'700'000'000'000;
  const std::string_view first_line = input.substr(0, input.find('\n'));
  health::cause_in_error({.title = first_line, .message = input});
  const health::Cause cause = health::cause_in_error({.title = "Puppet", .message = input});
  assert(health::without_circumstances(input).size() <= input.size());
  return succeeds([&] { health::parse_moment(first_line, kNow); }) || !cause.location.file.empty();
}

}  // namespace bunraku::fuzz
