#include "hiera/lookup.h"

#include <algorithm>

#include "environment/environment.h"
#include "hiera/explanation.h"
#include "hiera/key.h"
#include "hiera/layer.h"
#include "hiera/observer.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

constexpr std::string_view kLookupOptions = "lookup_options";

/// One layer's `lookup_options`, checked; nothing if it has none.
std::optional<Value> read_lookup_options(Layer* layer, std::string_view module, const Search& search,
                                         Layer::Part part = Layer::Part::Main) {
  if (layer == nullptr) return std::nullopt;
  try {
    std::optional<Value> options = layer->find(Key(kLookupOptions), Merge(Merge::Strategy::Hash), search, part);
    if (!options) return std::nullopt;
    options = without_undef_symbols(*options);
    KeyOptions::check(*options, module);
    return options;
  } catch (Error& error) {
    if (error.location().known()) throw;
    throw error.note(fmt::format("while reading the lookup_options of the hierarchy in {}", layer->config().path));
  }
}

Value overlay_options(const Value& high, const Value& low) {
  if (high.is_undef() || low.is_undef()) return high.is_undef() ? low : high;
  return Merge(Merge::Strategy::Hash).combine(high, low);
}

/// `lookup_options` are kept for the whole compile, so they do not see one lookup's overrides.
Search for_lookup_options(const Search& search) {
  Search inner = search;
  inner.overrides = inner.defaults = Value();
  if (inner.explanation != nullptr && inner.explanation->subject() == Explanation::Subject::Data) {
    inner.explanation = nullptr;
  }
  return inner;
}

void note_strategy(const Search& search, const Merge& merge, std::string_view chosen_by) {
  if (Verdict* verdict = verdict_of(search.explanation)) {
    verdict->strategy = merge.name();
    verdict->chosen_by = chosen_by;
  }
}

/// Applies the option `convert_to`: a type, or an array of a type and further arguments to `new`.
Value convert_found(const Value& value, const Value& conversion, const Key& key, const Search& search) {
  if (search.explanation != nullptr) search.explanation->remark("Applying convert_to: " + display(conversion));
  try {
    Array arguments = conversion.is_array() ? conversion.as_array() : Array{conversion};
    if (arguments.empty()) throw Error("hiera-options-shape", "the list names no type");
    if (arguments.front().is_string()) arguments.front() = search.caller.resolve_type(arguments.front().as_string());
    arguments.insert(arguments.begin() + 1, value);
    return search.caller.call_function("new", arguments);
  } catch (Error& error) {
    throw error.prefix(fmt::format("the convert_to option of '{}'", key.text()));
  }
}

/// Keeps what is to become Sensitive out of the explanation, however the lookup ends.
class RedactionGuard : NonCopyable {
 public:
  RedactionGuard(Explanation* explanation, const Value& conversion)
      : explanation_(explanation != nullptr && contains(display(conversion), "Sensitive") ? explanation : nullptr) {}
  ~RedactionGuard() {
    if (explanation_ != nullptr) explanation_->redact();
  }

 private:
  Explanation* explanation_;
};

}  // namespace

Lookup::Lookup(Cache& cache, const Settings& settings, const Environment& environment)
    : files_(cache), settings_(settings), environment_(environment) {
  cache.start_round();
}

Lookup::~Lookup() = default;

void Lookup::give_key(std::string_view key, Value value, Location location) {
  given_keys_[std::string(key)] = {std::move(value), location};
}

std::optional<Value> Lookup::class_parameter(std::string_view key, Caller& caller) {
  return find(key, Value(), start_search(caller));
}

std::optional<Value> Lookup::find(std::string_view key, Caller& caller, const Request& request) {
  Search search = start_search(caller);
  search.overrides = request.overrides;
  search.defaults = request.defaults;
  if (request.explanation != nullptr) search.explanation = request.explanation;
  if (request.classic) {
    search.classic = true;
    search.global_only = search.global_only || !has_environment_data();
    if (!request.extra_levels.is_undef()) search.extra_levels = request.extra_levels;
  }
  return find(key, request.merge, search);
}

Search Lookup::start_search(Caller& caller) {
  if (calling_search_ == nullptr) return {.lookup = *this, .caller = caller};
  return {.lookup = *this,
          .caller = caller,
          .classic = calling_search_->classic,
          .extra_levels = calling_search_->extra_levels,
          .global_only = calling_search_->global_only,
          .explanation = calling_search_->explanation};
}

