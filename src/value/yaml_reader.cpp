#include <yaml.h>

#include <algorithm>
#include <new>

#include "support/error.h"
#include "support/files.h"
#include "support/invisible.h"
#include "support/non_copyable.h"
#include "support/stack_guard.h"
#include "support/string_map.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/key_locations.h"
#include "value/plain_yaml.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

/// libyaml takes quadratic time over deep nesting, so there is a limit well short of the stack's.
constexpr int kDeepestYaml = 1000;
/// Ruby may ask for plain YAML on the small stack of a fiber, which `check_stack` does not watch.
constexpr int kDeepestPlainYaml = 64;
/// How many values aliases may add to a document, were they all written out.
constexpr size_t kLargestYamlExpansion = 5'000'000;
/// A string counts as one more value for each so many bytes.
constexpr size_t kBytesPerYamlValue = 32;

std::string_view yaml_string(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// With a no-break space for a space, an indented line is a key of the outer map, and `key: value` or `- item` is one
/// string. All are valid YAML.
bool is_deceptive_scalar(std::string_view text) {
  if (unicode::is_ascii(text)) return false;
  return has_invisible_edge(without_prefix(text, "-")) || has_invisible_edge(text.substr(text.find(':') + 1));
}

Error not_plain_yaml() { return Error("yaml-not-plain", "this YAML is left to Psych"); }

Value resolve_only_plain(const YamlScalar& scalar, const YamlOptions& /*options*/) {
  if (std::optional<Value> value = resolve_plain_scalar(scalar)) return std::move(*value);
  throw not_plain_yaml();
}

constexpr YamlRules kPlainYamlRules{.resolve = resolve_only_plain, .merge_overrides = true};

/// A hash being read, with the location of each key if locations are wanted.
struct YamlMapping {
  Hash entries;
  std::vector<Location> locations;
};

class YamlReader : NonCopyable {
 public:
  /// `start` is the location of `text` if that is registered.
  YamlReader(std::string_view text, std::string_view path, Location start, const YamlOptions& options)
      : text_(without_prefix(text, "\xEF\xBB\xBF")), path_(path), start_(start), options_(options) {
    start_.offset += text.size() - text_.size();
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.empty() ? "" : text_.data()),
                                 text_.size());
  }
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Value read_document() {
    advance();
    if (advance() == YAML_STREAM_END_EVENT) return {};
    advance();
    const bool indented = event_.start_mark.column > 0;
    Value document = read_node(0);
    advance();
    if (options_.rules->strict && advance() != YAML_STREAM_END_EVENT) {
      throw Error("yaml-second-document", "a second YAML document starts here, and the file may hold only one")
          .at(here());
    }
    // A line that is indented less than the first ends the document, and a byte order mark indents its line. Going on
    // finds what would be lost.
    if (!options_.rules->strict && event_.data.document_end.implicit != 0 &&
        (indented || contains(text_, "\n\xEF\xBB\xBF")))
      advance();
    return document;
  }

  /// Whether all that has been read is without tags on containers, and has `<<` for a key only where it merges.
  bool is_plain() const { return plain_; }
  bool has_aliases() const { return has_aliases_; }

 private:
  struct Anchor {
    Value value;
    size_t weight = 0;
  };

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) throw syntax_error();
    return event_.type;
  }

  Error syntax_error() {
    const std::string_view problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      return Error("yaml-encoding", "this is not valid YAML: {}", problem)
          .at(location_of_byte(parser_.problem_offset))
          .note("the file must be plain text saved as UTF-8");
    }
    const size_t offset = byte_offset(parser_.problem_mark.index);
    Error error = Error("yaml-syntax", "this is not valid YAML: {}", problem).at(location_of_byte(offset));
    if (parser_.context != nullptr && parser_.context_mark.line != parser_.problem_mark.line) {
      error.note(parser_.context, location_of_byte(byte_offset(parser_.context_mark.index)));
    }
    if (text_.substr(offset).starts_with('\t')) error.note("YAML is indented with spaces, never with tabs");
    if (text_.substr(offset).starts_with('%')) error.note("a value that starts with % must be in quotes");
    return error;
  }

  /// libyaml counts characters. Locations are asked for in order, so the count resumes where it stopped.
  size_t byte_offset(size_t characters) {
    if (characters < counted_characters_) counted_characters_ = counted_bytes_ = 0;
    counted_bytes_ += utf8::offset_of(text_.substr(counted_bytes_), characters - counted_characters_);
    counted_characters_ = characters;
    return counted_bytes_;
  }

  Location location_of_byte(size_t offset) const {
    const std::string_view before = text_.substr(0, offset);
    if (start_.known()) return {start_.file, static_cast<uint32_t>(start_.offset + before.size())};
    return location_at_line(path_, 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n')));
  }

  Location here() { return location_of_byte(byte_offset(event_.start_mark.index)); }
  bool wants_locations() const { return options_.locations != nullptr && start_.known(); }

  std::string_view anchor_name() const {
    if (event_.type == YAML_SCALAR_EVENT) return yaml_string(event_.data.scalar.anchor);
    if (event_.type == YAML_SEQUENCE_START_EVENT) return yaml_string(event_.data.sequence_start.anchor);
    return yaml_string(event_.data.mapping_start.anchor);
  }

  /// Reads the node that starts at the current event.
  Value read_node(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) return read_alias();
    if (depth > kDeepestYaml)
      throw Error("yaml-too-deep", "this YAML nests more than {} deep", kDeepestYaml).at(here());
    if (depth > kDeepestPlainYaml && options_.rules == &kPlainYamlRules) throw not_plain_yaml();
    check_stack();
    const std::string anchor(anchor_name());
    if (!anchor.empty()) anchors_.erase(anchor);
    const size_t weight_before = weight_++;
    Value value = event_.type == YAML_SCALAR_EVENT           ? read_scalar()
                  : event_.type == YAML_SEQUENCE_START_EVENT ? read_sequence(depth)
                                                             : read_mapping(depth);
    if (!anchor.empty()) anchors_.try_emplace(anchor, Anchor{value, weight_ - weight_before});
    return value;
  }

  Value read_alias() {
    const auto found = anchors_.find(yaml_string(event_.data.alias.anchor));
    if (found == anchors_.end()) {
      throw Error("yaml-unknown-alias", "this alias names no anchor that ends before it")
          .at(here())
          .note("a value that starts with * must be in quotes");
    }
    has_aliases_ = true;
    weight_ += found->second.weight;
    if (weight_ > kLargestYamlExpansion + text_.size()) {
      throw Error("yaml-alias-expansion", "aliases expand this YAML to more than {} values", kLargestYamlExpansion)
          .at(here());
    }
    return found->second.value;
  }

  Value read_scalar() {
    const auto& scalar = event_.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    weight_ += text.size() / kBytesPerYamlValue;
    if (scalar.quoted_implicit != 0) return Value::string(text);
    if (start_.known() && is_deceptive_scalar(text)) warn_of_invisible_character(here());
    try {
      return options_.rules->resolve({.text = text, .tag = yaml_string(scalar.tag)}, options_);
    } catch (Error& error) {
      throw error.at(here());
    }
  }

  void check_container_tag(std::string_view tag) {
    plain_ = plain_ && tag.empty();
    if (options_.ruby_objects || !tag.starts_with("!ruby/") || tag == "!ruby/object:Hash") return;
    throw Error("yaml-ruby-object", "the tag {} asks for a Ruby object, which data may not hold", tag).at(here());
  }

  Value read_sequence(int depth) {
    const std::string_view tag = yaml_string(event_.data.sequence_start.tag);
    check_container_tag(tag);
    const bool ordered_map = tag == "!omap" || tag == "tag:yaml.org,2002:omap";
    Array items;
    std::vector<Location> locations;
    while (advance() != YAML_SEQUENCE_END_EVENT) {
      if (wants_locations()) locations.push_back(here());
      items.push_back(read_node(depth + 1));
    }
    if (!ordered_map || !all_hashes(items)) return with_locations(Value::array(std::move(items)), std::move(locations));
    YamlMapping pairs;
    for (const Value& item : items) add_all(pairs, item);
    return with_locations(std::move(pairs));
  }

  bool at_merge_key() const {
    return event_.type == YAML_SCALAR_EVENT && yaml_string(event_.data.scalar.value) == "<<" &&
           yaml_string(event_.data.scalar.tag) != YAML_STR_TAG &&
           !(options_.rules->strict && event_.data.scalar.quoted_implicit != 0);
  }

  Value read_mapping(int depth) {
    check_container_tag(yaml_string(event_.data.mapping_start.tag));
    YamlMapping written;
    YamlMapping beneath;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const Location location = wants_locations() ? here() : Location();
      const bool merge_key = at_merge_key();
      Value key = read_node(depth + 1);
      const bool listed = advance() == YAML_SEQUENCE_START_EVENT;
      Value value = read_node(depth + 1);
      if (merge_key && (value.is_hash() || (listed && value.is_array() && all_hashes(value.as_array())))) {
        merge(options_.rules->merge_overrides ? written : beneath, value);
      } else if (options_.rules->unique_keys && written.entries.contains(key)) {
        throw Error("yaml-key-repeated", "this key is in its map twice")
            .at(location)
            .note("if a new item of a list starts here or above, it needs a dash");
      } else {
        plain_ = plain_ && key != "<<";
        add(written, std::move(key), std::move(value), location);
      }
    }
    if (beneath.entries.empty()) return with_locations(std::move(written));
    add_all(beneath, with_locations(std::move(written)));
    return with_locations(std::move(beneath));
  }

  static bool all_hashes(const Array& items) {
    return std::ranges::all_of(items, [](const Value& item) { return item.is_hash(); });
  }

  /// Of several hashes, the first wins.
  void merge(YamlMapping& mapping, const Value& sources) const {
    const Array hashes = flatten(sources);
    std::for_each(hashes.rbegin(), hashes.rend(), [&](const Value& hash) { add_all(mapping, hash); });
  }

  void add_all(YamlMapping& mapping, const Value& hash) const {
    size_t position = 0;
    for (const auto& [key, value] : hash.as_hash()) {
      add(mapping, key, value, wants_locations() ? options_.locations->of_entry(hash, position++) : Location());
    }
  }

  void add(YamlMapping& mapping, Value key, Value value, Location location) const {
    if (wants_locations() && !mapping.entries.contains(key)) {
      mapping.locations.push_back(location);
    } else if (wants_locations()) {
      const auto* entry =
          std::ranges::find_if(mapping.entries, [&](const Hash::Entry& other) { return other.key == key; });
      mapping.locations[entry - mapping.entries.begin()] = location;
    }
    mapping.entries.set(std::move(key), std::move(value));
  }

  Value with_locations(YamlMapping mapping) const {
    return with_locations(Value::hash(std::move(mapping.entries)), std::move(mapping.locations));
  }

  Value with_locations(Value container, std::vector<Location> locations) const {
    if (wants_locations()) options_.locations->record(container, std::move(locations));
    return container;
  }

  std::string_view text_;
  std::string_view path_;
  Location start_;
  const YamlOptions& options_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  StringMap<Anchor> anchors_;
  size_t weight_ = 0;  ///< The number of values so far, with aliases written out.
  bool plain_ = true;
  bool has_aliases_ = false;
  size_t counted_characters_ = 0;
  size_t counted_bytes_ = 0;
};

}  // namespace

Value parse_yaml(std::string_view text, std::string_view path, const YamlOptions& options) {
  return YamlReader(text, path, {}, options).read_document();
}

std::optional<Value> parse_plain_yaml(std::string_view text, bool aliases) {
  // Psych does not skip a byte order mark.
  if (text.starts_with("\xEF\xBB\xBF")) return std::nullopt;
  const YamlOptions options{.rules = &kPlainYamlRules};
  YamlReader reader(text, "", {}, options);
  try {
    Value document = reader.read_document();
    if (document.is_container() && reader.is_plain() && (aliases || !reader.has_aliases())) return document;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Value parse_yaml_source(uint32_t file, const YamlOptions& options) {
  return YamlReader(source_text(file), "", {.file = file}, options).read_document();
}

Value read_yaml_file(const std::string& path, const YamlOptions& options) {
  return parse_yaml(read_text_file(path), path, options);
}

}  // namespace bunraku
