#include <algorithm>
#include <span>

#include "engine/attributes.h"
#include "engine/files/tree.h"
#include "engine/run.h"
#include "engine/types/file/file.h"
#include "engine/types/native_types.h"
#include "environment/setting_values.h"
#include "support/clock.h"
#include "support/glob.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

struct Unit {
  char letter;
  int64_t size;
};

constexpr Unit kAgeUnits[] = {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}, {'w', 604800}};
constexpr Unit kSizeUnits[] = {{'b', 1}, {'k', 1L << 10}, {'m', 1L << 20}, {'g', 1L << 30}, {'t', 1L << 40}};

/// A number and a word, of which only the first letter counts: "3d", "2weeks", "10".
std::optional<int64_t> quantity(const Resource& tidy, std::string_view attribute, std::span<const Unit> units,
                                char usual_letter) {
  const std::optional<std::string> written = optional_string(tidy, attribute);
  if (!written) return std::nullopt;
  const auto word = std::find_if_not(written->begin(), written->end(), is_digit);
  const std::optional<int64_t> number = integer_in(Value::string({written->begin(), word}));
  const char letter = word == written->end() ? usual_letter : to_lower(*word);
  std::string letters;
  for (const Unit& unit : units) {
    const bool fits = number && *number <= INT64_MAX / unit.size && std::all_of(word, written->end(), is_word);
    if (fits && unit.letter == letter) return *number * unit.size;
    letters += fmt::format("{}{}", letters.empty() ? "" : ", ", unit.letter);
  }
  reject_value(tidy, attribute, fmt::format("a whole number, and a unit ({}) or none", letters));
}

class Tidy final : public Resource {
 public:
  using Resource::Resource;

  void configure() override {
    path_ = expand_path(optional_string(*this, "path").value_or(title()));
    tree_ = {.links = {.run = &run()}, .most_files = whole_number(*this, "max_files")};
    tree_.depth = integer_in(declared("recurse"));
    if (choice(*this, "recurse") == "false") tree_.depth = 0;
    if (tree_.depth.value_or(0) < 0) reject_value(*this, "recurse", "true, false, inf or a depth");
    if (tree_.depth == 0 && !awaits_deferred() && !declared("matches").is_undef()) {
      reject(*this, "matches", "it needs 'recurse' as well");
    }
    patterns_ = strings_of(declared("matches"));
    age_ = quantity(*this, "age", kAgeUnits, 'd');
    size_ = quantity(*this, "size", kSizeUnits, 'k');
    clock_ = choice(*this, "type");
    removes_directories_ = flag(*this, "rmdirs");
    // A copy beside the file would itself be untidy, so only a filebucket counts.
    const Value backup = declared("backup");
    const bool names_bucket = backup.is_string() && backup != "true" && !backup.as_string().starts_with('.');
    bucket_ = names_bucket ? std::optional(std::string(backup.as_string())) : std::nullopt;
  }

  Value get(std::string_view name) override {
    return name == "path" || name == "name" ? Value::string(path_) : declared(name);
  }

  bool depth_first() override { return true; }
  bool generates_removals() const override { return true; }

  std::vector<Resource*> generate() override {
    resolve_all();
    const std::optional<PathHandle> root = PathHandle::find(path_, tree_.links);
    const std::optional<FileStatus> status = root ? root->status() : std::nullopt;
    if (!status) return {};
    std::vector<TreeEntry> entries = list_tree(path_, tree_);
    entries.insert(entries.begin(), {"", *status});
    std::vector<Resource*> removals;
    // By directory, the removals of its entries, which come before it in this order.
    StringMap<std::vector<Resource*>> contents;
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      const std::string path = entry->relative_path.empty() ? path_ : join_path(path_, entry->relative_path);
      if (!is_untidy(path, entry->status)) continue;
      const bool directory = S_ISDIR(entry->status.st_mode);
      if (directory && count_entries(path) != contents[path].size()) continue;
      Resource& removal = removal_of(path, entry->status);
      if (directory) {
        for (Resource* inner : contents[path]) run().add_edge(*inner, removal, false);
      }
      contents[std::string(parent_path(path))].push_back(&removal);
      removals.push_back(&removal);
    }
    if (!removals.empty()) log(log::Level::Notice, fmt::format("Tidying {} files", removals.size()));
    return removals;
  }

 private:
  /// The listing may stop at a depth, so the directory itself is asked.
  size_t count_entries(const std::string& directory) const {
    LinkRules links = tree_.links;
    links.sealed_from = path_.size();
    return PathHandle::require(directory, links).children().size();
  }

  bool is_untidy(const std::string& path, const FileStatus& status) const {
    const auto matches = [&](const std::string& pattern) {
      return glob_matches(pattern, base_name(path), {.pathname = true, .dot_match = true});
    };
    if (S_ISDIR(status.st_mode) && !removes_directories_) return false;
    if (!declared("matches").is_undef() && std::none_of(patterns_.begin(), patterns_.end(), matches)) return false;
    return is_old_or_large(status) && !is_wanted_by_catalog(run(), path);
  }

  bool is_old_or_large(const FileStatus& status) const {
    if (!age_ && !size_) return true;
    return (age_ && now().tv_sec - time_of(status) >= *age_) || (size_ && status.st_size >= *size_);
  }

  time_t time_of(const FileStatus& status) const {
    if (clock_ == "atime") return status.st_atime;
    return clock_ == "mtime" ? status.st_mtime : status.st_ctime;
  }

  Resource& removal_of(const std::string& path, const FileStatus& listed) {
    // An earlier resource may write the file anew. Removing a directory's entries changes that directory's times.
    const auto still_untidy = [this, listed](const FileStatus& status) {
      if (S_ISDIR(status.st_mode) || S_ISDIR(listed.st_mode))
        return S_ISDIR(status.st_mode) && same_file(status, listed);
      const bool unchanged = same_file(status, listed) && status.st_mtime == listed.st_mtime;
      // Writing leaves the access time as it was.
      FileStatus current = status;
      current.st_atime = std::max(status.st_atime, status.st_mtime);
      return unchanged || is_old_or_large(current);
    };
    Resource& file = make_tidy_removal(run(), path, path_.size(), still_untidy);
    file.copy_metaparameters(*this);
    if (bucket_ && S_ISREG(listed.st_mode)) file.set("backup", Value::string(*bucket_));
    return file;
  }

  std::string path_;
  TreeOptions tree_;
  std::vector<std::string> patterns_;
  std::optional<int64_t> age_;
  std::optional<int64_t> size_;
  std::optional<std::string> bucket_;
  std::string_view clock_;
  bool removes_directories_ = false;
};

}  // namespace

constexpr TypeFactory kTidyType = make_type<Tidy>;

}  // namespace bunraku::engine
