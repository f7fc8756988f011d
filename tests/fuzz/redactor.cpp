#include "support/redactor.h"

#include <cassert>

#include "targets.h"

namespace bunraku::fuzz {

bool redactor(std::string_view input) {
  Redactor secrets;
  secrets.add(input.substr(0, input.find('\n')));
  size_t least = 0;
  for (const Span span : secrets.find(input)) {
    assert(least <= span.start && span.start < span.end && span.end <= input.size());
    least = span.end + 1;
  }
  secrets.redact(input);
  return true;
}

}  // namespace bunraku::fuzz
