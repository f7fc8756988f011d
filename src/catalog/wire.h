#pragma once

#include <array>
#include <string>
#include <string_view>

#include "catalog/catalog.h"

namespace bunraku {

class TypeResolver;

inline constexpr int kDeepestCatalogNesting = 1000;
/// By ResourceKind.
inline constexpr std::array<std::string_view, 5> kKindNames{"", "unknown", "class", "defined_type", "compilable_type"};

/// Our own key of a catalog, which Puppet's agent ignores: `{"format": 1, "base64": [...]}`, with `decrypted_text`.
inline constexpr std::string_view kDecryptedTextKey = "bunraku_decrypted";
inline constexpr int64_t kDecryptedTextFormat = 1;

/// How values beyond JSON's are written. The setting `rich_data` chooses.
enum class DataForm : uint8_t { Rich, Text };

/// The catalog as `puppet catalog compile` gives it: rich data, with references as strings, and with Sensitive
/// parameters unwrapped and listed in `sensitive_parameters`. Text that is not UTF-8 is an error that names its
/// resource and parameter.
Value catalog_to_data(const Catalog& catalog, DataForm form = DataForm::Rich);
/// `more` has further keys, such as those of a static catalog.
std::string catalog_to_json(const Catalog& catalog, DataForm form = DataForm::Rich, const Hash& more = {});
/// PSON is JSON whose strings may hold any bytes. Rich values become strings.
std::string catalog_to_pson(Catalog catalog, const Hash& more);

/// The reverse. Throws Error for anything that is not a catalog; `origin` names the input in messages.
/// `resolver` is as for `from_rich_data`.
Catalog catalog_from_data(const Value& data, std::string_view origin, TypeResolver* resolver = nullptr);
Catalog catalog_from_json(std::string_view text, std::string_view origin, TypeResolver* resolver = nullptr);

/// `value` with every resource or class reference in it, at any depth, turned into text such as "File[/a]".
Value references_as_text(const Value& value);

}  // namespace bunraku
