#pragma once

#include <cassert>
#include <cstdint>
#include <span>

#include "support/source.h"
#include "support/symbol.h"
#include "value/value.h"

/// The syntax tree. Nodes live in their Program's arena and never change, but for the slots that the compiler fills. A
/// child is never null unless its comment says so. Every tree that the parser returns has passed validation.
namespace bunraku {
class Function;
}

namespace bunraku::ast {

/// The struct of each kind has the same name, unless a comment names another.
enum class NodeKind : uint8_t {
  Literal,
  BareWord,
  TypeReference,
  Variable,
  Interpolation,
  Heredoc,
  ArrayLiteral,
  HashLiteral,
  Parenthesized,  ///< Unary
  Not,            ///< Unary
  Negate,         ///< Unary
  Splat,          ///< Unary
  Operation,
  Assignment,
  Relationship,
  Access,
  Call,
  Lambda,
  Block,
  If,
  Case,
  Selector,
  Resource,
  ResourceDefaults,
  ResourceOverride,
  Collector,
  RenderText,
  RenderValue,  ///< Unary: `<%= operand %>`
  // Those from here on are definitions, which evaluate to undef where they stand.
  ClassDefinition,
  DefinedType,
  FunctionDefinition,
  NodeDefinition,
  TypeAlias,
  TypeMapping,
};

struct Node {
  NodeKind kind;
  /// The location that Puppet gives the node: its start, unless its comment says otherwise. "The start" of a node that
  /// begins with another (an access, a selector, a named call) is that one's location.
  Location location;

