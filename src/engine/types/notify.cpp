#include "engine/attributes.h"
#include "engine/types/native_types.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

class MessageProperty final : public Property {
 public:
  MessageProperty(Resource& notify, Value message, bool with_path)
      : Property(notify, Symbol("message"), absent(), std::move(message)), with_path_(with_path) {}

  bool managed() override { return desired_.truthy(); }
  bool in_sync() override { return false; }

  void sync() override {
    std::string message = desired_.is_array() ? join(strings_of(desired_), " ") : ruby_to_s(desired_);
    if (sensitive()) message = "Sensitive [value redacted]";
    if (with_path_) {
      resource_.log(resource_.log_level(), std::move(message), name_);
    } else {
      log::write({.level = resource_.log_level(), .message = std::move(message)});
    }
  }

 private:
  bool with_path_;
};

class Notify final : public Resource {
 public:
  Notify(ResourceType& type, const CatalogResource& declaration) : Resource(type, declaration) {
    if (const Value* message = declaration.find("message")) written_ = *message;
  }

  void configure() override {
    with_path_ = choice(*this, "withpath") == "true";
    if (is_sensitive("name") && declared("message").is_undef()) mark_sensitive("message");
  }

  Value get(std::string_view attribute) override {
    Value value = declared(attribute);
    if (attribute != "message") return value;
    // An array offers a property alternatives, of which the first is used.
    if (value.is_array()) return value.as_array().empty() ? Value() : value.as_array().front();
    return value.is_undef() ? Value::string(name()) : value;
  }

  CurrentState read() override {
    if (written_.is_string() && !is_byte_string(written_) && utf8::find_invalid(written_.as_string())) {
      reject(*this, "message", "it holds text that is not UTF-8");
    }
    CurrentState state;
    const Value message = written_.is(Kind::Type) ? written_ : get("message");
    state.properties.push_back(std::make_unique<MessageProperty>(*this, message, with_path_));
    return state;
  }

 private:
  /// The message while a reference or Binary in it was not yet a string.
  Value written_;
  bool with_path_ = false;
};

}  // namespace

constexpr TypeFactory kNotifyType = make_type<Notify>;

}  // namespace bunraku::engine
