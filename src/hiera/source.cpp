#include "hiera/source.h"

#include "hiera/backends.h"
#include "hiera/explanation.h"
#include "hiera/interpolation.h"
#include "hiera/key.h"
#include "hiera/lookup.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/path_map.h"
#include "support/stack_guard.h"
#include "value/display.h"
#include "value/type.h"
#include "value/yaml.h"

namespace bunraku::hiera {
namespace {

/// Throws unless `value` is RichData, naming the part that is not.
void check_data_value(const Value& value, std::string_view key) {
  check_stack();
  if (value.is_rich() && is_undef_symbol(value)) return;
  if (value.is_array()) {
    for (const Value& item : value.as_array()) check_data_value(item, key);
  } else if (value.is_hash()) {
    for (const auto& [inner_key, item] : value.as_hash()) {
      if (!inner_key.is_string() && !inner_key.is_number()) {
        throw Error("hiera-bad-value", "the value of '{}' has {} as a hash key", key, a_type_label(inner_key))
            .note("YAML reads on, off, yes, no, true, false, null and ~ as strings only when they are in quotes");
      }
      check_data_value(item, key);
    }
  } else if (YamlSymbol::from(value) != nullptr) {
    throw Error("hiera-bad-value", "the value of '{}' holds a Ruby symbol", key)
        .note("YAML reads a value that starts with a colon, such as ::1, as a string only when it is in quotes");
  } else if (value.is_rich() && !types::rich_data()->instance(value)) {
    throw Error("hiera-bad-value", "the value of '{}' holds {}, which is not data", key, a_type_label(value));
  }
}

bool gives_whole_hash(const LevelConfig& level) {
  return level.api == LevelConfig::Api::DataHash || level.api == LevelConfig::Api::Legacy;
}

/// A backend may read its file through a library or a program, where we cannot see it.
void note_backend_file(const std::string& path) {
  const InputLog::Passing passing;
  if (path.starts_with('/') && is_file(path)) InputLog::note(Input::Contents, path);
}

void check_backend_function(const LevelConfig& level, Caller& caller) {
  const std::optional<Value> result = caller.result_type(level.function);
  if (!result) {
    throw Error("hiera-backend-unknown", "the level '{}' needs the function '{}', which does not exist", level.name,
                level.function)
        .at(level.location)
        .suggest(level.function, {"yaml_data", "json_data", "hocon_data", "extlookup_data", "eyaml_lookup_key"});
  }
  if (result->is_undef() || result->as<Type>().is(Sort::Any)) return;
  const TypeRef widest =
      gives_whole_hash(level) ? types::hash_of(types::core("RichDataKey"), types::rich_data()) : types::rich_data();
  if (!widest->assignable(result->as<Type>())) {
    throw Error("hiera-backend-result", "the backend '{}' is declared to return {}, which is not within {}",
                level.function, result->as<Type>().to_source(), widest->to_source())
        .at(level.location);
  }
}

}  // namespace

Source::Source(const LevelConfig& level, Value options, std::string_view module, std::string path_or_uri,
               std::string_view pattern, bool exists)
    : level_(level),
      options_(std::move(options)),
      module_(module),
      path_or_uri_(std::move(path_or_uri)),
      pattern_(pattern),
      exists_(exists) {}

void Source::note_key(const Key& key) const {
  const std::string_view root = key.root().as_string();
  if (exists_) InputLog::note_passing(Input::Key, root);
  if (!InputLog::for_ruby()) return;
  const auto format = builtin_format();
  if (format && is_logged_by_key(*format))
    InputLog::note(Input::Entry, fmt::format("{}{}{}", root, '\0', path_or_uri_));
}

std::optional<Value> Source::find(const Key& key, const Search& search) {
  if (InputLog::active()) note_key(key);
  if (search.explanation == nullptr) {
    if (!exists_) return std::nullopt;
    return gives_whole_hash(level_) ? find_in_hash(key, search) : ask_function(key, search);
  }
  const bool located = level_.form != LevelConfig::Form::None;
  const Trace trace(search.explanation,
                    !located                                 ? Step::Sort::Function
                    : level_.form == LevelConfig::Form::Uris ? Step::Sort::Uri
                                                             : Step::Sort::Path,
                    located ? path_or_uri_ : level_.function, pattern_);
  if (!exists_) {
    trace.record(Step::Outcome::Absent);
    return std::nullopt;
  }
  std::optional<Value> found = gives_whole_hash(level_) ? find_in_hash(key, search) : ask_function(key, search);
  trace.outcome(key.root().as_string(), found, found ? origin_of(key, *found, search).location : Location());
  return found;
}

std::optional<Format> Source::builtin_format() const {
  return level_.function == "eyaml_lookup_key" ? Format::Yaml : format_read_by(level_.function);
}

Location Source::locate(const Key& key, const Search& search) const {
  return origin_in_data_file(key, search).value_or(KeyOrigin()).location;
}

std::optional<KeyOrigin> Source::origin_in_data_file(const Key& key, const Search& search) const {
  const auto format = builtin_format();
  if (!exists_ || !format || path_or_uri_.empty()) return std::nullopt;
  return find_key_in_file(search.lookup.files(), path_or_uri_, *format, key.root().as_string());
}

KeyOrigin Source::origin_of(const Key& key, const Value& answer, const Search& search) {
  if (builtin_format()) return origin_in_data_file(key, search).value_or(KeyOrigin());
  const auto [entry, is_new] = origins_.try_emplace(std::string(key.root().as_string()));
  if (is_new) {
    std::vector<std::string> files = memory_ ? memory_->files : std::vector<std::string>();
    if (level_.form != LevelConfig::Form::Uris && is_file(path_or_uri_)) files.push_back(path_or_uri_);
    entry->second = find_key_origin(search.lookup.files(), files, entry->first, answer);
  }
  return {entry->second.location, entry->second.value.value_or(answer)};
}

std::optional<KeyOrigin> Source::hidden_origin_of(const Key& key, const Search& search) {
  if (builtin_format()) return origin_in_data_file(key, search);
  if (!search.explanation->asks_hidden_backends()) return std::nullopt;
  // A source of its own, so that what the backend caches now is no later lookup's answer.
  Source spare(level_, options_, module_, path_or_uri_, pattern_, exists_);
  Explanation steps;
  Search inner = search;
  inner.explanation = &steps;
  // Lookups that the value leads to are no part of any verdict.
  const Trace trace(&steps, Step::Sort::Search, key.text());
  return empty_on_error<std::optional<KeyOrigin>>([&] {
    const std::optional<Value> answer = spare.find(key, inner);
    return answer ? std::optional(spare.origin_of(key, *answer, inner)) : std::nullopt;
  });
}

std::optional<Value> Source::find_in_hash(const Key& key, const Search& search) {
  if (!loaded_) load_hash(search);
  const Value* entry = data_.is_hash() ? data_.as_hash().find(key.root()) : nullptr;
  if (entry == nullptr) return std::nullopt;
  const Value found = *entry;
  if (has_ciphertext_ && holds_ciphertext(found))
    warn_of_ciphertext(key, search, "only a level with 'lookup_key: eyaml_lookup_key' decrypts");
  try {
    check_data_value(found, key.root().as_string());
    return Interpolator(search, Interpolator::Methods::Allowed).fill(found);
  } catch (Error& error) {
    const Location location = locate(key, search);
    if (!location.known()) throw error.note(fmt::format("in the value of '{}' from {}", key.text(), describe()));
    if (error.location().known()) throw error.note(fmt::format("in the value of '{}'", key.text()), location);
    throw error.at(location);
  }
}

void Source::load_hash(const Search& search) {
  if (const auto format = format_read_by(level_.function); format && level_.api == LevelConfig::Api::DataHash) {
    located_at(level_.location, [&] {
      data_ = read_data_hash(search.lookup, path_in_options(level_.function, options().as_hash()), *format);
      has_ciphertext_ = search.lookup.files().data(path_or_uri_, *format)->has_ciphertext();
    });
  } else if (const auto given = call_backend({}, search)) {
    if (!given->is_hash()) {
      throw Error("hiera-not-a-hash", "{} gave {}, not a Hash", describe(), a_type_label(*given)).at(level_.location);
    }
    data_ = *given;
  }
  loaded_ = data_.is_hash();
  if (loaded_ && !module_.empty()) warn_of_foreign_keys();
}

void Source::warn_of_foreign_keys() const {
  const std::string prefix = module_ + "::";
  for (const Hash::Entry& entry : data_.as_hash()) {
    if (entry.key == "lookup_options" || (entry.key.is_string() && entry.key.as_string().starts_with(prefix))) continue;
    const std::string message =
        fmt::format("Module '{}': {} has the key '{}', which no lookup will find: a module's keys start with '{}'",
                    module_, describe(), display(entry.key), prefix);
    log::warning_once(message, message);
  }
}

void Source::warn_of_ciphertext(const Key& key, const Search& search, std::string_view reason) const {
  const std::string message = fmt::format("the value of '{}' is still encrypted: {}", key.root().as_string(), reason);
  log::warning_once(path_or_uri_ + message, message, locate(key, search));
}

std::optional<Value> Source::ask_function(const Key& key, const Search& search) {
  const bool digs = level_.api == LevelConfig::Api::DataDig;
  Value subject = key.root();
  if (digs) {
    Array segments = key.path();
    segments.insert(segments.begin(), key.root());
    subject = Value::array(std::move(segments));
  }
  if (!answers_.contains(subject)) {
    const std::optional<Value> answer = call_backend(subject.fresh_copy(), search);
    if (!answer) return std::nullopt;
    try {
      check_data_value(*answer, key.text());
    } catch (Error& error) {
      throw error.at(locate(key, search)).note("from " + describe());
    }
    if (level_.function == "eyaml_lookup_key" && holds_ciphertext(*answer))
      warn_of_ciphertext(key, search, "eyaml decrypts no hash key, and nothing twice");
    answers_.set(subject, *answer);
  }
  Value answer = answers_.get(subject).fresh_copy();
  return digs ? key.bury(std::move(answer)) : answer;
}

/// `subject` is the first argument, or undef if the function takes no key.
std::optional<Value> Source::call_backend(Value subject, const Search& search) {
  // The one built-in function that is asked about every key: a miss should not cost an exception.
  const bool is_eyaml = level_.function == "eyaml_lookup_key" && level_.api == LevelConfig::Api::LookupKey;
  if (!memory_) {
    if (!is_eyaml) check_backend_function(level_, search.caller);
    if (InputLog::active() && !builtin_format()) note_backend_file(path_or_uri_);
    memory_ = make_ref<BackendMemory>();
    memory_->options = options();
    memory_->module = module_;
  }
  if (is_eyaml) return find_in_eyaml(subject, memory_->options.as_hash(), search);
  const BackendCall call(search, memory_);
  Array arguments;
  if (!subject.is_undef()) arguments.push_back(std::move(subject));
  if (level_.api != LevelConfig::Api::Legacy) {
    arguments.push_back(memory_->options.fresh_copy());
    arguments.push_back(call.context());
  }
  try {
    return call.run(level_.function, arguments);
  } catch (Error& error) {
    throw error.note(fmt::format("called for the level '{}'", level_.name), level_.location);
  }
}

Value Source::options() const {
  Hash options = options_.hash_or_empty();
  if (level_.form != LevelConfig::Form::None) {
    // A backend in Ruby opens the file by itself.
    const bool is_builtin = builtin_format().has_value();
    const std::string option =
        is_builtin || level_.form == LevelConfig::Form::Uris ? path_or_uri_ : resolved_path(path_or_uri_);
    options.set(level_.form == LevelConfig::Form::Uris ? "uri" : "path", Value::string(option));
  }
  return Value::hash(std::move(options));
}

std::string Source::describe() const {
  if (format_read_by(level_.function)) return path_or_uri_;
  return fmt::format("the function '{}'", level_.function);
}

}  // namespace bunraku::hiera
