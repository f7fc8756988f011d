#include "hiera/key_options.h"

#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

Value usable_options(const Value& options, const Value& key) {
  if (options.is_hash()) return options;
  // Puppet overlooks a string, such as a strategy's name written without `merge:`.
  if (!options.truthy() || options.is_string()) return {};
  throw Error("hiera-options-shape", "the lookup_options of '{}' must be a hash, not {}", key.as_string(),
              a_type_label(options));
}

}  // namespace

KeyOptions::KeyOptions(Value options) : options_(std::move(options)) {
  if (options_.is_undef()) return;
  for (const auto& [key, entry] : options_.as_hash()) {
    if (!key.as_string().starts_with('^')) continue;
    try {
      patterns_.push_back({&Regex::get(key.as_string()), entry});
    } catch (Error& error) {
      throw error.prefix("in lookup_options");
    }
  }
}

void KeyOptions::check(const Value& options, std::string_view module) {
  if (options.is_undef()) return;
  if (!options.is_hash()) {
    throw Error("hiera-options-shape", "lookup_options must be a hash, not {}", a_type_label(options));
  }
  const std::string prefix = module.empty() ? "" : std::string(module) + "::";
  for (const Hash::Entry& entry : options.as_hash()) {
    if (!entry.key.is_string()) {
      throw Error("hiera-options-shape", "a key of lookup_options is {}, not a String", a_type_label(entry.key));
    }
    if (!without_prefix(entry.key.as_string(), "^").starts_with(prefix)) {
      throw Error("hiera-options-foreign", "the lookup_options of module '{}' name '{}', but must start with '{}'",
                  module, entry.key.as_string(), prefix);
    }
  }
}

Value KeyOptions::of(const Value& key) const {
  if (options_.is_undef()) return {};
  if (const Value* own = options_.as_hash().find(key); own != nullptr && !own->is_undef()) {
    return usable_options(*own, key);
  }
  for (const Pattern& pattern : patterns_) {
    if (pattern.regex->matches(key.as_string())) return usable_options(pattern.options, key);
  }
  return {};
}

}  // namespace bunraku::hiera