  template <class T>
  const T& as() const {
    assert(T::matches(kind));
    return static_cast<const T&>(*this);
  }
  /// Null for a node of another kind.
  template <class T>
  const T* get_if() const {
    return T::matches(kind) ? static_cast<const T*>(this) : nullptr;
  }
  bool is_definition() const { return kind >= NodeKind::ClassDefinition; }
};

template <NodeKind Only, class Base = Node>
struct NodeOf : Base {
  static constexpr NodeKind kKind = Only;
  static constexpr bool matches(NodeKind other) { return other == Only; }
};

using Nodes = std::span<const Node* const>;

/// Undef, default, a Boolean, a number, a string without interpolation, or a Regexp.
struct Literal : NodeOf<NodeKind::Literal> {
  Value value;
};

/// `present`, `apache::vhost`: a string wherever a value is wanted.
struct BareWord : NodeOf<NodeKind::BareWord> {
  Value value;
  Symbol name;
};

struct TypeReference : NodeOf<NodeKind::TypeReference> {
  Symbol name;                              ///< As written: `::Stdlib::Port`.
  Symbol key;                               ///< In lower case, without a leading `::`.
  mutable const Value* constant = nullptr;  ///< The type, once it has been found.
};

struct Variable : NodeOf<NodeKind::Variable> {
  Symbol name;            ///< As written, without the `$`: `::a::b::c`.
  Symbol class_part;      ///< `a::b`; empty for `$c` and `$::c`.
  Symbol last_part;       ///< `c`
  bool absolute = false;  ///< It began with `::`.
  int match_index = -1;   ///< 1 for `$1`; negative for every other name.
};

/// A string with expressions in it. Each part is evaluated and turned into a string; the plain parts are string
/// Literals.
struct Interpolation : NodeOf<NodeKind::Interpolation> {
  Nodes parts;
};

/// A heredoc that names a syntax and has expressions in it, so that only its result can be checked
/// (`check_heredoc_syntax`). Every other heredoc is a Literal or an Interpolation.
struct Heredoc : NodeOf<NodeKind::Heredoc> {
  Symbol syntax;
  const Node* text = nullptr;
};

struct ArrayLiteral : NodeOf<NodeKind::ArrayLiteral> {
  Nodes items;
};

/// An entry of a hash or a selector.
struct Entry {
  const Node* key;
  const Node* value;
  Location location;  ///< The `=>`.
};

/// Also what `f(a => 1, b => 2)` and `[a => 1]` hold.
struct HashLiteral : NodeOf<NodeKind::HashLiteral> {
  std::span<const Entry> entries;
};

struct Unary : Node {
  static constexpr bool matches(NodeKind other) {
    return (other >= NodeKind::Parenthesized && other <= NodeKind::Splat) || other == NodeKind::RenderValue;
  }
  const Node* operand = nullptr;
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  ShiftLeft,
  ShiftRight,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Match,
  NotMatch,
  In,
  And,
  Or,
};

/// "+", "=~", "and" and so on.
std::string_view operator_text(Operator op);

/// Located at the operator.
struct Operation : NodeOf<NodeKind::Operation> {
  Operator op = Operator::Add;
  const Node* left = nullptr;
  const Node* right = nullptr;
};

/// Located at the `=`. The target is a Variable (local, not numeric) or an ArrayLiteral of targets.
struct Assignment : NodeOf<NodeKind::Assignment> {
  const Node* target = nullptr;
  const Node* value = nullptr;
};

/// Located at the arrow. `a -> b -> c` is `(a -> b) -> c`.
struct Relationship : NodeOf<NodeKind::Relationship> {
  bool reversed = false;  ///< `<-` or `<~`
  bool notifies = false;  ///< `~>` or `<~`
  const Node* left = nullptr;
  const Node* right = nullptr;
};

/// `receiver[keys]`
struct Access : NodeOf<NodeKind::Access> {
  const Node* receiver = nullptr;
  Nodes keys;
  mutable const Value* constant = nullptr;  ///< The result, once it is known to be a constant type.
};

struct Parameter {
  Symbol name;
  const Node* type = nullptr;           ///< May be null.
  const Node* default_value = nullptr;  ///< May be null.
  bool captures_rest = false;
  Location location;  ///< The variable.
};
using Parameters = std::span<const Parameter>;

struct Lambda : NodeOf<NodeKind::Lambda> {
  Parameters parameters;
  const Node* return_type = nullptr;  ///< May be null.
  const Node* body = nullptr;
};

/// `f(a)`, `Integer('1')` or `include a, b`.
struct Call : NodeOf<NodeKind::Call> {
  bool is_method = false;  ///< `a.f(b)`, which is located at the `(`, or without one at the dot.
  /// As written. It is `new` for a call of a type, such as `Integer('1')` or `Array[String]($a)`.
  Symbol name;
  /// The receiver of a method call, or the type that is called: in both cases the first argument. Otherwise null.
  const Node* receiver = nullptr;
  Nodes arguments;                             ///< Without the receiver.
  const Lambda* lambda = nullptr;              ///< May be null.
  mutable const Function* function = nullptr;  ///< What the name stands for, once it has been found.
};

/// Every body is a Block, perhaps an empty one. Its value is that of its last statement, or undef.
struct Block : NodeOf<NodeKind::Block> {
  Nodes statements;
};

struct If : NodeOf<NodeKind::If> {
  bool negated = false;  ///< `unless`
  const Node* test = nullptr;
  const Node* then = nullptr;
  const Node* otherwise = nullptr;  ///< A Block, an If for `elsif`, or null.
};

struct CaseOption {
  Nodes values;
  const Node* body;
};

struct Case : NodeOf<NodeKind::Case> {
  const Node* test = nullptr;
  std::span<const CaseOption> options;
};

struct Selector : NodeOf<NodeKind::Selector> {
  const Node* test = nullptr;
  std::span<const Entry> entries;
};

enum class AttributeOperator : uint8_t {
  Set,     ///< `name => value`
  Append,  ///< `name +> value`
  Splat,   ///< `* => value`; the name is empty.
};

struct Attribute {
  Symbol name;
  AttributeOperator op;
  const Node* value;
  Location location;
};
using Attributes = std::span<const Attribute>;

struct ResourceBody {
  const Node* title;
  Attributes attributes;
};

enum class ResourceForm : uint8_t { Regular, Virtual, Exported };

/// Located at the type, or at the `@` before it. The resources of all its bodies get that one line in the catalog.
struct Resource : NodeOf<NodeKind::Resource> {
  ResourceForm form = ResourceForm::Regular;
  const Node* type = nullptr;  ///< Any expression; the BareWord `class` in `class { 'a': }`.
  std::span<const ResourceBody> bodies;
};

/// `File { mode => '0644' }`
struct ResourceDefaults : NodeOf<NodeKind::ResourceDefaults> {
  const Node* type = nullptr;  ///< A TypeReference.
  Attributes attributes;
};

/// `File['/a'] { mode => '0644' }`
struct ResourceOverride : NodeOf<NodeKind::ResourceOverride> {
  const Node* resources = nullptr;  ///< An Access.
  Attributes attributes;
};

/// `File <| query |> { attributes }`
struct Collector : NodeOf<NodeKind::Collector> {
  bool exported = false;
  const TypeReference* type = nullptr;
  /// Null if empty. Made of Operations (and, or, ==, !=), Parenthesized, and lone variables, words and literals.
  const Node* query = nullptr;
  Attributes attributes;
};

/// The text between the tags of a template.
struct RenderText : NodeOf<NodeKind::RenderText> {
  Value text;
};

/// The base of the definitions that have a name and parameters.
struct NamedDefinition : Node {
  static constexpr bool matches(NodeKind other) {
    return other >= NodeKind::ClassDefinition && other <= NodeKind::FunctionDefinition;
  }
  Symbol name;  ///< With the names of the classes around it, and without a leading `::`.
  Parameters parameters;
  const Node* body = nullptr;
};

struct ClassDefinition : NodeOf<NodeKind::ClassDefinition, NamedDefinition> {
  Symbol parent;  ///< As written, so perhaps with capitals or a leading `::`. Empty if there is none.
};

struct DefinedType : NodeOf<NodeKind::DefinedType, NamedDefinition> {};

struct FunctionDefinition : NodeOf<NodeKind::FunctionDefinition, NamedDefinition> {
  const Node* return_type = nullptr;  ///< May be null.
};

struct NodeDefinition : NodeOf<NodeKind::NodeDefinition> {
  Nodes hosts;  ///< Literals: strings, regexps and default.
  const Node* body = nullptr;
};

/// `type Name = ...`. As in Puppet, `= { ... }` has become `Object[{ ... }]`, `= Parent { ... }` has become
/// `Object[{ ..., parent => Parent }]`, and `= TypeSet { ... }` has become `TypeSet[{ ... }]`.
struct TypeAlias : NodeOf<NodeKind::TypeAlias> {
  Symbol name;  ///< As written.
  Symbol key;   ///< In lower case, without a leading `::`.
  const Node* type = nullptr;
};

/// `type Runtime[ruby, 'A'] = B`
struct TypeMapping : NodeOf<NodeKind::TypeMapping> {
  const Node* runtime_type = nullptr;
  const Node* mapping = nullptr;
};

}  // namespace bunraku::ast
