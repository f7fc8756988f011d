#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hiera/search.h"

namespace bunraku::hiera {

class Key;

/// A variable that a hierarchy was resolved with, and the value that it had.
struct Watch {
  Symbol name;
  Value value;
};

/// The value of a variable as a layer sees it; nothing if it is not set.
std::optional<Value> read_variable(const Search& search, Symbol name);

/// Fills in `%{...}`.
class Interpolator {
 public:
  /// Data may use `lookup()` and the other methods; a configuration and a CSV file may name only variables.
  enum class Methods : uint8_t { Allowed, Refused };

  /// Each variable read that could later have another value is added to `watches`, if that is given.
  Interpolator(const Search& search, Methods methods, std::vector<Watch>* watches = nullptr)
      : search_(search), methods_(methods), watches_(watches) {}

  /// The result shares no container with `value`.
  Value fill(const Value& value);
  std::string fill_to_string(std::string_view text);
  /// A variable, perhaps dotted. Undef if it leads nowhere.
  Value variable(std::string_view expression);
  /// Hides the scope's variable of this name.
  void bind(std::string_view name, Value value) { bound_.set(name, std::move(value)); }

 private:
  Value fill_string(std::string_view text);
  Value evaluate(std::string_view method, std::string_view argument);
  Value root_variable(const Key& key);
  void watch(Symbol name, const std::optional<Value>& value);

  const Search& search_;
  Methods methods_;
  std::vector<Watch>* watches_;
  Hash bound_;
};

/// A `%{...}` in a string.
struct Placeholder {
  size_t begin = 0;
  size_t end = 0;
  std::string_view method;    ///< Empty for a variable.
  std::string_view argument;  ///< Or the variable. Empty for `%{}` and the like, which stand for nothing.

  /// The first placeholder at or after `start`.
  static std::optional<Placeholder> find(std::string_view text, size_t start);
};

}  // namespace bunraku::hiera
