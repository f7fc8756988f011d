#include "engine/files/mode.h"

#include <sys/stat.h>

#include <algorithm>

#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr mode_t kAnyRead = S_IRUSR | S_IRGRP | S_IROTH;
constexpr mode_t kAnyExecute = S_IXUSR | S_IXGRP | S_IXOTH;
constexpr std::string_view kModeOperators = "-+=";

/// How far the three bits of "u", "g" or "o" lie from the right.
unsigned shift_of(char who) { return 3 * static_cast<unsigned>(std::string_view("ogu").find(who)); }

/// The bits that one letter after an operator stands for. "u", "g" and "o" copy from `before`.
mode_t bits_of(char letter, char who, mode_t before, bool searchable) {
  const unsigned shift = shift_of(who);
  switch (letter) {
    case 'r': return 4U << shift;
    case 'w': return 2U << shift;
    case 'x': return 1U << shift;
    case 'X': return searchable ? 1U << shift : 0;
    case 't': return S_ISVTX;
    case 's': return S_ISVTX << (shift / 3);  // For "o" that is the sticky bit, as in Puppet.
    default: return ((before >> shift_of(letter)) & 7U) << shift;
  }
}

mode_t apply_clause(std::string_view clause, mode_t before, bool searchable) {
  const size_t first_operator = clause.find_first_of(kModeOperators);
  const std::string_view subjects = clause.substr(0, first_operator);
  mode_t mode = before;
  for (const char who : std::string_view("ugo")) {
    if (!subjects.empty() && !contains(subjects, "a") && subjects.find(who) == std::string_view::npos) continue;
    char action = 0;
    for (const char letter : clause.substr(first_operator)) {
      // Unlike chmod's, this "=" leaves the setuid, setgid and sticky bits alone.
      if (letter == '=') mode &= ~(7U << shift_of(who));
      if (kModeOperators.find(letter) != std::string_view::npos) {
        action = letter;
        continue;
      }
      if (letter == 'X' && action != '+') throw Error("mode-invalid", "in the mode '{}', X can only follow +", clause);
      const mode_t bits = bits_of(letter, who, before, searchable);
      mode = action == '-' ? mode & ~bits : mode | bits;
    }
  }
  return mode;
}

}  // namespace

std::optional<mode_t> numeric_mode(std::string_view text) {
  if (text.size() == 5 && text.front() == '0') text.remove_prefix(1);
  const std::optional<int64_t> bits = text.size() <= 4 && is_numeral(text) ? plain_integer(text, 8) : std::nullopt;
  return bits ? std::optional(static_cast<mode_t>(*bits)) : std::nullopt;
}

bool is_valid_mode(std::string_view text) {
  if (numeric_mode(text)) return true;
  const std::vector<std::string_view> clauses = split(text, ",");
  return !clauses.empty() && std::all_of(clauses.begin(), clauses.end(), [](std::string_view clause) {
    const size_t end_of_subjects = clause.find_first_not_of("ugoa");
    return end_of_subjects != std::string_view::npos && end_of_subjects == clause.find_first_of(kModeOperators) &&
           clause.find_first_not_of("-+=rwxXstugo", end_of_subjects) == std::string_view::npos;
  });
}

mode_t apply_mode(std::string_view text, mode_t current, bool is_directory) {
  if (const std::optional<mode_t> bits = numeric_mode(text)) {
    return is_directory ? *bits | ((*bits & kAnyRead) >> 2) : *bits;
  }
  const bool searchable = is_directory || (current & kAnyExecute) != 0;
  mode_t mode = current & ALLPERMS;
  for (const std::string_view clause : split(text, ",")) mode = apply_clause(clause, mode, searchable);
  return mode;
}

std::string mode_text(mode_t mode) { return fmt::format("{:04o}", mode & ALLPERMS); }

}  // namespace bunraku::engine
