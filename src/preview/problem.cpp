#include "preview/problem.h"

#include "preview/encrypted_values.h"
#include "preview/secrecy.h"
#include "preview/wording.h"
#include "support/invisible.h"
#include "support/text.h"

namespace bunraku::preview {

void Problem::add_to(Hash& data) const {
  data.set("kind", json_text(name)).set("message", json_text(message));
  set_place(data, file, line);
  Array lines;
  for (const std::string& detail : details) lines.push_back(json_text(detail));
  data.set("details", Value::array(std::move(lines)));
}

void Problem::conceal_derived(const Problem* control, const Array& secrets) {
  Secrecy secrecy;
  secrecy.add_all(Value::array(secrets));
  const std::string innocent = control != nullptr ? control->message + " " + join(control->details, " ") : "";
  const auto conceal = [&](std::string& text) {
    text = secrecy.conceal(std::string_view(text));
    if (control != nullptr) text = without_derived_words(text, innocent);
  };
  conceal(message);
  for (std::string& detail : details) conceal(detail);
}

Problem problem_of(const Error& error, const CodeTree& tree, const Array& secrets) {
  Secrecy secrecy;
  for (const Value& secret : secrets) secrecy.add_all(secret);
  const auto shown = [&](std::string_view text) { return tree.relative(secrecy.conceal(text)); };
  Problem problem{.name = std::string(error.name())};
  Location place = error.location();
  const auto add_lines = [&](std::string_view text) {
    const std::string shortened = shown(text);
    for (const std::string_view line : split(shortened, "\n")) problem.details.emplace_back(line);
  };
  // What Ruby raises may run to several lines.
  const std::string message = shown(trim(error.message()));
  const size_t first_end = std::min(message.find('\n'), message.size());
  problem.message = message.substr(0, first_end);
  add_lines(without_prefix(message.substr(first_end), "\n"));
  add_lines(place.excerpt());
  add_lines(blame_invisible_character(error));
  for (const auto& [text, location] : error.notes()) {
    add_lines(location.path().empty() ? text
                                      : fmt::format("{} ({})", text, place_text(location.path(), location.line())));
    if (!place.known()) place = location;
  }
  problem.file = tree.relative(place.path());
  problem.line = place.line();
  return problem;
}

Problem problem_of(const WorkerPool::Outcome& outcome, std::string_view subject) {
  const std::string message = fmt::format("{} {}", subject, outcome.text);
  switch (outcome.ending) {
    case WorkerPool::Ending::TimedOut:
      return {"timed-out", message + " (timed out)", "", 0, {"--timeout gives it longer"}};
    case WorkerPool::Ending::OutOfMemory: return {"out-of-memory", message};
    case WorkerPool::Ending::Crashed: return {"crashed", message, "", 0, {"--verbose shows what it printed"}};
    default: return {"internal-error", fmt::format("{} failed: {}", subject, outcome.text)};
  }
}

void pack(std::string& out, const Problem& problem) {
  out += packed(problem.name, problem.message, problem.file, problem.line, problem.details);
}

Problem unpack_problem(Unpacker& in) {
  Problem problem;
  in.read(problem.name, problem.message, problem.file, problem.line, problem.details);
  return problem;
}

}  // namespace bunraku::preview
