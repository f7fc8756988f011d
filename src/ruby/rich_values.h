#pragma once

#include "ruby/plugin/interface.h"
#include "value/value.h"

/// Values beyond JSON's. Bunraku::Values is the other half of each conversion.
namespace bunraku::ruby {

RubyHandle rich_to_ruby(const Value& value);
/// As a 3.x function gets it.
RubyHandle rich_to_legacy(const Value& value);
/// For any object but Ruby's plain data.
Value rich_from_ruby(RubyHandle object);

}  // namespace bunraku::ruby
