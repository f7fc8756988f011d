#include "hiera/editing/edit.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <utility>

#include "hiera/editing/document.h"
#include "hiera/editing/edit_directory.h"
#include "hiera/editing/editor.h"
#include "hiera/eyaml_format.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/text.h"
#include "value/yaml.h"

namespace bunraku::eyaml {
namespace {

constexpr std::string_view kPreamble[] = {
    "# | Secrets are shown as DEC(1)::PKCS7[value]! and are encrypted when you save and quit.",
    "# | To add one, write DEC::PKCS7[value]! with no number. These two lines are not saved.",
};
constexpr std::string_view kKeptEditMark = "# An unsaved edit, in format 1,";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string with_preamble(std::string text) {
  const std::string_view newline = contains(text, "\r\n") ? "\r\n" : "\n";
  const size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return text.insert(start, fmt::format("{0}{2}{1}{2}", kPreamble[0], kPreamble[1], newline));
}

/// A replacement throughout the file may have changed its lines, so at the top they are known by their prefix.
std::string without_preamble(std::string text, std::string_view offered) {
  const size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (size_t count = 0; count < std::size(kPreamble); ++count) {
    const size_t end = text.find('\n', start);
    const std::string_view line = trim(std::string_view(text).substr(start, end - start));
    if (end == std::string::npos || !line.starts_with("# | ") || contains(offered, line)) break;
    text.erase(start, end + 1 - start);
  }
  for (const std::string_view line : kPreamble) {
    for (const std::string_view newline : {"\r\n", "\n"})
      text = replace_all(text, fmt::format("{}{}", line, newline), "");
  }
  return text;
}

void check_yaml(std::string_view text, std::string_view path) { parse_yaml(text, path, {.ruby_objects = true}); }

/// Writes through a link, and keeps the file's mode and group. Only root can keep its owner.
void replace_file(const std::string& path, std::string_view text) {
  const std::string real = real_path_of(path).value_or(absolute_path(path));
  struct stat status{};
  const bool exists = stat(real.c_str(), &status) == 0;
  const mode_t mask = umask(0);
  umask(mask);
  write_file_atomically(real, text, exists ? status.st_mode & 07777 : 0666 & ~mask, {.keep_owner = exists});
  if (exists && chown(real.c_str(), static_cast<uid_t>(-1), status.st_gid) != 0)
    log::warning(system_failure("keep the group of", real).message());
}

class Edit {
 public:
  Edit(std::string path, Cipher& cipher, const EditOptions& options)
      : path_(std::move(path)),
        cipher_(cipher),
        options_(options),
        original_(read_file_if_present(path_)),
        document_(path_, original_.value_or("---\n"), cipher),
        unedited_(options.decrypt ? document_.marked(true) : original_.value_or("---\n")),
        offered_(options.resume.empty() ? unedited_ : read_kept_edit()) {}

  void run() {
    // What would keep the edit from being saved must fail before the user has made it.
    check_keys();
    const std::string directory(parent_path(real_path_of(path_).value_or(absolute_path(path_))));
    if (access(directory.c_str(), W_OK) != 0 || (original_ && access(path_.c_str(), W_OK) != 0))
      throw system_failure("write", path_);

    if (options_.resume.empty() && entry_exists(path_ + ".unsaved"))
      log::warning(fmt::format("an earlier edit is kept in {}.unsaved", path_));
    const EditDirectory scratch([&](const std::string& left) { keep_edit(draft_in(left)); });
    const std::string draft = draft_in(scratch.path());
    write_all(create_file(draft, 0600).get(), options_.preamble ? with_preamble(offered_) : offered_, draft);
    try {
      edit_until_saved(draft);
    } catch (const Error&) {
      log::attempt([&] { keep_edit(draft); });
      throw;
    }
    if (!options_.resume.empty()) remove_file(options_.resume);
  }

 private:
  /// The ending tells editors how to highlight it.
  static std::string draft_in(const std::string& directory) { return join_path(directory, "decrypted.yaml"); }

