#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

/// A list in a constant table: words with a space between each two.
using Words = std::string_view;
bool has_word(Words words, std::string_view word);
/// Removes the first word of `words` and returns it. Unlike `split`, it allocates nothing.
std::string_view take_word(Words& words);

/// How a module's Ruby sees the words of an attribute. Puppet makes symbols of some, and modules compare them so.
enum class InRuby : uint8_t { Strings, Symbols, SymbolsOrBooleans };

/// One row of a core type's table. It lists only the values that can be judged alone; a rule that needs the machine, a
/// provider or another attribute is in the type's `configure`.
struct Attribute {
  enum class Role : uint8_t { Parameter, Key, Property };
  enum class Values : uint8_t {
    Any,            ///< `words` are only those with a meaning of their own.
    Word,           ///< One of `words`, which a Boolean may also spell. Of an array, the first element counts.
    WordOrInteger,  ///< The same, or any `integer_in`.
    Boolean,        ///< See `boolean_in`.
    Integer,        ///< An `integer_in` that is at least `least`.
  };

  std::string_view name;
  std::string_view doc;
  Role role = Role::Parameter;
  Values values = Values::Any;
  InRuby in_ruby = InRuby::Strings;
  int8_t least = 0;
  Words words;                     ///< "true=running" makes `true` an alias of `running`.
  Words foreign_words;             ///< Valid for Puppet on other systems. The engine rejects them.
  std::string_view default_value;  ///< Empty unless the default is a constant.
  std::string_view feature;        ///< As in Puppet, a provider without this feature ignores the attribute.

  /// The entry of `words` for which `given` stands, if any.
  std::optional<std::string_view> word_for(std::string_view given) const;
  /// Nothing if the row allows `value`. Otherwise what it does allow, such as "one of true, false".
  std::optional<std::string> expected_instead_of(const Value& value) const;

  // These build a row.
  template <class T>
  constexpr Attribute with(T Attribute::* member, T value) const {
    Attribute changed = *this;
    changed.*member = value;
    return changed;
  }
  constexpr Attribute any_or(Words list) const { return with(&Attribute::words, list); }
  constexpr Attribute one_of(Words list) const { return any_or(list).with(&Attribute::values, Values::Word); }
  constexpr Attribute true_or_false() const { return one_of("true false").by_default("false"); }
  constexpr Attribute integer_or(Words list) const {
    return any_or(list).with(&Attribute::values, Values::WordOrInteger);
  }
  constexpr Attribute boolean() const {
    return any_or("true false").by_default("false").with(&Attribute::values, Values::Boolean);
  }
  constexpr Attribute integer_from(int8_t number) const {
    return with(&Attribute::least, number).with(&Attribute::values, Values::Integer);
  }
  constexpr Attribute elsewhere(Words list) const { return with(&Attribute::foreign_words, list); }
  constexpr Attribute by_default(std::string_view value) const { return with(&Attribute::default_value, value); }
  constexpr Attribute needs(std::string_view needed) const { return with(&Attribute::feature, needed); }
  constexpr Attribute symbols(InRuby form = InRuby::Symbols) const { return with(&Attribute::in_ruby, form); }
};

}  // namespace bunraku
