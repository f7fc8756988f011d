#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace bunraku {

/// An interned name: copied, compared and hashed as a pointer. The string lives as long as the process.
/// Not thread safe; like the rest of the program, it relies on processes for parallelism.
class Symbol {
 public:
  /// The empty name.
  constexpr Symbol() = default;
  explicit Symbol(std::string_view text);

  std::string_view view() const { return text_ != nullptr ? std::string_view(*text_) : std::string_view(""); }
  std::string str() const { return std::string(view()); }
  bool empty() const { return text_ == nullptr; }
  size_t hash() const { return reinterpret_cast<size_t>(text_) >> 4; }

  operator std::string_view() const { return view(); }
  bool operator==(const Symbol&) const = default;
  bool operator==(std::string_view text) const { return view() == text; }

 private:
  const std::string* text_ = nullptr;
};

}  // namespace bunraku

template <>
struct fmt::formatter<bunraku::Symbol> {
  static constexpr const char* parse(format_parse_context& context) { return context.begin(); }
  static appender format(bunraku::Symbol symbol, format_context& context) {
    return fmt::format_to(context.out(), "{}", symbol.view());
  }
};

template <>
struct std::hash<bunraku::Symbol> {
  size_t operator()(bunraku::Symbol symbol) const noexcept { return symbol.hash(); }
};
