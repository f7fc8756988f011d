#include "engine/state.h"

#include <algorithm>
#include <cstdio>

#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::engine {
namespace {

std::optional<timespec> stored_time(const Value& value) {
  const std::optional<time_t> time = value.is_string() ? parse_time(value.as_string()) : std::nullopt;
  return time ? std::optional(timespec{.tv_sec = *time}) : std::nullopt;
}

/// A scalar or container on one line. JSON is YAML, except that YAML wants a few more characters escaped.
std::string flow_text(const Value& value) {
  std::string json = to_json(value);
  if (std::ranges::all_of(json, [](unsigned char byte) { return byte < 0x7F; })) return json;
  std::string text;
  for (size_t offset = 0; offset < json.size();) {
    const size_t start = offset;
    const char32_t code = utf8::decode(json, offset);
    const bool plain = code < 0x7F || (code >= 0xA0 && code < 0x2028) || code > 0xFFFF;
    if (plain) {
      text.append(json, start, offset - start);
    } else {
      text += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    }
  }
  return text;
}

/// YAML allows a key without "?" only up to a length.
constexpr size_t kLongestPlainKey = 1000;
constexpr std::string_view kStateStart = "---\n";
constexpr std::string_view kCheckedField = "  :checked: ";
constexpr std::string_view kSyncedField = "  :synced: ";

void append_state_entry(std::string& out, std::string_view reference, const State::Entry& entry) {
  const std::string key = flow_text(Value::string(reference));
  std::string text = key.size() > kLongestPlainKey ? "? " + key + "\n:\n" : key + ":\n";
  if (entry.checked) text.append(kCheckedField).append(yaml_time(*entry.checked)).append("\n");
  if (entry.synced) text.append(kSyncedField).append(yaml_time(*entry.synced)).append("\n");
  for (const auto& [name, value] : entry.audited) text += fmt::format("  :{}: {}\n", ruby_to_s(name), flow_text(value));
  out += text;
}

/// From a key's line as `append_state_entry` writes it, if it has no escapes.
std::optional<std::string_view> plain_reference(std::string_view line) {
  if (line.size() < 3 || line.size() > kLongestPlainKey || !line.starts_with('"') || !line.ends_with("\":")) return {};
  const std::string_view reference = line.substr(1, line.size() - 3);
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return consists_of(reference, is_plain) ? std::optional(reference) : std::nullopt;
}

/// Reads a file that holds only references and times, as `to_yaml` writes them, which takes a fraction of a YAML
/// parser's time. Nothing for any other.
std::optional<State> read_plain_state(std::string_view text) {
  if (!text.starts_with(kStateStart) || !text.ends_with('\n')) return {};
  State state;
  State::Entry* entry = nullptr;
  for (text.remove_prefix(kStateStart.size()); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    if (const auto reference = plain_reference(line)) {
      entry = &state[*reference];
      // Of a key that comes twice, only the last counts.
      if (entry->checked || entry->synced) return {};
      continue;
    }
    const bool checked = line.starts_with(kCheckedField);
    if (entry == nullptr || (!checked && !line.starts_with(kSyncedField))) return {};
    const std::optional<time_t> time = parse_time(line.substr((checked ? kCheckedField : kSyncedField).size()));
    if (!time) return {};
    (checked ? entry->checked : entry->synced) = timespec{.tv_sec = *time};
  }
  return state;
}

}  // namespace

State State::load(const std::string& path) {
  State state;
  try {
    const std::optional<std::string> text = read_file_if_present(path);
    if (std::optional<State> plain = read_plain_state(text.value_or(""))) return std::move(*plain);
    const Value data = text ? parse_yaml(*text, path, {.ruby_objects = true}) : Value();
    if (data.is_undef()) return state;
    if (!data.is_hash()) throw Error("state-malformed", "it is not a map");
    for (const auto& [reference, fields] : data.as_hash()) {
      if (!reference.is_string() || !fields.is_hash()) continue;
      Entry& entry = state[reference.as_string()];
      for (const auto& [name, value] : fields.as_hash()) {
        if (name == "checked") {
          entry.checked = stored_time(value);
        } else if (name == "synced") {
          entry.synced = stored_time(value);
        } else {
          entry.audited.set(name, value);
        }
      }
    }
  } catch (const Error& error) {
    log::error(fmt::format("The state file {} cannot be used, so a new one is started: {}", path, error.message()));
    if (is_file(path)) (void)std::rename(path.c_str(), (path + ".bad").c_str());
  }
  return state;
}

std::string State::to_yaml(int64_t lifetime) const {
  const time_t today = now().tv_sec;
  std::string text;
  for (const auto* item : order_) {
    const auto& [reference, entry] = *item;
    if (!entry.checked && !entry.synced && entry.audited.empty()) continue;
    if (lifetime != 0 && entry.checked && today - entry.checked->tv_sec > lifetime) continue;
    try {
      append_state_entry(text, reference, entry);
    } catch (const Error& error) {
      log::debug(fmt::format("Not keeping the state of {}: {}", reference, error.message()));
    }
  }
  return text.empty() ? "--- {}\n" : std::string(kStateStart) + text;
}

State::Entry& State::operator[](std::string_view reference) {
  auto found = entries_.find(reference);
  if (found == entries_.end()) {
    found = entries_.emplace(reference, Entry()).first;
    order_.push_back(&*found);
  }
  Entry& entry = found->second;
  if (earlier_enforced_.is_hash() && !entry.enforced) {
    const Value earlier = earlier_enforced_.as_hash().get(reference);
    entry.enforced = earlier.hash_or_empty();
  }
  return entry;
}

Value State::enforced_values() const {
  Hash values;
  for (const auto* item : order_) {
    const auto& [reference, entry] = *item;
    // What this run skipped stays for as long as the rest of its state.
    const Value kept = entry.enforced ? Value::hash(*entry.enforced) : earlier_enforced_.as_hash().get(reference);
    if (kept.is_hash() && !kept.as_hash().empty()) values.set(reference, kept);
  }
  return Value::hash(std::move(values));
}

}  // namespace bunraku::engine
