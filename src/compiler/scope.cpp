#include "compiler/scope.h"

#include "compiler/compiler.h"
#include "compiler/function.h"
#include "compiler/names.h"
#include "compiler/node_variables.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// These count as set everywhere, though outside a module they are undef.
bool always_exists(std::string_view name) {
  name = without_prefix(name, "::");
  return name == "module_name" || name == "caller_module_name";
}

}  // namespace

Scope::Scope(Compiler& compiler, Scope* declarer, const Definition& source, Declaration& resource)
    : compiler_(compiler), declarer_(declarer), source_(source), resource_(resource) {
  if (!source.parent.empty()) inherited_ = declarer;
  if (declarer != nullptr) next_ = inherited_ != nullptr ? inherited_ : &declarer->global();
}

Scope::~Scope() = default;

Scope::LocalFrame::LocalFrame(Scope& scope, Sees sees) : scope_(scope), match_(scope), previous_(scope.frame_) {
  frame_.outer = sees == Sees::Enclosing ? scope.frame_ : &scope.own_;
  if (sees == Sees::ScopeOnly) scope.match_ = Value();
  scope.frame_ = &frame_;
}

Scope& Scope::global() {
  Scope* scope = this;
  while (!scope->is_top() && scope->source_.sort != Definition::Sort::Node) scope = scope->next_;
  return *scope;
}

std::string Scope::label() const { return fmt::format("Scope({})", resource_.reference()); }

const Value* Scope::find_in_frames(Symbol name) const {
  for (const Frame* frame = frame_; frame != nullptr; frame = frame->outer) {
    if (const Value* value = frame->variables.find(name)) return value;
    if (find_parameter(frame->binding, name) != nullptr) {
      throw Error("parameter-not-yet-set", "the parameter ${} has no value yet", name)
          .note("a default can use only parameters that were given, or that stand before it");
    }
  }
  return nullptr;
}

const Value* Scope::find(Symbol name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->next_) {
    if (const Value* value = scope->find_in_frames(name)) return value;
  }
  return compiler_.node_variables().find(name);
}

const Value* Scope::find_member(Symbol name) const {
  if (source_.name == names().settings) return compiler_.node_variables().find_setting_variable(name);
  if (const Value* value = own_.variables.find(name)) return value;
  if (is_top()) return compiler_.node_variables().find(name);
  if (const Value* value = find_in_frames(name)) return value;
  return inherited_ != nullptr ? inherited_->find_member(name) : nullptr;
}

const Value* Scope::find_match(size_t group) const {
  static const Value unmatched;
  for (const Scope* scope = this; scope != nullptr; scope = scope->next_) {
    if (scope->match_.is_undef()) continue;
    const Array& groups = scope->match_.as_array();
    return group < groups.size() ? &groups[group] : &unmatched;
  }
  return nullptr;
}

const Value* Scope::find_variable(std::string_view name) const {
  if (is_numeral(name)) return find_match(plain_integer(name).value_or(INT64_MAX));
  const size_t separator = name.rfind("::");
  if (separator == std::string_view::npos) return find(Symbol(name));
  const Scope* owner = separator == 0 ? &compiler_.top_scope()
                                      : compiler_.class_scope(Symbol(canonical_name(name.substr(0, separator))));
  const Value* member = owner != nullptr ? owner->find_member(Symbol(name.substr(separator + 2))) : nullptr;
  if (member != nullptr || separator == 0) return member;
  // A fact or a classifier's parameter may have `::` in its name.
  return compiler_.node_variables().find(Symbol(without_prefix(name, "::")));
}

bool Scope::exists(std::string_view name) const {
  if (always_exists(name) || without_prefix(name, "::") == "facts") return true;
  const size_t separator = name.rfind("::");
  if (separator == std::string_view::npos || separator == 0) return find_variable(name) != nullptr;
  // Unlike reading `$class::name`, asking about it goes on to the node and the top.
  const Scope* owner = compiler_.class_scope(Symbol(canonical_name(name.substr(0, separator))));
  return owner != nullptr && (find_variable(name) != nullptr || owner->exists(name.substr(separator + 2)));
}

