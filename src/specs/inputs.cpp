#include "specs/inputs.h"

#include "support/packing.h"

namespace bunraku::specs {

std::string SuiteInputs::to_bytes() const {
  const auto listed = [](const Inputs& inputs) { return std::vector(inputs.begin(), inputs.end()); };
  std::string bytes = packed(listed(common));
  for (const auto& [file, inputs] : by_file) bytes += packed(file, listed(inputs));
  return bytes;
}

SuiteInputs SuiteInputs::from_bytes(std::string_view bytes) {
  Unpacker in(bytes);
  const auto next_inputs = [&] {
    const auto list = in.get<std::vector<std::string>>();
    return Inputs(list.begin(), list.end());
  };
  SuiteInputs all{.common = next_inputs()};
  while (!in.done()) {
    Inputs& inputs = all.by_file[in.get<std::string>()];
    inputs = next_inputs();
  }
  return all;
}

void InputCollector::add(Input input, std::string_view subject, bool /*lasting*/) {
  if (input == Input::Entry) return add(Input::Contents, subject.substr(subject.rfind('\0') + 1), false);
  if (input == Input::DataFile) input = Input::Contents;
  if (is_about_path(input)) found.common.insert(static_cast<char>(input) + std::string(subject));
}

}  // namespace bunraku::specs
