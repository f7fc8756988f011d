#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace bunraku {

/// Writes one YAML document with libyaml, which is what both Ruby and Python write with. Which scalars need quotes is
/// the caller's to say. Throws Error "yaml-unwritable".
class YamlEmitter {
 public:
  struct Options {
    bool unicode = true;       ///< Otherwise all but ASCII is escaped.
    bool start_marker = true;  ///< `---`
  };

  /// What is asked for; libyaml quotes further where the syntax needs it.
  enum class Style : uint8_t { Plain, SingleQuoted, DoubleQuoted, Literal };

  struct Scalar {
    std::string_view text;
    const char* tag = nullptr;
    /// Whether a reader gives it the right type without a tag, if it is plain and if it is in quotes.
    bool plain_implicit = false;
    bool quoted_implicit = false;
    Style style = Style::Plain;
  };

  explicit YamlEmitter(const Options& options);
  ~YamlEmitter();

  void scalar(const Scalar& scalar);
  /// `tag` may be null.
  void begin_sequence(const char* tag, bool flow = false);
  void end_sequence();
  void begin_mapping(const char* tag, bool flow = false);
  void end_mapping();
  /// Adds whole entries, each line with a newline before it, to a block mapping that has at least two. (Until then,
  /// libyaml holds back what it is given.) False, with nothing done, after a scalar that may have ended its line.
  bool add_entries(std::string_view lines);
  std::string finish();

 private:
  struct State;

  void emit(int initialized);

  std::unique_ptr<State> state_;
};

}  // namespace bunraku
