#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "support/source.h"
#include "support/string_map.h"
#include "value/hocon.h"
#include "value/value.h"

namespace bunraku::hocon {

/// A value as written, before substitution.
struct Node {
  enum class Sort : uint8_t { Literal, Blank, Substitution, Concatenation, List, Object };
  /// Every definition of one key, the earliest first.
  using Definitions = std::vector<Node*>;

  Sort sort = Sort::Literal;
  Location location;
  Value value;                    ///< Literal.
  std::string text;               ///< Literal and Blank: what it adds to a concatenation.
  bool bare = false;              ///< Literal: a string without quotes.
  std::vector<std::string> keys;  ///< Substitution: the path. Object: its keys, in order.
  size_t inherited = 0;           ///< Substitution: how many of the keys lead to where its file was included.
  bool optional = false;          ///< Substitution.
  std::vector<Node*> parts;       ///< Concatenation and List.
  StringMap<Definitions> fields;  ///< Object.

  void define(const std::string& key, Node* definition) {
    Definitions& definitions = fields[key];
    if (definitions.empty()) keys.push_back(key);
    definitions.push_back(definition);
  }

  /// Adds the keys of another Object in their order, and the definitions of each in the opposite of theirs.
  void define_in_reverse(const Node& object) {
    for (const std::string& key : object.keys) {
      const Definitions& own = object.fields.at(key);
      std::for_each(own.rbegin(), own.rend(), [&](Node* definition) { define(key, definition); });
    }
  }
};

/// Owns the nodes of a document.
class Tree {
 public:
  Node* add(Node::Sort sort, Location location) {
    return &nodes_.emplace_back(Node{.sort = sort, .location = location});
  }

 private:
  std::deque<Node> nodes_;
};

/// The root Object of a registered source. Throws Error.
Node* parse(uint32_t file, Tree& tree, BareInclude bare);

}  // namespace bunraku::hocon
