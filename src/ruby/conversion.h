#pragma once

#include <span>

#include "ruby/plugin/interface.h"
#include "value/value.h"

/// Values, on their way across the boundary. vm.h says what becomes of each kind.
namespace bunraku::ruby {

RubyHandle to_ruby(const Value& value);
RubyHandle to_ruby_array(std::span<const Value> values);
/// As the 3.x function API has it: a copy, with text for most rich values.
RubyHandle to_legacy(const Value& value);
/// As Psych makes it: a copy, in which the parts that `document` shares are one object.
RubyHandle to_psych(const Value& document);

/// Gives `previous` itself if the object still stands for it.
Value from_ruby(RubyHandle object, const Value& previous = {});
Array from_ruby(std::span<const RubyHandle> handles);
/// A new container with the parts that Ruby's has now, or `previous` itself if those are its own.
Value contents_from_ruby(RubyHandle container, const Value& previous);

/// The elements of an array, or the keys and values of a hash in turn, as `parts_of` lists a Ruby container's. Undef
/// has none.
class ContainerParts {
 public:
  explicit ContainerParts(const Value& container) {
    if (container.is_array()) elements_ = container.as_array();
    if (container.is_hash()) entries_ = {container.as_hash().begin(), container.as_hash().end()};
  }

  size_t size() const { return elements_.size() + (2 * entries_.size()); }
  const Value& operator[](size_t position) const {
    if (entries_.empty()) return elements_[position];
    return position % 2 == 0 ? entries_[position / 2].key : entries_[position / 2].value;
  }

 private:
  std::span<const Value> elements_;
  std::span<const Hash::Entry> entries_;
};

}  // namespace bunraku::ruby
