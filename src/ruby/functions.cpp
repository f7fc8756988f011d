#include "ruby/functions.h"

#include "compiler/compiler.h"
#include "ruby/backends.h"
#include "ruby/runtime.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/text.h"
#include "syntax/type_expression.h"
#include "value/types/alias.h"
#include "value/types/mismatch_in_puppet.h"

namespace bunraku::ruby {
namespace {

/// The aliases of a function's `local_types`, in front of the environment's types.
class LocalTypes final : public TypeResolver {
 public:
  /// Each of `definitions` reads "Name = Type".
  LocalTypes(const Array& definitions, TypeResolver& outer) : outer_(outer) {
    for (const Value& definition : definitions) declare(definition.as_string());
    for (const auto& entry : aliases_) entry.second->resolved();
  }

  TypeRef find_type(std::string_view name) override {
    const auto found = aliases_.find(ascii_lower(name));
    return found != aliases_.end() ? found->second : outer_.find_type(name);
  }

  TypeRef parse(std::string_view text) override { return parse_type(text, this); }

  /// A Type, or the text of one; null for undef.
  TypeRef read(const Value& type) {
    if (type.is_undef()) return {};
    if (type.is_string()) return parse(type.as_string());
    if (!type.is(Kind::Type)) throw Error("ruby-signature-invalid", "a parameter's type must be written as a String");
    return &type.as<Type>();
  }

 private:
  void declare(std::string_view definition) {
    const size_t equals = definition.find('=');
    if (equals == std::string_view::npos) {
      throw Error("ruby-signature-invalid", "a local type must read 'Name = Type', not '{}'", definition);
    }
    const std::string_view name = trim(definition.substr(0, equals));
    const auto evaluate = [this, text = std::string(definition.substr(equals + 1))] { return parse(text); };
    aliases_[ascii_lower(name)] = make_ref<AliasType>(std::string(name), evaluate);
  }

  TypeResolver& outer_;
  StringMap<TypeRef> aliases_;
};

/// The `dispatch` blocks of a function. Types are checked here, before any argument is converted.
class Overloads final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  /// Each of `descriptions` is what Puppet::Pops::Functions::Dispatch#description gives.
  Overloads(std::string_view name, const Array& descriptions, LocalTypes& types) : name_(name) {
    for (const Value& description : descriptions) add(description.as_hash(), types);
  }

  size_t choose(const Call& call) const {
    for (size_t i = 0; i < signatures_.size(); ++i) {
      if (signatures_[i].accepts(call)) return i;
    }
    // This throws. Handlers of mismatches are no way to call the function, so the message leaves them out.
    return choose_overload(advertised_, call);
  }

  void check_result(size_t overload, const Value& result) const {
    const TypeRef& type = results_.at(overload);
    if (!type || type->instance(result)) return;
    throw worded(Error(errors::kTypeMismatch, "the value returned by '{}' {}", name_, describe_mismatch(*type, result)),
                 [&] {
                   return types::wrong_type_of(fmt::format("value returned from function '{}'", methods_.at(overload)),
                                               *type, result);
                 });
  }

  TypeRef return_type() const {
    for (const TypeRef& type : results_) {
      if (!type) return {};
    }
    return results_.size() == 1 ? results_.front() : types::variant(results_);
  }

  const std::string& name() const { return name_; }
  Kind kind() const override { return kKind; }
  std::string to_string() const override { return name_; }

 private:
  void add(const Hash& description, LocalTypes& types) {
    Signature signature{.required = static_cast<size_t>(description.get("required").as_integer()),
                        .repeats = description.get("repeats").truthy(),
                        .block = types.read(description.get("block")),
                        .block_required = description.get("block_required").truthy()};
    for (const Value& parameter : description.find("parameters")->as_array()) {
      const Array& pair = parameter.as_array();
      signature.parameters.push_back({std::string(pair[0].as_string()), types.read(pair[1])});
    }
    methods_.emplace_back(description.get("method").string_or());
    results_.push_back(types.read(description.get("result")));
    if (!description.get("handles_mismatch").truthy()) advertised_.push_back(signature);
    signatures_.push_back(std::move(signature));
  }

