#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/call.h"
#include "support/function_ref.h"
#include "support/non_copyable.h"
#include "support/symbol_map.h"

namespace bunraku {

class Declaration;
struct Accumulation;
struct AttributeValue;
struct Definition;
namespace ast {
struct Parameter;
}

/// The variables and resource defaults of the top level, a node, a class, or one instance of a defined type.
/// The Compiler owns it. Lambdas, functions and templates run inside a scope, in a Frame of their own.
///
/// A pointer to a variable lasts until the next assignment or evaluation: copy the value to keep it.
class Scope : NonCopyable {
 public:
  /// A set of variables: those of the scope itself, or of a call that runs in it.
  struct Frame {
    SymbolMap<Value> variables;
    Frame* outer = nullptr;
    /// While defaults are being evaluated: the parameters that may not be read before they are set.
    std::span<const ast::Parameter> binding;
    /// Set while a lambda runs for `reduce`.
    const Accumulation* accumulation = nullptr;
  };

  /// `declarer` is the scope that defaults come from: the declaring one, or that of the parent class.
  Scope(Compiler& compiler, Scope* declarer, const Definition& source, Declaration& resource);
  ~Scope();

  Compiler& compiler() const { return compiler_; }
  /// The class, defined type or node whose body this is, and its resource in the catalog.
  const Definition& source() const { return source_; }
  Declaration& resource() const { return resource_; }
  Scope* declarer() const { return declarer_; }
  bool is_top() const { return declarer_ == nullptr; }
  /// The node's scope where this one sees it, otherwise the top.
  Scope& global();
  /// "Scope(Class[main])", the source of log lines.
  std::string label() const;

  /// An unqualified variable, as code here sees it. Null if it is not set; undef is a value.
  const Value* find(Symbol name) const;
  /// Any variable, named as after a `$`: "x", "::x", "a::b::x", "1". Reading "facts" resolves every fact: where a key
  /// follows, ask `compiler().fact(key)`.
  const Value* find_variable(std::string_view name) const;
  /// A variable of this scope or of a class that it inherits, as `$class::name` sees it.
  const Value* find_member(Symbol name) const;
  /// Whether `defined('$name')` holds.
  bool exists(std::string_view name) const;
  /// Warns or throws, as the strictness settings say, because `name` was read and is not set.
  void report_unknown(std::string_view name, Location location) const;
  /// Every visible variable that is not undef. It resolves every fact.
  Hash to_hash() const;

  /// Throws Error if the name is reserved, or already set in the innermost frame.
  void assign(Symbol name, Value value);
  /// Sets a variable in the innermost frame, with no checks.
  void define(Symbol name, Value value) { frame_->variables.set(name, std::move(value)); }
  /// Replaces the value that `find` gives, for Ruby that changed a string in place. Does nothing to a fact.
  void rebind(Symbol name, Value value);
  Frame& frame() const { return *frame_; }

  /// `$0`, `$1` and so on: an array, or undef before any match.
  void set_match(Value groups) { match_ = std::move(groups); }
  const Value* find_match(size_t group) const;

  /// Calls a function of any kind by name. Throws Error if there is none.
  Value call(std::string_view name, Arguments arguments, const Block* block = nullptr, Location location = {});

  void add_default(Symbol type, const AttributeValue& attribute);
  /// Calls `visit` for each default of `type` in force here, the outermost first.
  void each_default(Symbol type, FunctionRef<void(const AttributeValue&)> visit) const;
  /// The default that wins for each attribute of `type`.
  SymbolMap<const AttributeValue*> defaults(Symbol type) const;

  /// Restores the match variables when it ends.
  class MatchGuard : NonCopyable {
   public:
    explicit MatchGuard(Scope& scope) : scope_(scope), match_(scope.match_) {}
    ~MatchGuard() { scope_.match_ = std::move(match_); }

   private:
    Scope& scope_;
    Value match_;
  };

  /// A new innermost frame, for as long as this lives.
  class LocalFrame : NonCopyable {
   public:
    /// A lambda sees the frames and matches around it. A function or a template file sees only the scope itself.
    enum class Sees : uint8_t { Enclosing, ScopeOnly };

    explicit LocalFrame(Scope& scope, Sees sees = Sees::Enclosing);
    ~LocalFrame() { scope_.frame_ = previous_; }

   private:
    Scope& scope_;
    MatchGuard match_;
    Frame* previous_;
    Frame frame_;
  };

 private:
  const Value* find_in_frames(Symbol name) const;
  std::vector<std::string> visible_names() const;

  Compiler& compiler_;
  Scope* declarer_;
  const Definition& source_;
  Declaration& resource_;
  Scope* inherited_ = nullptr;  ///< The parent class's scope.
  Scope* next_ = nullptr;       ///< Where unqualified names are sought next: the parent class, the node or the top.
  Frame own_;
  Frame* frame_ = &own_;
  Value match_;
  SymbolMap<std::vector<AttributeValue>> defaults_;
};

}  // namespace bunraku
