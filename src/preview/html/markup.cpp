#include "preview/html/markup.h"

#include "support/printable.h"

namespace bunraku::html {

Html Html::embedded(std::string_view source) {
  Html made;
  made.source_ = source;
  return made;
}

Html& Html::operator+=(const Html& more) {
  source_ += more.source_;
  return *this;
}

void Html::add_text(std::string_view text) {
  for (const char c : printable_lines(text, "")) {
    switch (c) {
      case '&': source_ += "&amp;"; break;
      case '<': source_ += "&lt;"; break;
      case '>': source_ += "&gt;"; break;
      case '"': source_ += "&quot;"; break;
      default: source_ += c;
    }
  }
}

void Html::fill(std::string_view pattern, std::initializer_list<Html> parts) {
  for (const Html& part : parts) {
    const size_t place = pattern.find("{}");
    source_.append(pattern.substr(0, place)).append(part.source_);
    pattern.remove_prefix(place + 2);
  }
  source_ += pattern;
}

}  // namespace bunraku::html