std::optional<Value> Lookup::find(std::string_view text, const Value& merge, const Search& search) {
  check_stack();
  if (pending_.empty()) expansion_ = {};
  if (text == kLookupOptions || text.starts_with("lookup_options.")) {
    if (search.explanation != nullptr) search.explanation->remark("Invalid key \"lookup_options\"");
    return std::nullopt;
  }
  const Key key(text);
  tell_key_sought(key.root().as_string());
  ModuleData& module = module_of(key);
  const Value options = options_for(module, search).of(key.root());
  if (search.explanation != nullptr && search.explanation->subject() == Explanation::Subject::Options &&
      pending_.empty()) {
    return std::nullopt;
  }

  const Trace trace(search.explanation, Step::Sort::Search, text);
  const Value conversion = options.get("convert_to");
  const RedactionGuard redaction(search.explanation, conversion);
  // A key that is given to the node stands for a class's parameter as a classifier sets it, which nothing adds to.
  const bool follows_options = merge.is_undef() && !given_keys_.contains(key.root().as_string());
  const Value chosen = follows_options ? options.get("merge") : merge;
  const Merge strategy = Merge::parse(chosen);
  note_strategy(search, strategy,
                !merge.is_undef()   ? "as asked"
                : chosen.is_undef() ? "the default"
                                    : "from lookup_options");

  std::optional<Value> found = find_in_layers(key, module, strategy, search);
  if (!found && !search.global_only) found = find_in_defaults(key, module, search);
  if (verdict_of(search.explanation) != nullptr) note_hidden_candidates(key, module, search);
  if (!found || conversion.is_undef()) return found;
  return convert_found(without_undef_symbols(*found), conversion, key, search);
}

void Lookup::tell_key_sought(std::string_view root) const {
  if (observer_ == nullptr) return;
  const auto outer =
      std::find_if(pending_.rbegin(), pending_.rend(), [](const Pending& one) { return !one.is_variable; });
  observer_->key_sought(root, outer != pending_.rend() ? outer->name : "");
}

std::optional<Value> Lookup::find_given(const Key& key, const Search& search) const {
  constexpr std::string_view kTitle = "Classification";
  const GivenKey& given = given_keys_.find(key.root().as_string())->second;
  const Trace trace(search.explanation, Step::Sort::Layer, kTitle);
  trace.outcome(key.root().as_string(), given.value, given.location);
  if (Verdict* verdict = verdict_of(search.explanation)) {
    verdict->candidates.push_back(
        {.layer = "classification", .level = "node", .location = given.location, .used = true});
  }
  return given.value.fresh_copy();
}

std::optional<Value> Lookup::find_in_layers(const Key& key, ModuleData& module, const Merge& merge,
                                            const Search& search) {
  // A version 3 layer turns on Hiera 3's rules for variables itself.
  Search inner = search;
  inner.version3 = false;
  const size_t given = given_keys_.count(key.root().as_string());
  const auto ask = [&](size_t position) -> std::optional<Value> {
    if (position < given) return find_given(key, search);
    const size_t tier = position - given;
    Layer* layer = tier == 0 ? global_layer(search) : tier == 1 ? environment_layer() : module_layer(module);
    return layer != nullptr ? layer->find(key, merge, inner) : std::nullopt;
  };
  std::optional<Value> found;
  try {
    found = search.global_only && given == 0
                ? ask(0)
                : merge.gather(given + (search.global_only ? 1 : 3), search.explanation, ask);
  } catch (Error& error) {
    if (error.name() != errors::kHieraMergeMismatch || error.location().known()) throw;
    throw error.note(fmt::format("while merging the values of '{}'", key.text()));
  }
  if (!found || key.path().empty()) return found;
  const Trace trace(search.explanation, Step::Sort::SubKey, key.text());
  found = key.dig(*found);
  trace.outcome(key.text(), found);
  return found;
}

std::optional<Value> Lookup::find_in_defaults(const Key& key, ModuleData& module, const Search& search) {
  Layer* layer = module_layer(module);
  if (layer == nullptr || !layer->config().default_hierarchy) return std::nullopt;
  if (!module.default_options) {
    Search inner = for_lookup_options(search);
    const Trace trace(inner.explanation, Step::Sort::Search, kLookupOptions);
    module.default_options.emplace(
        read_lookup_options(layer, module.name, inner, Layer::Part::Defaults).value_or(Value()));
  }
  // Only the defaults' own options count here, not the strategy that was asked for.
  const Merge merge = Merge::parse(module.default_options->of(key.root()).get("merge"));
  const std::optional<Value> found = layer->find(key, merge, search, Layer::Part::Defaults);
  if (!found) return std::nullopt;
  note_strategy(search, merge, "as the module's default_hierarchy has it");
  return key.dig(*found);
}

void Lookup::note_hidden_candidates(const Key& key, ModuleData& module, const Search& search) {
  try {
    for (Layer* layer : {global_layer(search), environment_layer(), module_layer(module)}) {
      if (layer == nullptr) continue;
      layer->note_hidden_candidates(key, search, Layer::Part::Main);
      layer->note_hidden_candidates(key, search, Layer::Part::Defaults);
    }
  } catch (const Error& error) {
    search.explanation->remark("Lower levels could not be read: " + error.summary());
  }
}

