#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bunraku {

/// An interned name: copied, compared and hashed as a pointer. The text lives as long as the process.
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

/// For fmt, which from version 10 on no longer converts by itself.
inline std::string_view format_as(Symbol symbol) { return symbol.view(); }

}  // namespace bunraku

template <>
struct std::hash<bunraku::Symbol> {
  size_t operator()(bunraku::Symbol symbol) const noexcept { return symbol.hash(); }
};
