#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku {

/// Which of Puppet's types a Type is. The comments say which of its Parts are in use; the rest stay empty.
enum class Sort : uint8_t {
  Any,
  Unit,  ///< Accepts, and is accepted by, everything.
  Undef,
  Default,
  Scalar,
  ScalarData,
  Boolean,  ///< values: the one value allowed, if any.
  Numeric,
  Integer,    ///< low, high.
  Float,      ///< low, high.
  Timespan,   ///< low, high.
  Timestamp,  ///< low, high.
  String,     ///< The size; or in values, the one string allowed.
  Enum,       ///< values: sorted strings; ignore_case.
  Pattern,    ///< values: regexps.
  Regexp,     ///< values: the one regexp allowed, if any.
  Binary,
  SemVer,  ///< values: ranges.
  SemVerRange,
  Uri,         ///< values: a hash of constraints on the parts, if any.
  Collection,  ///< The size.
  Array,       ///< The size; types: the element's.
  Hash,        ///< The size; types: the key's and the value's.
  Tuple,       ///< The size; types: the last one repeats.
  Struct,      ///< values: the member names; types: for each member, the key's and the value's.
  Variant,     ///< types.
  Optional,    ///< types: the one wrapped, if any.
  NotUndef,    ///< Likewise.
  Type,        ///< Likewise.
  Sensitive,   ///< Likewise.
  Iterable,    ///< Likewise.
  Iterator,    ///< Likewise.
  Init,        ///< Likewise; values: further arguments to `new`.
  Callable,    ///< types: the parameters (a Tuple), the block and the result. Each may be null.
  CatalogEntry,
  Resource,   ///< low: the type's name; high: the title.
  Class,      ///< high: the title.
  Runtime,    ///< values: the runtime and the name, if given.
  Reference,  ///< values: the source of a type that could not be resolved.
  Object,     ///< An ObjectType (value/object.h).
  TypeSet,    ///< A TypeSet (value/types/type_set.h).
  Alias,      ///< An AliasType (value/types/alias.h).
};

class Type;
using TypeRef = Ref<const Type>;

/// A type of Puppet's language, which is also a value. References to resources and classes are types too.
class Type : public Rich {
 public:
  static constexpr Kind kKind = Kind::Type;

  struct Parts {
    Value low = {};  ///< Bounds are undef where there is none.
    Value high = {};
    std::vector<TypeRef> types = {};
    Array values = {};
    bool sized = false;  ///< Whether a size was given; if so, `low` and `high` hold it.
    bool ignore_case = false;
    bool plain_reference = false;
  };

  /// Checks nothing: build types with the functions in `types`, or with `parameterize`.
  Type(Sort sort, Parts parts);
  ~Type() override;

  Sort sort() const { return sort_; }
  bool is(Sort sort) const { return sort_ == sort; }
  const Parts& parts() const { return parts_; }
  /// The type at `index` of the parts, or null if there is none.
  const Type* inner(size_t index = 0) const {
    return index < parts_.types.size() ? parts_.types[index].get() : nullptr;
  }
  /// Without parameters: "Integer", "Resource", or an alias's or Object type's own name.
  virtual std::string_view name() const;
  /// What an alias stands for, through any further aliases; any other type is itself. Evaluates a definition that
  /// is still pending, and throws Error if that is invalid.
  virtual const Type& resolved() const { return *this; }

  /// Allocates nothing for the usual types.
  bool instance(const Value& value) const;
  /// Whether every instance of `other` is an instance of this: Puppet's `this >= other`.
  bool assignable(const Type& other) const;

  /// For a Resource or Class: "Apache::Vhost" or "Class". Empty for plain `Resource`.
  std::string_view resource_type() const;
  /// For a Resource or Class: a String, or undef for `File` or `Class` alone.
  const Value& title() const { return parts_.high; }
  bool is_resource_or_class() const { return is(Sort::Resource) || is(Sort::Class); }
  /// Whether this names one resource or class.
  bool is_reference() const { return is_resource_or_class() && !title().is_undef(); }
  /// A Resource or Class as it is after passing through a resource's parameter. It is the same type, but its string,
  /// in catalogs too, has no quotes: File[/a], Class[A::B].
  TypeRef as_plain_reference() const;
  bool is_plain_reference() const { return parts_.plain_reference; }