  /// With keys of two pairs, neither would open the whole file afterwards.
  void check_keys() const {
    constexpr std::string_view kSample = "sample";
    const std::string envelope = cipher_.encrypt(kSample);
    if (unedited_ == original_.value_or(unedited_)) return;
    if (bool same = false; succeeds([&] { same = cipher_.decrypt(envelope) == kSample; }) && same) return;
    throw Error("eyaml-keys", "the public key does not belong to the private key that opens {}", path_)
        .note("to move the file to a new key, use recrypt");
  }

  std::string read_draft(const std::string& draft) const {
    const std::string text = read_file_if_present(draft).value_or("");
    return options_.preamble ? without_preamble(text, offered_) : text;
  }

  /// The last line of a kept edit. The edit replaces the whole file, so it must not be saved over another version.
  std::string origin_line() const {
    return fmt::format("{} of the file whose SHA-256 was {}", kKeptEditMark,
                       hex_digest(Digest::Algorithm::Sha256, original_.value_or("")));
  }

  std::string how_to_go_on(const std::string& kept) const {
    return fmt::format("read it with 'eyaml decrypt --file {}', and make it again in the file as it is now", kept);
  }

  void edit_until_saved(const std::string& draft) const {
    for (;;) {
      const ExitStatus status = run_editor(draft);
      if (!status.succeeded()) throw Error("eyaml-editor", "{} is unchanged: the editor {}", path_, status.describe());
      const std::string edited = read_draft(draft);
      if (edited == unedited_) return log::notice("No changes");
      if (log::attempt([&] { save(edited); })) return;
      if (options_.try_again == nullptr || !options_.try_again()) throw Error("eyaml-edit", "{} is unchanged", path_);
    }
  }

  void save(const std::string& edited) const {
    if (trim(edited).empty()) throw Error("eyaml-edit", "the edited file is empty");
    const std::string encrypted = document_.encrypt_marked(edited);
    // Blocks are also put in files that are not YAML.
    if (succeeds([&] { check_yaml(original_.value_or(""), path_); })) check_yaml(encrypted, path_);
    if (read_file_if_present(path_) != original_) throw Error("eyaml-edit", "{} changed during the edit", path_);
    replace_file(path_, encrypted);
  }

  /// As one block, since in a faulty edit nothing tells which parts are secret.
  void keep_edit(const std::string& draft) const {
    const std::string edited = read_draft(draft);
    if (trim(edited).empty() || edited == offered_) return;
    std::string kept = path_ + ".unsaved";
    for (int number = 2; entry_exists(kept); ++number) kept = fmt::format("{}.unsaved{}", path_, number);
    const std::string block = fmt::format("{}\n{}", string_form(cipher_.encrypt(edited)), origin_line());
    if (!log::attempt([&] { write_file_atomically(absolute_path(kept), block + "\n", 0600); })) {
      return log::warning("to go on with the edit, put this in a file and give that to --resume: " + block);
    }
    if (read_file_if_present(path_) != original_)
      return log::warning("the edit is kept, encrypted; " + how_to_go_on(kept));
    log::warning(fmt::format("the edit is kept, encrypted; go on with: eyaml edit --resume {} {}", kept, path_));
  }

  std::string read_kept_edit() const {
    const std::string text = read_file(options_.resume);
    const std::vector<hiera::EncryptedBlock> blocks = hiera::find_encrypted_blocks(text);
    if (blocks.size() != 1 || !contains(text, kKeptEditMark))
      throw Error("eyaml-edit", "{} is not an unsaved edit", options_.resume);
    if (!contains(text, origin_line())) {
      throw Error("eyaml-edit", "{} has changed since that edit began, and saving the edit would undo the change",
                  path_)
          .note(how_to_go_on(options_.resume));
    }
    return cipher_.decrypt(blocks[0].envelope);
  }

  std::string path_;
  Cipher& cipher_;
  const EditOptions& options_;
  std::optional<std::string> original_;
  Document document_;
  std::string unedited_;
  std::string offered_;
};

}  // namespace

void edit_file(const std::string& path, Cipher& cipher, const EditOptions& options) {
  // A core dump, ours or the editor's, would hold the plain text.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  Edit(path, cipher, options).run();
}

void recrypt_file(const std::string& path, Cipher& cipher) {
  const std::string original = read_file(path);
  replace_file(path, Document(path, original, cipher).recrypted());
}

}  // namespace bunraku::eyaml