  std::string name_;
  std::vector<Signature> signatures_;
  std::vector<Signature> advertised_;
  std::vector<TypeRef> results_;
  std::vector<std::string> methods_;
};

Value call_modern(const Call& call, RubyHandle function, RubyHandle overload) {
  const Session::RubyCall ruby_call(call);
  const Pinned arguments(to_ruby_array(call.arguments));
  return from_ruby(invoke(find_constant("Bunraku::Calls"), "modern",
                          {function, overload, ruby_call.scope(), arguments, ruby_call.block()}));
}

class ModernFunction final : public Function {
 public:
  /// `loaded` is what Bunraku::FunctionFiles.load_modern gives.
  explicit ModernFunction(const Array& loaded)
      : instance_(loaded[0]),
        overloads_(loaded[1]),
        dispatches_itself_(loaded[2].truthy()),
        is_stateless_(loaded[3].truthy()) {}

  Value call(Call& call) const override {
    const auto& overloads = overloads_.as<Overloads>();
    const size_t overload = dispatches_itself_ ? 0 : overloads.choose(call);
    const RubyHandle function = Object::from(instance_)->handle();
    const RubyHandle chosen = dispatches_itself_ ? plugin().nil : plugin().new_integer(static_cast<int64_t>(overload));
    const bool is_backend = is_backend_call(call);
    // A backend reads through its context, and may keep what that gives it.
    const InputLog::ForRuby for_ruby(InputLog::for_ruby() || (is_backend && !is_stateless_));
    std::optional<Value> result =
        is_backend ? call_backend(call, function, chosen) : call_modern(call, function, chosen);
    if (result && !dispatches_itself_) overloads.check_result(overload, *result);
    return std::move(result).value_or(Value());
  }

  TypeRef return_type() const override { return overloads_.as<Overloads>().return_type(); }
  const Value& instance() const { return instance_; }

 private:
  Value instance_;
  Value overloads_;
  bool dispatches_itself_;  ///< Whether the function overrides `call`, as many of stdlib's do to get at the scope.
  bool is_stateless_;
};

class LegacyFunction final : public Function {
 public:
  explicit LegacyFunction(std::string_view name) : method_(intern(fmt::format("function_{}", name))) {}

  Value call(Call& call) const override {
    const Session::RubyCall ruby_call(call);
    const LegacyCopies::Arguments copies(Session::current().legacy_copies(), method_, call.arguments);
    const Pinned arguments(copies.list());
    const Pinned result(invoke(find_constant("Bunraku::Calls"), "legacy", {method_, ruby_call.scope(), arguments}));
    // This API gives a copy of the function's result, which nothing in Ruby can change.
    const Twins::Use copying = Twins::suspend();
    return from_ruby(result);
  }

 private:
  RubyHandle method_;
};

Value run_function_file(std::string_view loader, std::string_view name, const std::string& path) {
  const std::string source = read_text_file(path);
  try {
    return call(constant("Bunraku::FunctionFiles"), loader,
                {Value::string(name), Value::string(path), Value::string(source)});
  } catch (Error& error) {
    error.prefix(fmt::format("cannot load function '{}' from {}", name, path));
    throw;
  }
}

}  // namespace

std::unique_ptr<Function> load_function(std::string_view name, const std::string& path) {
  const Value loaded = run_function_file("load_modern", name, path);
  return std::make_unique<ModernFunction>(loaded.as_array());
}

std::unique_ptr<Function> load_legacy_function(std::string_view name, const std::string& path) {
  run_function_file("load_legacy", name, path);
  return std::make_unique<LegacyFunction>(name);
}

std::unique_ptr<Function> find_legacy_function(std::string_view name) {
  const bool defined =
      booted() && call(constant("Puppet::Parser::Functions"), "defined_by_module?", {Value::string(name)}).truthy();
  return defined ? std::make_unique<LegacyFunction>(name) : nullptr;
}

Value instance_of(const Function& function) {
  const auto* modern = dynamic_cast<const ModernFunction*>(&function);
  return modern != nullptr ? modern->instance() : Value();
}

void define_dispatch_callbacks() {
  define_callback("new_overloads", [](const Array& given) {
    LocalTypes types(given.at(2).as_array(), Session::current().compiler().loader());
    return Value::make<Overloads>(given[0].as_string(), given[1].as_array(), types);
  });
  define_callback("choose_overload", [](const Array& given) {
    const Session& session = Session::current();
    const auto& overloads = given.at(0).as<Overloads>();
    const auto block = block_from_ruby(given.at(2));
    const Call call{session.compiler().top_scope(), overloads.name(), given[1].as_array(), block.get(),
                    session.call_location()};
    return Value::integer(static_cast<int64_t>(overloads.choose(call)));
  });
  define_callback("check_result", [](const Array& given) {
    given.at(0).as<Overloads>().check_result(static_cast<size_t>(given.at(1).as_integer()), given.at(2));
    return Value();
  });
}

}  // namespace bunraku::ruby
