#include "doctor/findings.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::doctor {
namespace {

auto identity_of(const Finding& finding) {
  return std::tie(finding.effect, finding.location.file, finding.location.line, finding.message);
}

template <class OneFinding>
auto packed_members(OneFinding& finding) {
  return std::tie(finding.effect, finding.kind, finding.message, finding.location.file, finding.location.line,
                  finding.advice);
}

}  // namespace

preview::FileLine file_line(Location location) {
  return {std::string(location.path()), static_cast<uint32_t>(location.line())};
}

void Findings::add(Finding finding) {
  Finding* same = find_where(findings_, [&](const Finding& one) { return identity_of(one) == identity_of(finding); });
  if (same == nullptr) return findings_.push_back(std::move(finding));
  same->environments.insert(same->environments.end(), finding.environments.begin(), finding.environments.end());
  sort_unique(same->environments);
}

void each_match_in_file(const std::string& path, std::string_view pattern,
                        FunctionRef<void(std::string_view, const preview::FileLine&)> visit) {
  const std::string text = utf8::scrub(read_file(path));
  uint32_t line = 1;
  size_t counted = 0;
  Regex::get(pattern).each_match(text, [&](const Match& match) {
    line += std::ranges::count(std::string_view(text).substr(counted, match.begin() - counted), '\n');
    counted = match.begin();
    visit(match.group(1).value_or(""), {path, line});
  });
}

bool Findings::attempt(std::string_view kind, const std::string& file, std::string_view advice,
                       FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    Location origin = error.location();
    std::vector<std::string> hints;
    for (const auto& [text, location] : error.notes()) {
      if (!origin.known()) origin = location;
      if (!location.known()) hints.emplace_back(without_suffix(text, "?"));
    }
    hints.emplace_back(advice);
    const std::string_view message = trim(error.message());
    add({.kind = std::string(kind),
         .message = std::string(message.substr(0, message.find('\n'))),
         .location = origin.path().empty() ? preview::FileLine{file} : file_line(origin),
         .advice = join(hints, "; ")});
    return false;
  }
}

std::string Findings::pack() const {
  std::string bytes;
  for (const Finding& finding : findings_) bunraku::pack(bytes, packed_members(finding));
  return bytes;
}

void Findings::add_packed(std::string_view bytes, const std::string& environment, const std::string& directory) {
  const std::string prefix = directory + "/";
  for (Unpacker in(bytes); !in.done();) {
    Finding finding;
    in.read(packed_members(finding));
    if (!directory.empty() && finding.location.file.starts_with(prefix)) {
      finding.location.file.erase(0, prefix.size());
      finding.message = replace_all(finding.message, prefix, "");
      finding.environments = {environment};
    }
    add(std::move(finding));
  }
}

std::vector<Finding> Findings::sorted() const {
  std::vector<Finding> all = findings_;
  std::ranges::sort(all, {}, identity_of);
  return all;
}

}  // namespace bunraku::doctor
