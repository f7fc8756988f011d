#include "preview/why/derived_values.h"

#include <algorithm>

#include "preview/encrypted_values.h"
#include "preview/secrecy.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

void conceal_setting(Answer::Setting& setting, const Answer::Setting* control, const Secrecy& secrecy) {
  const auto holds_secret = [&](const Value& value) {
    const std::string json = to_json(value);
    return secrecy.conceal(std::string_view(json)) != json;
  };
  const auto have_same_value = [&](const Answer::Source& a, const Answer::Source& b) {
    return a.value == b.value && !(a.value && holds_secret(*a.value));
  };
  const bool derived = control == nullptr || control->value != setting.value || holds_secret(setting.value);
  if (derived) setting.value = Value::string("(Sensitive)");
  if (!derived && std::ranges::equal(setting.sources, control->sources, have_same_value)) return;
  for (Answer::Source& source : setting.sources) source.value.reset();
}

}  // namespace

void conceal_derived_values(Answer& answer, const Answer& control, const Array& secrets) {
  Secrecy secrecy;
  secrecy.add_all(Value::array(secrets));
  std::vector<std::string> innocent = control.remarks;
  innocent.insert(innocent.end(), {control.subject, control.failure});
  for (const auto* steps : {&control.chain, &control.others}) {
    for (const Answer::Step& step : *steps) innocent.push_back(step.what);
  }
  const auto conceal = [&, words = join(innocent, " ")](std::string& text) {
    text = without_derived_words(secrecy.conceal(std::string_view(text)), words);
  };
  for (auto* steps : {&answer.chain, &answer.others}) {
    for (Answer::Step& step : *steps) conceal(step.what);
  }
  for (std::string& remark : answer.remarks) conceal(remark);
  conceal(answer.subject);
  conceal(answer.failure);
  if (answer.setting) conceal_setting(*answer.setting, control.setting ? &*control.setting : nullptr, secrecy);
  for (Answer::Setting& attribute : answer.attributes) {
    const auto twin = std::ranges::find(control.attributes, attribute.name, &Answer::Setting::name);
    conceal_setting(attribute, twin != control.attributes.end() ? &*twin : nullptr, secrecy);
  }
}

}  // namespace bunraku::preview