void Scope::report_unknown(std::string_view name, Location location) const {
  if (always_exists(name) || is_numeral(name)) return;
  const std::optional<std::string> hint = compiler_.hint_for_legacy_fact(name, FactSyntax::Manifest);
  // A warning has no notes.
  Error problem("unknown-variable", "Unknown variable: '{}'{}", name, hint ? "; " + *hint : "");
  problem.at(location);
  if (!compiler_.settings().boolean("strict_variables") && compiler_.strictness() != ast::Strictness::Error) {
    compiler_.complain(problem);
    return;
  }
  const size_t separator = name.rfind("::");
  if (separator == std::string_view::npos || separator == 0) {
    throw problem.suggest(without_prefix(name, "::"), visible_names());
  }
  const std::string class_name = canonical_name(name.substr(0, separator));
  if (const Scope* owner = compiler_.class_scope(Symbol(class_name))) {
    throw problem.suggest(name.substr(separator + 2), owner->visible_names());
  }
  throw problem.note(fmt::format("the class {} has not been evaluated: include it first", class_name));
}

std::vector<std::string> Scope::visible_names() const {
  std::vector<std::string> all = next_ != nullptr ? next_->visible_names() : compiler_.node_variables().list();
  std::vector<const Frame*> frames;
  for (const Frame* frame = frame_; frame != nullptr; frame = frame->outer) frames.insert(frames.begin(), frame);
  for (const Frame* frame : frames) {
    for (const auto& entry : frame->variables) all.push_back(entry.name.str());
  }
  return all;
}

Hash Scope::to_hash() const {
  const auto awaits_value = [&](Symbol name) {
    for (const Frame* frame = frame_; frame != nullptr && !frame->variables.contains(name); frame = frame->outer) {
      if (find_parameter(frame->binding, name) != nullptr) return true;
    }
    return false;
  };
  Hash variables;
  for (const std::string& name : visible_names()) {
    const Value* value = awaits_value(Symbol(name)) ? nullptr : find(Symbol(name));
    if (value != nullptr && !value->is_undef()) variables.set(name, *value);
  }
  return variables;
}

void Scope::assign(Symbol name, Value value) {
  if (is_reserved_variable(name))
    throw Error("reserved-variable", "cannot assign to the reserved variable '${}'", name);
  if (frame_->variables.contains(name)) {
    throw Error("variable-reassigned", "Cannot reassign variable '${}'", name)
        .note("a variable is set once in each scope: give the new value another name");
  }
  if (is_top() && frame_ == &own_ && compiler_.node_variables().is_set(name)) {
    throw Error("variable-reassigned", "Cannot reassign variable '${}'", name)
        .note("it is a fact, or a parameter from the node's classifier");
  }
  define(name, std::move(value));
}

void Scope::rebind(Symbol name, Value value) {
  for (Scope* scope = this; scope != nullptr; scope = scope->next_) {
    for (Frame* frame = scope->frame_; frame != nullptr; frame = frame->outer) {
      if (Value* variable = frame->variables.find(name)) {
        *variable = std::move(value);
        return;
      }
    }
  }
}

Value Scope::call(std::string_view name, Arguments arguments, const Block* block, Location location) {
  Call call{.scope = *this, .name = name, .arguments = arguments, .block = block, .location = location};
  return compiler_.loader().require_function(name).call(call);
}

void Scope::add_default(Symbol type, const AttributeValue& attribute) {
  AttributeValues& defaults = defaults_[type];
  for (const AttributeValue& earlier : defaults) {
    if (earlier.name != attribute.name) continue;
    throw Error("default-repeated", "this scope already has a default for {} {{ {} }}", type, attribute.name)
        .at(attribute.location)
        .note("the first is here", earlier.location);
  }
  defaults.push_back(attribute);
}

SymbolMap<const AttributeValue*> Scope::defaults(Symbol type) const {
  SymbolMap<const AttributeValue*> innermost;
  each_default(type, [&](const AttributeValue& attribute) { innermost.set(attribute.name, &attribute); });
  return innermost;
}

void Scope::each_default(Symbol type, FunctionRef<void(const AttributeValue&)> visit) const {
  if (declarer_ != nullptr) declarer_->each_default(type, visit);
  if (const AttributeValues* defaults = defaults_.find(type)) {
    for (const AttributeValue& attribute : *defaults) visit(attribute);
  }
}

}  // namespace bunraku
