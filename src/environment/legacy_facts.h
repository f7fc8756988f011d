#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/function_ref.h"

/// Facter's legacy facts, which nodes no longer send from Puppet 8 on, and the structured facts that replace them.
namespace bunraku {

class Settings;

struct LegacyFact {
  /// A `*` stands for the name of an interface, a disk or a key type, or for an index, here and in `path`.
  std::string_view name;
  std::string_view path;  ///< Dotted, from the top of `$facts`.
  /// False if the value there has another form, such as bytes for megabytes or a hash for a list of names.
  bool same_value = true;
};

std::span<const LegacyFact> legacy_facts();

/// Where a fact is read.
enum class FactSyntax : uint8_t { Manifest, Hiera, Erb };

/// How to write what replaces the legacy fact `name`, which may start with `::`. Nothing for any other name.
/// For "osfamily": `$facts['os']['family']`, `%{facts.os.family}` or `@facts['os']['family']`.
std::optional<std::string> legacy_fact_replacement(std::string_view name, FactSyntax syntax);

/// The same as a sentence for a node that lacks the fact. `has_fact` is asked about top-level facts. Nothing if the
/// node does have legacy facts, since this one is then missing for a reason that its replacement shares.
std::optional<std::string> legacy_fact_hint(std::string_view name, FactSyntax syntax, const Settings& settings,
                                            FunctionRef<bool(std::string_view)> has_fact);

}  // namespace bunraku
