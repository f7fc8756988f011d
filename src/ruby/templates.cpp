#include "ruby/templates.h"

#include <algorithm>

#include "compiler/compiler.h"
#include "compiler/node_variables.h"
#include "ruby/erb.h"
#include "ruby/runtime.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/text.h"

namespace bunraku::ruby {
namespace {

/// A string variable that a template was given, and might change in place.
struct BoundString {
  Symbol name;
  Value before;
  RubyHandle handle;
};

bool is_instance_variable_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && std::all_of(name.begin(), name.end(), is_word);
}

/// What lies around a scope's own variables.
const Value* find_outside(Scope& scope, Symbol name) {
  Compiler& compiler = scope.compiler();
  if (scope.is_top()) return compiler.node_variables().find(name);
  if (const Symbol parent = scope.source().parent; !parent.empty()) return compiler.class_scope(parent)->find(name);
  return (&scope.global() == &scope ? compiler.top_scope() : scope.global()).find(name);
}

/// In Puppet, a template in a parameter's default has no instance variables for the other parameters.
const Value* find_for_template(Scope& scope, Symbol name) {
  bool hidden = false;
  for (const Scope::Frame* frame = &scope.frame(); frame != nullptr; frame = frame->outer) {
    if (find_parameter(frame->binding, name) != nullptr) {
      hidden = true;
    } else if (const Value* value = frame->variables.find(name)) {
      return value;
    }
  }
  const Value* value = hidden ? find_outside(scope, name) : scope.find(name);
  return value != nullptr ? value : Session::current().find_respelled(name);
}

std::optional<FileStamp> settled_stamp(const std::string& path) {
  const auto status = examine_path(path);
  if (!status || FileStamp::of(*status).is_recent()) return std::nullopt;
  return FileStamp::of(*status);
}

}  // namespace

Template::Template(std::string_view source, std::string_view path) {
  const TranslatedErb erb = translate_erb(source);
  compiled_ = call(constant("Bunraku::Template"), "new", {Value::string(erb.program), Value::string_or_undef(path)});
  reflects_ = contains(erb.code, "instance_variable") || contains(erb.code, "binding") || contains(erb.code, "eval");
  find_variables(erb.code);
}

void Template::find_variables(std::string_view code) {
  std::unordered_set<Symbol> seen;
  for (size_t at = code.find('@'); at != std::string_view::npos; at = code.find('@', at + 1)) {
    size_t end = at + 1;
    while (end < code.size() && is_word(code[end])) ++end;
    const std::string_view name = code.substr(at + 1, end - at - 1);
    if (!is_instance_variable_name(name) || !seen.emplace(name).second) continue;
    variables_.push_back({Symbol(name), intern(code.substr(at, end - at))});
  }
}

std::vector<Template::Variable> Template::all_variables(const Scope& scope) {
  std::vector<Variable> all;
  for (const auto& entry : scope.to_hash()) {
    std::string name(entry.key.as_string());
    std::replace_if(name.begin(), name.end(), [](char c) { return !is_word(c); }, '_');
    if (is_instance_variable_name(name)) all.push_back({Symbol(name), intern("@" + name)});
  }
  return all;
}

Value Template::render(const Call& call) const {
  const RubyPlugin& ruby = plugin();
  const Session::RubyCall ruby_call(call);
  const std::vector<Variable> reflected = reflects_ ? all_variables(call.scope) : std::vector<Variable>();
  const std::vector<Variable>& variables = reflects_ ? reflected : variables_;

  const Pinned bindings(ruby.new_array(2 * variables.size()));
  std::vector<BoundString> strings;
  for (const Variable& variable : variables) {
    const Value* found = find_for_template(call.scope, variable.name);
    if (found == nullptr || found->is_undef()) continue;
    const Value value = *found;
    const RubyHandle handle = to_ruby(value);
    ruby.push(bindings, handle);
    ruby.push(bindings, variable.instance_variable);
    if (value.is_string()) strings.push_back({variable.name, value, handle});
  }

  Value text = from_ruby(invoke(Object::from(compiled_)->handle(), "render", {ruby_call.scope(), bindings}));
  for (const BoundString& bound : strings) {
    const std::string_view now = string_bytes(bound.handle);
    if (bound.before != now) call.scope.rebind(bound.name, Value::string(now));
  }
  return text;
}

const Template& Templates::from_file(const std::string& path) {
  const InputLog::Passing passing;
  InputLog::note(Input::Contents, path);
  FromFile& file = sources_[path];
  if (const int64_t session = Session::current().number(); file.checked_in != session) {
    // Most processes compile once, and have no use for a stamp.
    const std::optional<FileStamp> stamp = file.checked_in != 0 ? settled_stamp(path) : std::nullopt;
    if (!stamp || stamp != file.stamp) {
      std::string source = read_text_file(path);
      if (source != file.source) files_.erase(path);
      file.source = std::move(source);
    }
    file.stamp = stamp;
    file.checked_in = session;
  }
  // Compiling it may start Ruby.
  const InputLog::Passing lasting(false);
  return files_.try_emplace(path, file.source, path).first->second;
}

const Template& Templates::from_text(std::string_view text) {
  if (const auto found = texts_.find(text); found != texts_.end()) return found->second;
  return texts_.try_emplace(std::string(text), text, "").first->second;
}

}  // namespace bunraku::ruby
