#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

// HTML for `diff --html` and the console. Only a literal in our own source can be markup; every string is text.
//
//     Html item = markup(R"(<li title="{}">{}</li>)", title, markup("<b>{}</b>", count));
namespace bunraku::html {

/// The colours and type that the pages share: base.css.
extern const std::string_view kBaseStyle;

/// A literal with `Places` times `{}`. A place must be between tags, or within an attribute's double quotes.
template <size_t Places>
struct Pattern {
  consteval Pattern(const char* literal) : text(literal) {
    size_t found = 0;
    for (size_t at = text.find("{}"); at != std::string_view::npos; at = text.find("{}", at + 2)) ++found;
    if (found != Places) places_and_arguments_differ();
  }
  static void places_and_arguments_differ();

  std::string_view text;
};

class Html {
 public:
  Html() = default;
  /// Escaped, and with what could steer the display spelt out as by `printable`. Line ends and tabs stay.
  template <std::convertible_to<std::string_view> Text>
  Html(const Text& text) {
    add_text(text);
  }
  template <std::integral Number>
    requires(sizeof(Number) > 1)
  Html(Number number) : source_(std::to_string(number)) {}
  /// For a style sheet or a script that is part of the program.
  static Html embedded(std::string_view source);

  template <class... Parts>
  Html& add(Pattern<sizeof...(Parts)> pattern, const Parts&... parts) {
    fill(pattern.text, {Html(parts)...});
    return *this;
  }
  Html& operator+=(const Html& more);

  bool empty() const { return source_.empty(); }
  const std::string& source() const { return source_; }

 private:
  void add_text(std::string_view text);
  void fill(std::string_view pattern, std::initializer_list<Html> parts);

  std::string source_;
};

template <class... Parts>
Html markup(Pattern<sizeof...(Parts)> pattern, const Parts&... parts) {
  Html made;
  made.add(pattern, parts...);
  return made;
}

inline Html operator+(Html first, const Html& second) { return std::move(first += second); }

}  // namespace bunraku::html
