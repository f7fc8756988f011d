#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hiera/eyaml.h"

namespace bunraku::preview {

/// Every stand-in starts with this.
constexpr std::string_view kStandInPrefix = "encrypted_";

/// Decides what a preview's compiles get for eyaml values.
///
/// At first each value is a stand-in, which is made from the ciphertext alone. Where that will not do, the node is
/// compiled with the real values, and then again with as many of them altered as the code accepts. That last compile is
/// the control: whatever differs between the two was derived from a secret, by whatever means, and must not be shown.
class EncryptedValues final : public hiera::Substitution {
 public:
  /// What the compiles with real values gave.
  template <class Result>
  struct Retry {
    Result real;
    /// Why a value could not be decrypted. If there is a reason, the rest counts for nothing.
    std::optional<std::string> obstacle;
    std::optional<Result> control;  ///< Nothing if no value can be altered.
    Array secrets;                  ///< Strings that must not be shown, since the control may have them too.
  };

  /// Whether a stand-in was given since the last call.
  bool take_stand_ins_given() { return std::exchange(stand_ins_given_, false); }

  /// Calls `compile` with the real values, and then with various altered values. The control is the last of those
  /// results whose `ending()` equals the real one's. All that the process prints meanwhile is discarded.
  template <class Compile>
  auto retry_with_real_values(const Compile& compile) {
    Retry<decltype(compile())> retry;
    const auto compile_control = [&] {
      auto altered = compile();
      if (altered.ending() != retry.real.ending()) return false;
      retry.control = std::move(altered);
      return true;
    };
    retry.secrets = compile_real_and_control([&] { retry.real = compile(); }, compile_control);
    retry.obstacle = obstacle_;
    return retry;
  }

 private:
  /// From the most that can be changed of a value to the least. A decoy has other letters and digits.
  enum class Alteration : uint8_t { StandIn, Decoy, LastThreeQuarters, LastHalf, LastQuarter, LastCharacter, None };
  enum class Phase : uint8_t { StandIns, Real, Control };

  struct RealValue {
    std::string stand_in;
    std::string text;
  };

  std::string text_for(std::string_view envelope, FunctionRef<std::string()> decrypt) override;
  /// Returns `Retry::secrets`.
  Array compile_real_and_control(FunctionRef<void()> real, FunctionRef<bool()> control);
  void alter(std::span<const RealValue> values, Alteration alteration);
  void alter_what_can_be(std::span<const RealValue> values, FunctionRef<bool()> compile);

  Phase phase_ = Phase::StandIns;
  bool stand_ins_given_ = false;
  std::optional<std::string> obstacle_;
  std::vector<RealValue> real_;
  StringMap<Alteration> alterations_;  ///< By stand-in. Kept, since the next node's code is likely to accept the same.
};

/// What to add to the error of a compile with stand-ins, given the `obstacle` to one without.
std::string stand_in_advice(std::string_view obstacle);
/// `text` with every word that `control` lacks redacted.
std::string without_derived_words(std::string_view text, std::string_view control);

}  // namespace bunraku::preview
