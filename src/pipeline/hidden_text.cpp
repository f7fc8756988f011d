#include "pipeline/hidden_text.h"

#include <string>
#include <vector>

#include "hiera/decrypted_text.h"
#include "store/report_censor.h"
#include "support/redactor.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku {
namespace {

StringSet& hidden_texts() {
  static auto* const texts = new StringSet();
  return *texts;
}

bool is_ordinary_word(std::string_view text) {
  constexpr size_t kLongestWord = 7;
  return text.size() <= kLongestWord && (consists_of(text, is_alpha) || is_numeral(text));
}

}  // namespace

void hide_decrypted_text(std::string_view text) {
  constexpr size_t kShortestHidden = 4;
  if (!hidden_texts().emplace(text).second) return;
  for (const std::string& form : hiera::derived_forms(text)) {
    if (trim(form).size() < kShortestHidden) continue;
    for (Redactor* secrets : {&known_secrets(), &decrypted_secrets()}) {
      is_ordinary_word(trim(form)) ? secrets->add_word(form) : secrets->add(form);
    }
  }
}

Value without_hidden_text(const Value& report) {
  std::vector<hiera::Decrypted> values;
  for (const std::string& text : hidden_texts()) values.push_back({.text = text});
  return censor_report(report, values);
}

}  // namespace bunraku
