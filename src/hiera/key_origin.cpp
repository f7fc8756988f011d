#include "hiera/key_origin.h"

#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

/// The line that sets `key`, at any depth and in most formats; 0 if it could be any of several.
std::optional<int> line_that_sets(std::string_view text, std::string_view key, const Value& answer) {
  const Regex& sets_key = Regex::get(fmt::format(R"((?:\A|[\s{{,])["']?{}["']?\s*(?::(?!:)|=))", Regex::escape(key)));
  std::vector<int> lines;
  std::vector<int> with_answer;
  int number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    if (!contains(line, key) || trim(line).starts_with('#') || utf8::find_invalid(line)) continue;
    if (!sets_key.matches(line)) continue;
    lines.push_back(number);
    if (!answer.is_container() && contains(line.substr(line.find(key) + key.size()), ruby_to_s(answer)))
      with_answer.push_back(number);
  }
  if (lines.empty()) return std::nullopt;
  return lines.size() == 1 ? lines.front() : with_answer.size() == 1 ? with_answer.front() : 0;
}

}  // namespace

std::optional<KeyOrigin> find_key_in_file(Cache& cache, const std::string& path, Format format, std::string_view key) {
  return empty_on_error<std::optional<KeyOrigin>>([&]() -> std::optional<KeyOrigin> {
    const Ref<const DataFile> file = cache.data(path, format);
    const Value* written = file->contents().is_hash() ? file->contents().as_hash().find(key) : nullptr;
    return written != nullptr ? std::optional(KeyOrigin{file->location_of(key), *written}) : std::nullopt;
  });
}

KeyOrigin find_key_origin(Cache& cache, const std::vector<std::string>& files, std::string_view key,
                          const Value& answer) {
  for (const std::string& path : files) {
    const Format format = path.ends_with(".json") ? Format::Json : Format::Yaml;
    if (std::optional<KeyOrigin> origin = find_key_in_file(cache, path, format, key)) return *origin;
    // The backend may nest its keys, or read a format or YAML tags that we do not.
    const auto text = empty_on_error<std::string>([&] { return read_file(path); });
    if (const std::optional<int> line = line_that_sets(text, key, answer)) return {location_at_line(path, *line)};
  }
  return {files.empty() ? Location() : location_at_line(files.front(), 0)};
}

}  // namespace bunraku::hiera
