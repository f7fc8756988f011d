#pragma once

#include <cstddef>
#include <string_view>

#include "support/error.h"

namespace bunraku::hiera {

/// What interpolation has done for one lookup and for those within it. Values that each name the one before twice
/// double at every step, with no loop to detect. Both members throw Error past their limit.
class Expansion {
 public:
  void count_placeholder() {
    if (++placeholders_ > kMostPlaceholders) {
      throw Error("hiera-expansion", "this lookup fills in more than {} interpolations", kMostPlaceholders);
    }
  }

  void count_bytes(std::string_view filling) {
    bytes_ += filling.size();
    if (bytes_ > kMostBytes) {
      throw Error("hiera-expansion", "this lookup interpolates more than {} MiB of text", kMostBytes >> 20);
    }
  }

 private:
  static constexpr size_t kMostPlaceholders = 1'000'000;
  static constexpr size_t kMostBytes = size_t{64} << 20;

  size_t placeholders_ = 0;
  size_t bytes_ = 0;
};

}  // namespace bunraku::hiera
