#include "preview/problem.h"

#include "preview/encrypted_values.h"
#include "preview/secrecy.h"
#include "support/invisible.h"
#include "support/text.h"

namespace bunraku::preview {

void Problem::add_to(Hash& data) const {
  data.set("kind", json_text(name)).set("message", json_text(message));
  location.add_to(data).set("details", array_from(details, json_text));
}

void Problem::conceal_derived(const Problem* control, const Array& secrets) {
  const Secrecy secrecy(secrets);
  const std::string innocent = control != nullptr ? control->message + " " + join(control->details, " ") : "";
  const auto conceal = [&](std::string& text) {
    text = secrecy.conceal(std::string_view(text));
    if (control != nullptr) text = without_derived_words(text, innocent);
  };
  conceal(message);
  for (std::string& detail : details) conceal(detail);
}

Problem problem_of(const Error& error, const CodeTree& tree, const Array& secrets) {
  const Secrecy secrecy(secrets);
  const auto shown = [&](std::string_view text) { return tree.relative(secrecy.conceal(text)); };
  Problem problem{.name = std::string(error.name())};
  Location origin = error.location();
  const auto add_lines = [&](std::string_view text) {
    const std::string shortened = shown(text);
    for (const std::string_view line : split(shortened, "\n")) problem.details.emplace_back(line);
  };
  // What Ruby raises may run to several lines.
  const std::string message = shown(trim(error.message()));
  const size_t first_end = std::min(message.find('\n'), message.size());
  problem.message = message.substr(0, first_end);
  add_lines(without_prefix(message.substr(first_end), "\n"));
  add_lines(origin.excerpt());
  add_lines(blame_invisible_character(error));
  for (const auto& [text, location] : error.notes()) {
    add_lines(location.path().empty() ? text : fmt::format("{} ({})", text, tree.relative(location).describe()));
    if (!origin.known()) origin = location;
  }
  problem.location = tree.relative(origin);
  return problem;
}

Error error_of(const WorkerPool::Outcome& outcome, std::string_view subject) {
  using enum WorkerPool::Ending;
  if (outcome.error) return *outcome.error;
  if (outcome.ending == OutOfMemory) return {"out-of-memory", "{} {}", subject, outcome.text};
  if (outcome.ending == TimedOut)
    return Error(errors::kTimedOut, "{} {} (timed out)", subject, outcome.text).note("--timeout gives it longer");
  return Error("crashed", "{} {}", subject, outcome.text).note("--verbose shows what it printed");
}

void pack(std::string& out, const Problem& problem) {
  out += packed(problem.name, problem.message, problem.location.file, problem.location.line, problem.details);
}

Problem unpack_problem(Unpacker& in) {
  Problem problem;
  in.read(problem.name, problem.message, problem.location.file, problem.location.line, problem.details);
  return problem;
}

}  // namespace bunraku::preview
