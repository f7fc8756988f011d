#include "preview/encrypted_values.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "hiera/decrypted_text.h"
#include "support/digest.h"
#include "support/diverted_stream.h"
#include "support/files.h"
#include "support/scoped_value.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// A word that is valid as a password, a name, a tag and a part of a path or a URL.
std::string stand_in_for(std::string_view envelope) {
  constexpr size_t kDigits = 12;
  return std::string(kStandInPrefix) + hex_digest(Digest::Algorithm::Sha256, envelope).substr(0, kDigits);
}

/// Hexadecimal stays so, and a number keeps its length and most likely its range.
char other_of_its_kind(char c) {
  if (is_digit(c)) return c < '2' ? static_cast<char>(c + 1) : static_cast<char>(c - 1);
  if (!is_alpha(c)) return c;
  const char lower = to_lower(c);
  const char other = lower == 'f' ? 'a' : lower == 'z' ? 'g' : static_cast<char>(lower + 1);
  return is_upper(c) ? to_upper(other) : other;
}

/// Changes the letters and digits after the first `quarters` of `text`, and at least the last of them.
std::string decoy_for(std::string text, size_t quarters) {
  const auto last = std::find_if(text.rbegin(), text.rend(), [](char c) { return is_alpha(c) || is_digit(c); });
  if (last == text.rend()) return text + "x";
  const auto start = std::min(text.begin() + static_cast<ptrdiff_t>(text.size() * quarters / 4), last.base() - 1);
  std::transform(start, text.end(), start, other_of_its_kind);
  return text;
}

std::vector<std::string_view> words_and_spaces(std::string_view text) {
  std::vector<std::string_view> runs;
  while (!text.empty()) {
    const auto* end = std::find_if(text.begin(), text.end(), [&](char c) { return is_space(c) != is_space(text[0]); });
    runs.emplace_back(text.begin(), end);
    text.remove_prefix(runs.back().size());
  }
  return runs;
}

}  // namespace

std::string EncryptedValues::text_for(std::string_view envelope, FunctionRef<std::string()> decrypt) {
  std::string stand_in = stand_in_for(envelope);
  if (phase_ == Phase::StandIns) {
    stand_ins_given_ = true;
    return stand_in;
  }
  const auto real = std::ranges::find(real_, stand_in, &RealValue::stand_in);
  if (phase_ == Phase::Control) {
    const Alteration alteration = real == real_.end() ? Alteration::StandIn : alterations_[stand_in];
    if (alteration == Alteration::StandIn) return stand_in;
    return alteration == Alteration::None ? real->text : decoy_for(real->text, static_cast<size_t>(alteration) - 1);
  }
  if (real != real_.end()) return real->text;
  try {
    return real_.emplace_back(RealValue{std::move(stand_in), decrypt()}).text;
  } catch (const Error& error) {
    obstacle_ = error.message();
    throw;
  }
}

Array EncryptedValues::compile_real_and_control(FunctionRef<void()> real, FunctionRef<bool()> control) {
  const Descriptor nowhere = open_file("/dev/null", O_WRONLY, "open");
  const DivertedStream output(STDOUT_FILENO, nowhere.get());
  const DivertedStream errors(STDERR_FILENO, nowhere.get());
  const ScopedValue phase(phase_, Phase::Real);
  obstacle_.reset();
  real_.clear();
  real();
  if (obstacle_) return {};
  phase_ = Phase::Control;
  if (!real_.empty() && !control()) {
    alter(real_, Alteration::None);
    alter_what_can_be(real_, control);
  }
  Array secrets;
  for (const auto& [stand_in, text] : real_) {
    secrets.push_back(Value::strings(hiera::derived_forms(text)));
    if (alterations_.at(stand_in) > Alteration::Decoy)
      secrets.push_back(Value::strings(hiera::overlapping_pieces(text)));
  }
  return secrets;
}

void EncryptedValues::alter(std::span<const RealValue> values, Alteration alteration) {
  for (const RealValue& value : values) alterations_[value.stand_in] = alteration;
}

/// Few values are rejected, so halving finds them in few compiles.
void EncryptedValues::alter_what_can_be(std::span<const RealValue> values, FunctionRef<bool()> compile) {
  using enum Alteration;
  for (const Alteration alteration : {StandIn, Decoy, LastThreeQuarters, LastHalf, LastQuarter, LastCharacter}) {
    alter(values, alteration);
    if (compile()) return;
    if (values.size() > 1) break;
  }
  alter(values, None);
  if (values.size() == 1) return;
  alter_what_can_be(values.first(values.size() / 2), compile);
  alter_what_can_be(values.subspan(values.size() / 2), compile);
}

std::string stand_in_advice(std::string_view obstacle) {
  return fmt::format(
      "encrypted values were stand-ins ({}...), which the code may reject; the real ones need the "
      "private key: {}",
      kStandInPrefix, obstacle);
}

std::string without_derived_words(std::string_view text, std::string_view control) {
  StringSet innocent;
  for (const std::string_view word : words_and_spaces(control)) innocent.emplace(word);
  std::string shown;
  for (const std::string_view word : words_and_spaces(text))
    shown += is_space(word.front()) || innocent.contains(word) ? word : Redactor::kRedacted;
  return shown;
}

}  // namespace bunraku::preview
