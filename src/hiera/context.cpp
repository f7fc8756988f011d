#include "hiera/context.h"

#include "environment/environment.h"
#include "hiera/explanation.h"
#include "hiera/interpolation.h"
#include "hiera/lookup.h"
#include "hiera/observer.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "support/file_trace.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/ranges.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

struct MethodCall {
  const LookupContext& context;
  std::span<const Value> arguments;
  const ContextBlock* block;

  Hash& cache() const { return context.memory().cache; }
  const Value& argument_of_kind(Kind kind, std::string_view expected) const {
    if (arguments.front().is(kind)) return arguments.front();
    throw Error("hiera-context-arguments", "this method of a lookup context expects {}, not {}", expected,
                a_type_label(arguments.front()));
  }
};

Value context_explain(const MethodCall& call) {
  if (call.block == nullptr) throw Error("hiera-context-arguments", "'explain' expects a block that gives the message");
  if (Explanation* explanation = call.context.search().explanation) explanation->remark(display(call.block->call({})));
  return {};
}

Value context_interpolate(const MethodCall& call) {
  return without_undef_symbols(
      Interpolator(call.context.search(), Interpolator::Methods::Allowed).fill(call.arguments[0]));
}

Value context_cache(const MethodCall& call) {
  call.cache().set(call.arguments[0], call.arguments[1]);
  return call.arguments[1];
}

Value context_cache_all(const MethodCall& call) {
  for (const auto& [key, value] : call.argument_of_kind(Kind::Hash, "a Hash").as_hash()) call.cache().set(key, value);
  return {};
}

Value context_cached_entries(const MethodCall& call) {
  Array pairs;
  for (const auto& [key, value] : call.cache()) pairs.push_back(Value::array({key, value}));
  if (call.block == nullptr) return Value::array(std::move(pairs));
  for (const Value& pair : pairs) {
    call.block->call(call.block->parameters == 2 ? std::span<const Value>(pair.as_array()) : std::span(&pair, 1));
  }
  return {};
}

Value read_backend_file(const std::string& path) {
  // Each compile looks for edits, so a server need not start afresh when the file changes.
  const FileTrace::Recording untraced(nullptr);
  const InputLog::Passing passing;
  return Value::string(read_file(path));
}

/// Runs the block, unless an earlier compile's result still serves.
Value parse_backend_file(const MethodCall& call, const std::string& path, const std::optional<FileStamp>& stamp) {
  Lookup& lookup = call.context.search().lookup;
  StringMap<Cache::BackendFile>& lasting = lookup.files().backend_files();
  if (const auto found = lasting.find(path); found != lasting.end()) {
    if (found->second.stamp == stamp) return found->second.data;
    lasting.erase(found);
  }
  const bool settled = stamp && !stamp->is_recent();
  const size_t calls_before = call.context.memory().method_calls;
  const Value text = read_backend_file(path);
  Value data = call.block->call({&text, 1});
  // Puppet keeps it for as long as the environment, even if the block has interpolated one node's variables.
  if (settled && data.is(Kind::Runtime) && call.context.memory().method_calls == calls_before &&
      lookup.environment().setting("environment_timeout").as_number() > 0) {
    lasting[path] = {stamp, data};
  }
  return data;
}

void note_backend_file(const LookupContext& context, const std::string& path) {
  if (Observer* observer = context.search().lookup.observer()) observer->backend_file_read(path);
  if (context.search().explanation == nullptr) return;
  std::vector<std::string>& files = context.memory().files;
  std::erase(files, path);
  files.insert(files.begin(), path);
}

Value context_cached_file_data(const MethodCall& call) {
  const std::string path(call.argument_of_kind(Kind::String, "a path").as_string());
  note_backend_file(call.context, path);
  StringMap<Cache::BackendFile>& kept = call.context.search().lookup.backend_files();
  InputLog::note_passing(Input::Contents, path);
  const std::optional<FileStamp> stamp = data_file_stamp(path);
  if (const auto found = kept.find(path); found != kept.end() && found->second.stamp == stamp)
    return found->second.data;
  Value data = call.block != nullptr ? parse_backend_file(call, path, stamp) : read_backend_file(path);
  kept[path] = {stamp, data};
  return data;
}

Value context_module_name(const MethodCall& call) {
  const std::string& module = call.context.memory().module;
  return Value::string_or_undef(module);
}

Value context_environment_name(const MethodCall& call) {
  return Value::string(call.context.search().lookup.environment().name());
}

struct ContextMethod {
  std::string_view name;
  size_t arguments;
  Value (*body)(const MethodCall&);
};

constexpr ContextMethod kContextMethods[] = {
    {"not_found", 0, [](const MethodCall&) -> Value { throw NotFound(); }},
    {"explain", 0, context_explain},
    {"interpolate", 1, context_interpolate},
    {"cache", 2, context_cache},
    {"cache_all", 1, context_cache_all},
    {"cache_has_key", 1,
     [](const MethodCall& call) { return Value::boolean(call.cache().contains(call.arguments[0])); }},
    {"cached_value", 1, [](const MethodCall& call) { return call.cache().get(call.arguments[0]); }},
    {"cached_entries", 0, context_cached_entries},
    {"cached_file_data", 1, context_cached_file_data},
    {"module_name", 0, context_module_name},
    {"environment_name", 0, context_environment_name},
};

const ContextMethod* find_context_method(std::string_view name) {
  return find_where(kContextMethods, [&](const ContextMethod& method) { return method.name == name; });
}

}  // namespace

bool LookupContext::has_method(std::string_view name) { return find_context_method(name) != nullptr; }

Value LookupContext::call_method(std::string_view name, std::span<const Value> arguments,
                                 const ContextBlock* block) const {
  const ContextMethod* method = find_context_method(name);
  if (method == nullptr) throw Error("hiera-context-method", "{} has no method '{}'", kTypeName, name);
  if (arguments.size() != method->arguments) {
    throw Error("hiera-context-arguments", "'{}' of {} takes {} arguments, not {}", name, kTypeName, method->arguments,
                arguments.size());
  }
  ++memory_->method_calls;
  return method->body({*this, arguments, block});
}

void LookupContext::report_miss(std::span<const Value> arguments) const {
  if (!is_direct(arguments)) throw NotFound();
  missed_ = true;
}

const Search& LookupContext::search() const {
  if (search_ == nullptr) throw Error("hiera-context-expired", "a {} was used after its lookup had ended", kTypeName);
  return *search_;
}

BackendCall::BackendCall(const Search& search, Ref<BackendMemory> memory)
    : lookup_(search.lookup),
      outer_(lookup_.exchange_calling_search(&search)),
      context_(make_ref<LookupContext>(search, std::move(memory))) {}

std::optional<Value> BackendCall::run(std::string_view function, std::span<const Value> arguments) const {
  context_->arguments_ = arguments.data();
  try {
    Value result = context_->search().caller.call_function(function, arguments);
    return context_->missed_ ? std::nullopt : std::optional(std::move(result));
  } catch (const NotFound&) {
    return std::nullopt;
  }
}

BackendCall::~BackendCall() {
  context_->expire();
  context_->arguments_ = nullptr;
  lookup_.exchange_calling_search(outer_);
}

}  // namespace bunraku::hiera
