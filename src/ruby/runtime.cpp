#include "ruby/runtime.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <unordered_map>

#include "environment/settings.h"
#include "ruby/agent/schemas.h"
#include "ruby/cache.h"
#include "ruby/conversion.h"
#include "ruby/failures.h"
#include "ruby/forks.h"
#include "ruby/signal_handling.h"
#include "ruby/stored_schemas.h"
#include "ruby/twin_reads.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/path_map.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/display.h"

#ifdef __SANITIZE_ADDRESS__
// Ruby never frees its own memory, and points to it from pages that the leak checker does not scan.
// A type that mentions itself is a cycle of references, and lasts as long as the process.
extern "C" const char* __lsan_default_suppressions() { return "leak:libruby\nleak:/ruby/*.so\nleak:define_type\n"; }
// The leak checker can crash on the thread-local storage of a library that was loaded late, as Ruby's are.
// A Ruby thread sets a signal stack of its own, which ASan would then try to unmap.
extern "C" const char* __asan_default_options() { return "intercept_tls_get_addr=0:use_sigaltstack=0"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
#endif

namespace bunraku::ruby {
namespace {

/// Items that are known by position, and whose slots are used again.
template <class T>
struct Slots {
  std::vector<T> items;
  std::vector<size_t> vacant;

  size_t add(T item) {
    if (vacant.empty()) {
      items.push_back(std::move(item));
      return items.size() - 1;
    }
    const size_t slot = vacant.back();
    vacant.pop_back();
    items[slot] = std::move(item);
    return slot;
  }

  void release(size_t slot) {
    items[slot] = T();
    vacant.push_back(slot);
  }
};

/// A Ruby that a fork server has booted.
struct DormantRuby {
  const RubyPlugin* plugin;
  SignalHandlers handlers;
};

struct Runtime {
  const RubyPlugin* plugin = nullptr;
  std::optional<DormantRuby> dormant;
  bool attempted = false;
  pid_t process = 0;
  Slots<RubyHandle> roots;
  Slots<Value> natives;
  StringMap<RubyHandle> symbols;
  StringMap<RubyHandle> constants;
  StringMap<RawCallback> callbacks;
  std::unordered_map<RubyHandle, const RawCallback*> callbacks_by_symbol;
};

/// Never destroyed, because values that hold Ruby objects may outlive any static.
Runtime& runtime() {
  static auto* const instance = new Runtime;
  return *instance;
}

RubyOutcome run_callback(RubyHandle name, int count, const RubyHandle* handles) {
  note_ruby_ran();
  try {
    check_stack();
    return {(*runtime().callbacks_by_symbol.at(name))({handles, static_cast<size_t>(count)}), kRubyReturned};
  } catch (...) {
    return park_current_exception();
  }
}

const RubyHandle* list_roots(size_t* count) {
  *count = runtime().roots.items.size();
  return runtime().roots.items.data();
}

void release_native(size_t id) { runtime().natives.release(id); }

void publish_callback(std::string_view name, const RawCallback& callback) {
  const RubyHandle symbol = intern(name);
  if (runtime().callbacks_by_symbol.emplace(symbol, &callback).second) plugin().define_callback(symbol);
}

/// A child that was forked to run a command must not run its parent's `at_exit` blocks.
void finish_ruby() {
  if (getpid() == runtime().process) runtime().plugin->finish();
}

const RubyPlugin& open_plugin() {
  // Ruby has its own fork of the regex engine under the same symbols, to which ours must not bind.
  Regex::load_engine();
  // Ruby's extensions, such as json, look for its symbols among the global ones.
  void* library = dlopen(library_path("bunraku-ruby.so").c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (library == nullptr) {
    throw Error(errors::kRubyMissing, "this code needs Ruby, which could not be loaded: {}", dlerror())
        .note(
            "ERB templates, and the functions, types and facts that modules write in Ruby, run in "
            "Ruby " BUNRAKU_RUBY_SERIES)
        .note("install it with `apt install ruby`, or your system's equivalent");
  }
  const auto* found = static_cast<const RubyPlugin*>(dlsym(library, "bunraku_ruby_plugin"));
  if (found == nullptr || found->version != kRubyInterfaceVersion) {
    throw Error("ruby-plugin-mismatch", "{} is from another version of bunraku", library_path("bunraku-ruby.so"));
  }
  return *found;
}

/// Failures cannot be translated yet, since the shim does that.
bool load_shim(const RubyPlugin& ruby) {
  const RubyHandle path = new_string(join_path(data_path("ruby"), "puppet.rb"));
  return ruby.call(ruby.object_class(), intern("require"), 1, &path).state == kRubyReturned;
}

void publish_callbacks() {
  for (const auto& [name, callback] : runtime().callbacks) publish_callback(name, callback);
}

/// The letter of an Input, and its subject. Ruby may keep whatever it learns.
Value note_ruby_input(const Array& given) {
  const auto input = static_cast<Input>(ruby_to_s(given.at(0)).at(0));
  const InputLog::Passing passing(input == Input::Chance || input == Input::Program);
  const InputLog::ForRuby for_ruby(true);
  InputLog::note(input, ruby_to_s(given.at(1)));
  return {};
}

/// Ruby crashes if it is booted twice, so a failure is final.
void start_ruby(const RubyPlugin& ruby) {
  static constexpr RubyProgram kProgram{run_callback, list_roots, release_native};
  Runtime& state = runtime();
  state.attempted = true;
  define_cache_callbacks();
  define_callback("load_skipped_types", [](const Array&) { return Value::boolean(load_skipped_types()); });
  define_callback("paths_mapped?", [](const Array&) { return Value::boolean(paths_are_mapped()); });
  define_callback("resolved_path",
                  [](const Array& given) { return Value::string(resolved_path(ruby_to_s(given.at(0)))); });
  define_callback("with_paths_moved",
                  [](const Array& given) { return Value::string(with_paths_moved(ruby_to_s(given.at(0)))); });
  define_callback("inputs_logged?", [](const Array&) { return Value::boolean(InputLog::active()); });
  define_callback("note_input", note_ruby_input);
  if (!ruby.boot(&kProgram)) return;
  state.plugin = &ruby;
  publish_callbacks();
  if (!load_shim(ruby)) state.plugin = nullptr;
  // Looking this up while handling a full stack would fail in turn, without end.
  if (booted()) find_constant("Bunraku::Failures");
}

void boot_ruby() {
  Runtime& state = runtime();
  if (const std::optional<DormantRuby> dormant = std::exchange(state.dormant, std::nullopt)) {
    dormant->handlers.install();
    state.plugin = dormant->plugin;
    publish_callbacks();
  } else if (!state.attempted) {
    start_ruby(open_plugin());
  }
  if (!booted()) {
    throw Error("ruby-boot-failed", "Ruby could not start with the files in {}", data_path("ruby"))
        .note("the installation may be incomplete");
  }
  invoke(find_constant("Bunraku"), "follow_profile", {});
  state.process = getpid();
  static_cast<void>(std::at_quick_exit(finish_ruby));
  static_cast<void>(std::atexit(finish_ruby));
}

}  // namespace

const RubyPlugin& plugin() {
  if (!booted()) boot_ruby();
  return *runtime().plugin;
}

bool booted() { return runtime().plugin != nullptr; }

void boot_for_children() {
  static bool tried = false;
  if (std::exchange(tried, true)) return;
  const RubyPlugin* ruby = nullptr;
  try {
    ruby = &open_plugin();
  } catch (const Error&) {
    return;  // A child that needs Ruby will say why there is none.
  }
  if (ruby->has_timer_thread) return;
  define_schema_callbacks();
  Runtime& state = runtime();
  const SignalHandlers handlers = SignalHandlers::displaced_by([&] {
    start_ruby(*ruby);
    if (booted()) log::attempt([] { invoke(find_constant("Bunraku::Preloading"), "run", {}); });
  });
  if (!booted()) return;
  // Looking these up later would wake Ruby.
  find_constant("Process");
  intern("fork");
  state.dormant = {std::exchange(state.plugin, nullptr), handlers};
}

pid_t fork_with_ruby() {
  const Runtime& state = runtime();
  if (!state.dormant && !booted()) return fork();
  // Only Ruby's own fork gives the child new timers, wake-up descriptors and random seeds.
  const RubyPlugin& ruby = state.dormant ? *state.dormant->plugin : *state.plugin;
  const RubyOutcome forked = ruby.call(find_constant("Process"), intern("fork"), 0, nullptr);
  if (forked.state == kRubyReturned)
    return forked.value == ruby.nil ? 0 : static_cast<pid_t>(ruby.integer(forked.value));
  errno = EAGAIN;
  return -1;
}

void define_raw_callback(std::string_view name, RawCallback callback) {
  const RawCallback& stored = runtime().callbacks[std::string(name)] = std::move(callback);
  if (booted()) publish_callback(name, stored);
}

void define_callback(std::string_view name, Callback callback) {
  define_raw_callback(name, [body = std::move(callback)](std::span<const RubyHandle> arguments) {
    return to_ruby(body(from_ruby(arguments)));
  });
}

size_t add_root(RubyHandle handle) { return runtime().roots.add(handle); }
void release_root(size_t slot) { runtime().roots.release(slot); }

RubyHandle wrap_native(Value value) { return plugin().new_native(runtime().natives.add(std::move(value))); }
Value unwrap_native(RubyHandle native) { return runtime().natives.items[plugin().native_id(native)]; }

RubyHandle intern(std::string_view name) {
  auto& symbols = runtime().symbols;
  if (const auto found = symbols.find(name); found != symbols.end()) return found->second;
  if (utf8::find_invalid(name)) throw Error("ruby-symbol-invalid", "a name given to Ruby is not valid UTF-8");
  const RubyHandle symbol = plugin().new_symbol(name.data(), name.size());
  symbols.emplace(name, symbol);
  return symbol;
}

RubyHandle new_string(std::string_view text) { return plugin().new_string(text.data(), text.size()); }

std::string_view string_bytes(RubyHandle string) {
  size_t size = 0;
  const char* bytes = plugin().bytes(string, &size);
  return {bytes, size};
}

std::string_view string_argument(std::span<const RubyHandle> arguments, size_t position) {
  const RubyShape shape = position < arguments.size() ? plugin().shape(arguments[position]) : kRubyNil;
  if (shape != kRubyString && shape != kRubyBytes) throw Error(errors::kRubyArgument, "Ruby code must give a String");
  return string_bytes(arguments[position]);
}

std::vector<RubyHandle> parts_of(RubyHandle container) {
  std::vector<RubyHandle> parts(plugin().count_parts(container));
  plugin().copy_parts(container, parts.data());
  return parts;
}

RubyHandle find_constant(std::string_view path) {
  auto& constants = runtime().constants;
  if (const auto found = constants.find(path); found != constants.end()) return found->second;
  const RubyHandle constant = invoke(plugin().object_class(), "const_get", {new_string(path)});
  add_root(constant);
  constants.emplace(path, constant);
  return constant;
}

RubyHandle settle(RubyOutcome outcome) {
  note_ruby_ran();
  if (outcome.state != kRubyReturned) throw_failure(outcome);
  return outcome.value;
}

RubyHandle invoke(RubyHandle receiver, std::string_view method, std::initializer_list<RubyHandle> arguments) {
  return settle(plugin().call(receiver, intern(method), arguments.size(), arguments.begin()));
}

}  // namespace bunraku::ruby
