#include "ruby/yaml_callbacks.h"

#include <span>

#include "ruby/conversion.h"
#include "ruby/runtime.h"
#include "support/error.h"
#include "value/plain_yaml.h"

namespace bunraku::ruby {
namespace {

/// The text, and whether it may have aliases. Gives a handle, or nil.
RubyHandle parse_yaml_for_ruby(std::span<const RubyHandle> given) {
  const bool aliases = given.size() > 1 && given[1] == plugin().true_value;
  std::optional<Value> document = parse_plain_yaml(string_argument(given, 0), aliases);
  return document ? wrap_native(std::move(*document)) : plugin().nil;
}

/// Such a handle.
RubyHandle copy_parsed_yaml(std::span<const RubyHandle> given) {
  if (given.empty() || plugin().shape(given[0]) != kRubyNative) {
    throw Error(errors::kRubyArgument, "this is no parsed YAML");
  }
  return to_psych(unwrap_native(given[0]));
}

}  // namespace

void define_yaml_callbacks() {
  define_raw_callback("parse_plain_yaml", parse_yaml_for_ruby);
  define_raw_callback("copy_parsed_yaml", copy_parsed_yaml);
}

}  // namespace bunraku::ruby
