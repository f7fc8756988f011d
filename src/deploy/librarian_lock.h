#pragma once

#include <string>
#include <vector>

namespace bunraku {

/// One module in librarian-puppet's Puppetfile.lock.
struct LibrarianPin {
  std::string title;
  std::string version;
  std::string git;  ///< Empty for a Forge module, as are the next two.
  std::string ref;
  std::string commit;
  std::vector<std::string> dependencies;  ///< Their short names.
};

/// The Forge and git modules; none if the file is absent. Throws Error, with the line, for one that is malformed.
std::vector<LibrarianPin> read_librarian_lock(const std::string& path);

}  // namespace bunraku
