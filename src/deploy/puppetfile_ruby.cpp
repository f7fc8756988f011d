#include <algorithm>

#include "deploy/puppetfile_calls.h"
#include "environment/own_runtime.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/process.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// The start of the text on the line that `origin` gives. A call in a file that the Puppetfile loaded has that file.
Location evaluated_location(const Value& origin, uint32_t file, const std::string& path) {
  const auto number = static_cast<int>(origin.get("line").integer_or(1));
  if (const std::string other = origin.get("file").string_or(); !other.empty() && other != path) {
    return location_at_line(other, number);
  }
  const std::string_view text = source_text(file);
  size_t offset = 0;
  for (int i = 1; i < number && text.find('\n', offset) < text.size() - 1; ++i) offset = text.find('\n', offset) + 1;
  return {file, static_cast<uint32_t>(std::min(text.find_first_not_of(" \t", offset), text.size()))};
}

PuppetfileCall::Argument evaluated_argument(const Value& data, Location location) {
  using enum PuppetfileCall::Argument::Type;
  PuppetfileCall::Argument argument{Other, data.get("text").string_or(), data.get("key").string_or(), location};
  const std::string type = data.get("type").string_or();
  if (type == "NilClass") argument.type = Nil;
  if (type == "String") argument.type = String;
  if (type == "Symbol") argument.type = Symbol;
  return argument;
}

}  // namespace

std::vector<PuppetfileCall> evaluate_calls(uint32_t file, const std::string& path) {
  const std::string ruby = own_runtime_path("bin/ruby").value_or("ruby");
  if (!which(ruby)) {
    throw Error("puppetfile-needs-ruby",
                "this Puppetfile holds more than plain declarations, and Ruby is not installed")
        .at({file, 0});
  }
  const ProcessResult result = run_process(
      {ruby, "-EUTF-8", "-r", data_path("ruby/bunraku/puppetfile.rb"), "-e", "Bunraku::Puppetfile.main", "--", path},
      {.input = std::string(source_text(file)), .errors = Stream::Inherit});
  if (result.output.empty()) {
    throw Error("puppetfile-failed", "Ruby ended with status {} while running this", result.status).at({file, 0});
  }
  const Value answer = parse_json(result.output, "Ruby's answer");
  if (const Value failure = answer.get("failure"); failure.is_hash()) {
    throw Error("puppetfile-failed", "{}", failure.get("message").string_or())
        .at(evaluated_location(failure, file, path));
  }
  std::vector<PuppetfileCall> calls;
  for (const Value& data : answer.get("calls").array_or_empty()) {
    PuppetfileCall call{data.get("name").string_or(), {}, evaluated_location(data, file, path)};
    for (const Value& argument : data.get("arguments").array_or_empty()) {
      call.arguments.push_back(evaluated_argument(argument, call.location));
    }
    calls.push_back(std::move(call));
  }
  return calls;
}

}  // namespace bunraku
