#include "server/console_tokens.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <algorithm>

#include "environment/settings.h"
#include "pki/openssl.h"
#include "pki/pki_files.h"
#include "support/digest.h"
#include "support/file_lock.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

constexpr int64_t kTokensVersion = 1;

bool is_token_name(std::string_view name) {
  constexpr size_t kLongest = 128;
  return !name.empty() && name.size() <= kLongest &&
         consists_of(name, [](char c) { return is_word(c) || c == '.' || c == '-' || c == '@'; });
}

std::optional<ConsoleTokens::Entry> token_entry(const Value& item) {
  if (!item.is_hash()) return std::nullopt;
  const std::string name = item.get("name").string_or();
  const std::string digest = item.get("sha256").string_or();
  const auto issued = parse_iso_time(item.get("issued").string_or());
  const std::string end = item.get("expires").string_or();
  const auto expires = end == "never" ? 0 : parse_iso_time(end);
  if (!is_token_name(name) || digest.size() != token_digest("").size() || !issued || !expires) return std::nullopt;
  // A time of 0 must not turn into "never".
  return ConsoleTokens::Entry{name, digest, *issued, end == "never" ? 0 : std::max<EpochMillis>(*expires, 1)};
}

}  // namespace

std::string new_token() {
  std::string bytes(32, '\0');
  pki::require_success(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size())) == 1,
                       "make a token");
  return hex_encode(bytes);
}

std::string token_digest(std::string_view token) { return hex_digest(Digest::Algorithm::Sha256, token); }

bool is_same_digest(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::string ConsoleTokens::path(const Settings& settings) {
  return join_path(settings.string("privatedir"), "console_tokens.json");
}

void ConsoleTokens::make_directory(const Settings& settings) {
  pki::make_pki_directory(settings, settings.string("privatedir"), 0750);
}

std::vector<ConsoleTokens::Entry> ConsoleTokens::parse(std::string_view text, const std::string& name) {
  const auto damaged = [&] {
    return Error("console-tokens-invalid", "{} is not a list of tokens of version {}", name, kTokensVersion)
        .note("a newer bunraku may have written it; removing it revokes every token");
  };
  const Value document = parse_json(text, name);
  if (!document.is_hash()) throw damaged();
  const Value version = document.get("version");
  const Value items = document.get("tokens");
  if (!version.is_integer() || version.as_integer() != kTokensVersion || !items.is_array()) throw damaged();
  std::vector<Entry> entries;
  for (const Value& item : items.as_array()) {
    std::optional<Entry> entry = token_entry(item);
    if (!entry) throw damaged();
    entries.push_back(std::move(*entry));
  }
  return entries;
}

std::vector<ConsoleTokens::Entry> ConsoleTokens::list() const {
  const std::optional<std::string> text = read_file_if_present(path_);
  return text ? parse(*text, path_) : std::vector<Entry>();
}

void ConsoleTokens::write(const std::vector<Entry>& entries) const {
  Array items;
  for (const Entry& entry : entries) {
    items.push_back(Value::hash({{"name", Value::string(entry.name)},
                                 {"sha256", Value::string(entry.digest)},
                                 {"issued", Value::string(iso_time(entry.issued))},
                                 {"expires", Value::string(entry.expires != 0 ? iso_time(entry.expires) : "never")}}));
  }
  Hash document{{"version", Value::integer(kTokensVersion)}, {"tokens", Value::array(std::move(items))}};
  pki::write_private_file(settings_, path_, to_pretty_json(Value::hash(std::move(document))) + "\n");
}

std::string ConsoleTokens::issue(const std::string& name, int64_t seconds) const {
  if (!is_token_name(name)) {
    throw Error("console-token-name", "a token's name has up to 128 letters, digits and characters of '_.-@'");
  }
  make_directory(settings_);
  const Descriptor lock = lock_directory(std::string(parent_path(path_)));
  std::vector<Entry> entries = list();
  std::erase_if(entries, [](const Entry& entry) { return entry.has_expired(); });
  if (std::ranges::count(entries, name, &Entry::name) > 0) {
    throw Error("console-token-exists", "there is a token named '{}' already", name).note("revoke it first");
  }
  std::string token = new_token();
  const EpochMillis issued = epoch_millis();
  entries.push_back({name, token_digest(token), issued, seconds != 0 ? issued + (seconds * 1000) : 0});
  write(entries);
  return token;
}

void ConsoleTokens::revoke(const std::string& name) const {
  const std::string directory(parent_path(path_));
  const Descriptor lock = is_directory(directory) ? lock_directory(directory) : Descriptor();
  std::vector<Entry> entries = list();
  if (std::erase_if(entries, [&](const Entry& entry) { return entry.name == name; }) == 0) {
    throw Error("console-token-unknown", "there is no token named '{}'", name)
        .suggest(name, strings_of(entries, [](const Entry& entry) { return entry.name; }));
  }
  write(entries);
}

bool ConsoleTokens::accepts(std::string_view token) {
  if (const std::optional<FileStamp> stamp = FileStamp::of(path_); !stamp || stamp != stamp_) {
    entries_.clear();
    stamp_.reset();
    try {
      entries_ = list();
      if (stamp && !stamp->is_recent()) stamp_ = stamp;
    } catch (const Error& error) {
      log::warning_once(error.message(), "No token opens the console: " + error.summary());
    }
  }
  const std::string digest = token_digest(token);
  return std::ranges::any_of(
      entries_, [&](const Entry& one) { return is_same_digest(one.digest, digest) && !one.has_expired(); });
}

}  // namespace bunraku::server
