#include "hiera/backends.h"

#include "hiera/context.h"
#include "hiera/interpolation.h"
#include "hiera/lookup.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "support/input_log.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

std::string required_path(std::string_view function, const Hash& options) {
  const Value path = options.get("path");
  if (!path.is_string() || path == "") {
    throw Error("hiera-backend-options", "{} needs one of path, paths, glob, globs and mapped_paths", function);
  }
  return std::string(path.as_string());
}

}  // namespace

std::string path_in_options(std::string_view function, const Hash& options) {
  std::string path = required_path(function, options);
  if (options.size() > 1) {
    throw Error("hiera-backend-options", "{} takes no options", function)
        .note("options under 'defaults' go to every level that has none: give this level 'options: {}'");
  }
  return path;
}

Value read_data_hash(Lookup& lookup, const std::string& path, Format format) {
  const Ref<const DataFile> file = lookup.files().data(path, format);
  const Value& contents = file->contents();
  if (contents.is_hash()) return contents;
  const Error problem =
      Error("hiera-not-a-hash", "a data file must hold a hash, not {}", a_type_label(contents)).at(file->start());
  if (format != Format::Yaml) throw Error(problem);
  if (contents.truthy()) lookup.fail_if_strict(problem);
  return Value::hash();
}

std::optional<Value> find_in_eyaml(const Value& key, const Hash& options, const Search& search) {
  const std::string path = required_path("eyaml_lookup_key", options);
  const Value data = read_data_hash(search.lookup, path, Format::Yaml);
  const Value* found = data.as_hash().find(key);
  if (found == nullptr) return std::nullopt;
  Value plain;
  try {
    plain = search.lookup.decryptor().decrypt(*found, options);
  } catch (Error& error) {
    throw error.prefix(fmt::format("cannot decrypt '{}'", key.as_string()))
        .at(search.lookup.files().data(path, Format::Yaml)->location_of(key.as_string()));
  }
  return Interpolator(search, Interpolator::Methods::Allowed).fill(plain);
}

Value call_builtin_backend(std::string_view function, std::span<const Value> arguments) {
  const auto* context = LookupContext::from(arguments.back());
  if (context == nullptr) {
    throw Error("hiera-backend-context", "the last argument of {} must be a {}, not {}", function,
                LookupContext::kTypeName, a_type_label(arguments.back()));
  }
  const Hash& options = arguments[arguments.size() - 2].as_hash();
  if (const Value path = options.get("path"); path.is_string())
    InputLog::note_passing(Input::Contents, path.as_string());
  if (const auto format = format_read_by(function)) {
    const Value data = read_data_hash(context->search().lookup, path_in_options(function, options), *format);
    return without_undef_symbols(data.fresh_copy());
  }
  if (auto found = find_in_eyaml(arguments.front(), options, context->search())) return without_undef_symbols(*found);
  throw NotFound();
}

}  // namespace bunraku::hiera