const KeyOptions& Lookup::options_for(ModuleData& module, const Search& search) {
  if (module.options) return *module.options;
  const Search inner = for_lookup_options(search);
  const Trace trace(inner.explanation, Step::Sort::Search, kLookupOptions);
  if (!global_options_) {
    // Set first: a value in the options may itself be looked up.
    global_options_ = Value();
    global_options_ = read_lookup_options(global_layer(search), "", inner).value_or(Value());
    // Such a lookup has worked out the others without these.
    site_options_.reset();
    for (auto& entry : modules_) entry.second.options.reset();
  }
  if (search.global_only) return module.options.emplace(*global_options_);
  if (!site_options_) {
    const Value own = read_lookup_options(environment_layer(), "", inner).value_or(Value());
    site_options_ = overlay_options(*global_options_, own);
  }
  Value options = *site_options_;
  if (const auto own = read_lookup_options(module_layer(module), module.name, inner)) {
    options = own->is_undef() ? Value() : overlay_options(options, *own);
  }
  return module.options.emplace(std::move(options));
}

Layer* Lookup::global_layer(const Search& search) {
  if (!global_layer_is_on_) {
    // OpenVox 9 has no such setting.
    const std::string terminus = settings().compat() >= 9 ? "hiera" : settings().string("data_binding_terminus");
    if (terminus != "hiera" && terminus != "none" && !terminus.empty()) {
      throw Error("hiera-terminus", "data_binding_terminus '{}' is not supported, only hiera and none", terminus);
    }
    global_layer_is_on_ = terminus == "hiera";
  }
  if (!*global_layer_is_on_ && !search.classic) return nullptr;
  if (!global_layer_) global_layer_ = open_global_layer(*this);
  return global_layer_->get();
}

Layer* Lookup::environment_layer() {
  if (!environment_layer_) environment_layer_ = open_environment_layer(*this);
  return environment_layer_->get();
}

Layer* Lookup::module_layer(ModuleData& module) {
  if (module.name.empty()) return nullptr;
  if (!module.layer) module.layer = open_module_layer(*this, module.name);
  return module.layer->get();
}

Lookup::ModuleData& Lookup::module_of(const Key& key) {
  const std::string_view name = key.module().value_or("");
  if (const auto found = modules_.find(name); found != modules_.end()) return found->second;
  ModuleData& module = modules_[std::string(name)];
  module.name = name;
  return module;
}

bool Lookup::has_environment_data() {
  const Layer* layer = environment_layer();
  return layer != nullptr && layer->config().version >= 5;
}

const std::vector<std::string>& Lookup::files_matching(const std::string& glob) {
  if (const auto found = globs_.find(glob); found != globs_.end()) return found->second;
  const InputLog::Passing passing;
  std::vector<std::string> paths = glob_paths(glob);
  std::erase_if(paths, is_directory);
  return globs_[glob] = std::move(paths);
}

std::string Lookup::strictness() const { return settings().string("strict"); }

void Lookup::fail_if_strict(const Error& problem) const {
  if (strictness() == "error") throw Error(problem);
  log::warning_once(problem.summary(), problem.message(), problem.location());
}

void Lookup::deprecate(std::string_view key, std::string message) const {
  if (strictness() == "off" || contains(settings().string("disable_warnings"), "deprecations")) return;
  log::warning_once(key, std::move(message));
}

void Lookup::report_unknown_variable(std::string_view name, bool in_configuration,
                                     const std::optional<std::string>& hint) const {
  if (name == "module_name" || name == "caller_module_name" || name == "calling_module") return;
  if (name.find_first_not_of("0123456789") == std::string_view::npos) return;
  const Error problem("hiera-unknown-variable", "Hiera reads the variable '{}', which is not set{}", name,
                      hint ? "; " + *hint : "");
  // Puppet 8 is strict by default, but lets a hierarchy name variables that only some nodes have.
  const bool fatal = strictness() == "error" && !(in_configuration && settings().compat() >= 8);
  if (fatal) throw Error(problem);
  warn_of_unknown_variable(problem.message());
}

void Lookup::warn_of_unknown_variable(const std::string& message) const {
  if (strictness() != "off" && !contains(settings().string("disable_warnings"), "undefined_variables"))
    log::warning_once(message, message);
}

Lookup::LoopGuard::LoopGuard(Lookup& lookup, std::string_view name, bool is_variable) : lookup_(lookup) {
  for (const Pending& pending : lookup.pending_) {
    if (pending.name != name || pending.is_variable != is_variable) continue;
    std::string chain;
    for (const Pending& link : lookup.pending_)
      chain += fmt::format("{}{} -> ", link.is_variable ? "$" : "", link.name);
    throw Error("hiera-loop", "a value depends on itself: {}{}{}", chain, is_variable ? "$" : "", name);
  }
  lookup.pending_.push_back({name, is_variable});
}

}  // namespace bunraku::hiera
