#include "deploy/librarian_lock.h"

#include "deploy/release.h"
#include "environment/lock_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// "puppetlabs/stdlib (4.4.0)".
void read_librarian_spec(std::string_view text, LibrarianPin& pin, Location location) {
  const size_t open = text.find(" (");
  pin.title = replace_all(text.substr(0, open), "/", "-");
  if (open != std::string_view::npos && text.ends_with(')'))
    pin.version = text.substr(open + 2, text.size() - open - 3);
  const bool sound =
      pin.git.empty() ? is_forge_name(pin.title) && VersionRange().includes(pin.version) : is_commit_id(pin.commit);
  if (!sound) throw Error("librarian-lock-invalid", "this does not pin a version or a commit").at(location);
}

}  // namespace

std::vector<LibrarianPin> read_librarian_lock(const std::string& path) {
  std::vector<LibrarianPin> pins;
  if (!is_file(path)) return pins;
  const std::string whole = read_text_file(path);
  std::string_view section;
  LibrarianPin source;
  int number = 0;
  for (const std::string_view line : split(whole, "\n")) {
    ++number;
    const std::string_view text = trim(line);
    const size_t indent = line.find_first_not_of(' ');
    if (text.empty()) continue;
    if (indent == 0) {
      section = text;
      source = {};
    }
    if (section != "FORGE" && section != "GIT") continue;
    if (text.starts_with("remote: ") && section == "GIT") source.git = without_prefix(text, "remote: ");
    if (text.starts_with("ref: ")) source.ref = without_prefix(text, "ref: ");
    if (text.starts_with("sha: ")) source.commit = without_prefix(text, "sha: ");
    if (indent == 4) read_librarian_spec(text, pins.emplace_back(source), location_at_line(path, number));
    if (indent == 6 && !pins.empty()) {
      pins.back().dependencies.push_back(short_module_name(text.substr(0, text.find(' '))));
    }
  }
  return pins;
}

}  // namespace bunraku
