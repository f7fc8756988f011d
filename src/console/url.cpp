#include "console/url.h"

#include "console/console.h"
#include "support/ranges.h"

namespace bunraku::console {

Url::Url(std::string_view page, QueryFields fields) : page_(page), fields_(std::move(fields)) {
  std::erase_if(fields_, [](const auto& field) { return field.second.empty(); });
}

std::string Url::get(std::string_view name, std::string_view fallback) const {
  const auto* field = find_where(fields_, [&](const auto& one) { return one.first == name; });
  return field != nullptr ? field->second : std::string(fallback);
}

std::vector<std::string> Url::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : fields_) {
    if (key == name) values.push_back(value);
  }
  return values;
}

Url Url::with(std::string_view name, std::string_view value) const {
  QueryFields changed = fields_;
  std::erase_if(changed, [&](const auto& field) { return field.first == name; });
  changed.emplace_back(name, value);
  return Url(page_, std::move(changed));
}

std::string Url::text() const {
  return std::string(kRoot) + page_ + (fields_.empty() ? "" : "?") + encode_fields(fields_);
}

}  // namespace bunraku::console
