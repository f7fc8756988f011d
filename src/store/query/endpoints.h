#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/query/syntax.h"

// What each path below /pdb/query/v4 asks for.
namespace bunraku::pql {

/// A route such as `nodes`.
struct Collection {
  enum class Answer : uint8_t { Rows, Names, EventCounts, AggregateEventCounts, ReportPart };

  std::string_view path;
  std::string_view entity;
  /// The fields that the next steps of the path give values to. The last of them may have slashes in it.
  std::string_view first_key;
  std::string_view second_key;
  /// If there is one, `first_key` names a single such thing, and a further step is one of its `children`.
  std::string_view noun;
  std::string_view children;   ///< With spaces between.
  std::string_view child_key;  ///< The field by which a child names its parent.
  bool with_inactive = false;
  Answer answer = Answer::Rows;
};

/// Something that a path names, and that must exist.
struct Named {
  const Collection* collection;
  std::string name;

  Query query(const std::vector<std::string_view>& columns) const;
};

struct Endpoint {
  const Collection* collection = nullptr;  ///< Null for the root.
  std::vector<Named> parents;
  std::optional<Named> single;  ///< Set if the answer is one object.
  std::vector<Condition> restrictions;
  bool with_inactive = false;

  /// The names of its parameters, with spaces between.
  std::string parameters() const;
};

/// `path` is what follows /pdb/query/v4, decoded. Nothing if there is no such route.
std::optional<Endpoint> find_endpoint(std::string_view path);

}  // namespace bunraku::pql
