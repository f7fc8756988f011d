#include "catalog/catalog.h"

#include <sys/random.h>

#include <array>

#include "support/error.h"

namespace bunraku {

std::string CatalogResource::reference() const {
  std::string text;
  text.reserve(type.view().size() + title.size() + 2);
  text.append(type.view()).append(1, '[').append(title).push_back(']');
  return text;
}

const Value* CatalogResource::find(std::string_view name) const {
  for (const CatalogParameter& parameter : parameters) {
    if (parameter.name == name) return &parameter.value;
  }
  return nullptr;
}

void CatalogResource::set(Symbol name, Value value) {
  for (CatalogParameter& parameter : parameters) {
    if (parameter.name == name) {
      parameter.value = std::move(value);
      return;
    }
  }
  parameters.push_back({name, std::move(value)});
}

ResourceId Catalog::add(CatalogResource resource) {
  resources.push_back(std::move(resource));
  return static_cast<ResourceId>(resources.size() - 1);
}

std::string new_uuid() {
  std::array<uint8_t, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw system_failure("read", "random bytes");
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", bytes[i]);
  }
  return text;
}

}  // namespace bunraku
