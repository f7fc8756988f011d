#include "classify/pieces.h"

#include "classify/config.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

constexpr int kDeepestReference = 100;

class PieceParser {
 public:
  PieceParser(std::string_view text, const Config& config)
      : rest_(text),
        config_(config),
        escape_(config.escape_character),
        reference_(config.reference_sentinels),
        query_(config.export_sentinels) {}

  std::vector<Piece> parse() {
    std::vector<Piece> pieces;
    // reclass halves a doubled escape before a closing mark only where no other text precedes it.
    bool after_text = false;
    while (!rest_.empty()) {
      if (take(reference_.open)) {
        pieces.push_back(read_reference(1));
      } else if (take(query_.open)) {
        pieces.push_back(read_query());
      } else if (!take_escape(reference_.open, pieces) && !take_escape(query_.open, pieces) &&
                 (after_text || (!take_doubled(reference_.close, pieces) && !take_doubled(query_.close, pieces)))) {
        take_byte(pieces);
        after_text = true;
        continue;
      }
      after_text = false;
    }
    return pieces;
  }

 private:
  bool take(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  static void add_literal(std::vector<Piece>& pieces, std::string_view text) {
    if (pieces.empty() || pieces.back().sort != Piece::Sort::Literal) pieces.emplace_back();
    pieces.back().text += text;
  }

  void take_byte(std::vector<Piece>& pieces) {
    add_literal(pieces, rest_.substr(0, 1));
    rest_.remove_prefix(1);
  }

  /// Two escapes before `mark` are one escape, and leave the mark its meaning.
  bool take_doubled(const std::string& mark, std::vector<Piece>& pieces) {
    if (!rest_.starts_with(escape_) || !rest_.starts_with(escape_ + escape_ + mark)) return false;
    rest_.remove_prefix(2 * escape_.size());
    add_literal(pieces, escape_);
    return true;
  }

  bool take_escape(const std::string& mark, std::vector<Piece>& pieces) {
    if (take_doubled(mark, pieces)) return true;
    if (!rest_.starts_with(escape_) || !take(escape_ + mark)) return false;
    add_literal(pieces, mark);
    return true;
  }

  Error malformed(std::string_view problem, const Config::Brackets& marks) const {
    return Error("inventory-bad-reference", "a {} here {}", marks.open, problem)
        .note(fmt::format("for the characters themselves, write {}{}", escape_, marks.open));
  }

  Piece read_reference(int depth) {
    if (depth > kDeepestReference) {
      throw Error("inventory-too-deep", "references nest more than {} deep here", kDeepestReference);
    }
    Piece piece{.sort = Piece::Sort::Reference};
    while (!take(reference_.close)) {
      if (rest_.empty()) throw malformed("is not closed", reference_);
      if (take(reference_.open)) {
        piece.inner.push_back(read_reference(depth + 1));
      } else if (!take_escape(reference_.open, piece.inner) && !take_escape(reference_.close, piece.inner)) {
        take_byte(piece.inner);
      }
    }
    if (piece.inner.empty()) throw malformed("names no parameter", reference_);
    if (piece.inner.size() == 1 && piece.inner.front().sort == Piece::Sort::Literal) {
      piece.text = std::move(piece.inner.front().text);
      piece.path = split_path(piece.text, config_.delimiter);
      piece.inner.clear();
    }
    return piece;
  }

  Piece read_query() {
    std::vector<Piece> words(1);
    while (!take(query_.close)) {
      if (rest_.empty()) throw malformed("is not closed", query_);
      if (!take_escape(query_.close, words)) take_byte(words);
    }
    return {.sort = Piece::Sort::Query, .query = std::make_shared<const Query>(Query::parse(words[0].text, config_))};
  }

  std::string_view rest_;
  const Config& config_;
  const std::string& escape_;
  const Config::Brackets& reference_;
  const Config::Brackets& query_;
};

}  // namespace

bool has_sentinels(std::string_view text, const Config& config) {
  return contains(text, config.reference_sentinels.open) || contains(text, config.export_sentinels.open);
}

std::vector<Piece> parse_pieces(std::string_view text, const Config& config) {
  return PieceParser(text, config).parse();
}

}  // namespace bunraku::inventory