  Kind kind() const override { return kKind; }
  /// Sameness of structure. Puppet's `==` on types is assignability both ways, which is `equivalent`.
  bool equals(const Rich& other) const override;
  bool equivalent(const Type& other) const { return equals(other) || (assignable(other) && other.assignable(*this)); }
  size_t hash_code() const override;
  /// Ruby's `to_s`: an alias that is the whole type shows its definition, as in "Port = Integer[1, 65535]".
  std::string to_string() const override;
  /// As one writes the type in code: aliases appear by name.
  std::string to_source() const;

 private:
  Sort sort_;
  Parts parts_;
};

/// Finds what is not built in. The compiler implements it.
class TypeResolver {
 public:
  virtual ~TypeResolver() = default;
  /// The alias, Object type or resource type with this name (as written, less any leading `::`); null if none.
  virtual TypeRef find_type(std::string_view name) = 0;
  /// The type that `text` writes. Implement it as `return parse_type(text, this)` (syntax/type_expression.h).
  virtual TypeRef parse(std::string_view text) = 0;
};

namespace types {

/// The type of this sort without parameters. It lasts as long as the process.
const TypeRef& plain(Sort sort);
const TypeRef& data();
const TypeRef& rich_data();
/// A built-in type by name, in any case: `Integer`, `Data`, `Deferred`. Null for other names, `File` among them.
TypeRef core(std::string_view name);
std::vector<std::string> core_names();

/// `type_name` may be in any case. `title` is a String, or undef for the resource type itself.
TypeRef resource(std::string_view type_name, Value title = {});
/// `name` is kept as given, and must have no leading `::`.
TypeRef class_reference(std::string_view name);

TypeRef integer(std::optional<int64_t> low, std::optional<int64_t> high);
TypeRef exact_string(Value text);
TypeRef array_of(TypeRef element);
TypeRef hash_of(TypeRef key, TypeRef value);
/// Optional, NotUndef, Type, Sensitive, Iterable or Iterator of `inner`.
TypeRef wrap(Sort sort, TypeRef inner);
TypeRef variant(std::vector<TypeRef> choices);
/// The type of a block. A null parameter is untyped; `most` is absent if the last one repeats; `result` may be null.
TypeRef callable(std::vector<TypeRef> parameters, size_t least, std::optional<size_t> most, TypeRef result = {});

}  // namespace types

/// `base[arguments]`: a type, or an array of them for `File['a', 'b']` or `Class[a, b]`. The caller deals with
/// `File['/a']['owner']`. Throws Error, without a location.
Value parameterize(const Type& base, std::span<const Value> arguments);

// The three fidelities of the `type` function.
TypeRef infer_detailed(const Value& value);
TypeRef infer_reduced(const Value& value);
TypeRef infer_generalized(const Value& value);
/// Without the ranges, sizes and strings that tie it to particular values.
TypeRef generalize(const Type& type);
/// The narrowest plain type that accepts both.
TypeRef common_type(const Type& a, const Type& b);
/// The name of the value's type, such as "String" or "Deferred", for messages.
std::string_view type_name_of(const Value& value);

/// Whether a block that takes from `least` to `most` (SIZE_MAX: any number of) arguments suits `expected`, a Callable
/// or an Optional one. This is the quick test; for typed parameters use `expected.assignable(*types::callable(...))`.
bool accepts_block_arity(const Type& expected, size_t least, size_t most);

/// Why `value` is not an `expected`, as the rest of a sentence whose subject the caller gives:
/// "expects an Integer value, got String", "entry 'port' expects ...". Shows nothing that is Sensitive.
std::string describe_mismatch(const Type& expected, const Value& value);
/// Throws Error "type-mismatch" with the message "SUBJECT expects ...", unless `value` is an `expected`.
void assert_instance(const Type& expected, const Value& value, std::string_view subject);

}  // namespace bunraku
