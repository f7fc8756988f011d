#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "classify/query.h"

namespace bunraku::inventory {

/// Part of a string that may hold references and queries.
struct Piece {
  enum class Sort : uint8_t { Literal, Reference, Query };

  Sort sort = Sort::Literal;
  /// A literal without its escapes, or what stands inside a reference if no other reference does.
  std::string text;
  Path path;                 ///< That reference's text, split.
  std::vector<Piece> inner;  ///< Of a reference that holds others.
  std::shared_ptr<const Query> query;
};

/// Whether `parse_pieces` could give anything but the text itself.
bool has_sentinels(std::string_view text, const Config& config);
/// No two literals follow each other. Throws Error, without a location, for a reference or query that is malformed.
std::vector<Piece> parse_pieces(std::string_view text, const Config& config);

}  // namespace bunraku::inventory
