// A file's properties: how each is compared and reported. ManagedFile makes the changes.

#include "engine/files/diff.h"
#include "engine/files/mode.h"
#include "engine/run.h"
#include "engine/types/account_database.h"
#include "engine/types/file/managed_file.h"
#include "environment/settings.h"
#include "support/clock.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

using SharedFile = std::shared_ptr<ManagedFile>;

/// Also serves for those that can only be audited.
class FileProperty : public Property {
 public:
  FileProperty(const SharedFile& file, std::string_view name, Value current, Value desired = {})
      : Property(file->resource(), Symbol(name), file->exists() ? std::move(current) : absent(), std::move(desired)),
        file_(file),
        spec_(file->spec()) {}

  void sync() override { throw Error("property-read-only", "{} is read-only", name_.view()); }

 protected:
  SharedFile file_;
  const FileSpec& spec_;
};

class FileEnsure final : public FileProperty {
 public:
  explicit FileEnsure(const SharedFile& file) : FileProperty(file, "ensure", Value::string(file->kind())) {
    if (!spec_.ensure.empty()) desired_ = Value::string(spec_.ensure);
    if (resource_.is_sensitive("content")) set_sensitive(true);
  }

  bool in_sync() override {
    if ((file_->exists() && (!spec_.replace || spec_.ensure == "present")) || current_ == spec_.ensure) return true;
    return spec_.ensure == "absent" && file_->is_spared();
  }

  void sync() override {
    if (spec_.ensure == "absent") {
      file_->remove();
    } else if (spec_.ensure == "directory") {
      file_->make_directory();
    } else if (spec_.ensure == "link") {
      file_->make_link();
    } else {
      file_->write();
    }
  }

  std::string change_text() override {
    const bool by_checksum_value = spec_.checksum_value && spec_.content.is_undef();
    if (!makes_file() || file_->content() == nullptr || by_checksum_value) return Property::change_text();
    return fmt::format("defined content as '{}'", file_->content()->checksum().text());
  }

  std::string event_name() override {
    if (spec_.ensure == "absent") return "file_removed";
    if (spec_.ensure.empty()) return "file_changed";
    return fmt::format("{}_created", makes_file() ? "file" : spec_.ensure);
  }

 private:
  bool makes_file() const { return spec_.ensure == "file" || spec_.ensure == "present"; }
};

/// `content`, or `checksum_value` where that stands in for a source; the latter's values have no "{kind}".
class FileContents final : public FileProperty {
 public:
  FileContents(const SharedFile& file, bool by_checksum_value)
      : FileProperty(file, by_checksum_value ? "checksum_value" : "content", {}),
        by_checksum_value_(by_checksum_value) {
    if (resource_.is_sensitive("content")) set_sensitive(true);
  }

  bool managed() override { return file_->content() != nullptr; }

  Value current() override {
    if (current_.is_undef() && file_->kind() == "file") {
      const ChecksumKind& kind = managed() ? file_->content()->kind() : *spec_.checksum;
      current_ = shown(checksum_of_file(kind, file_->handle(), file_->status()));
    }
    return current_;
  }

  Value desired() override { return managed() ? shown(file_->content()->checksum()) : Value(); }

  bool in_sync() override {
    if (spec_.ensure == "present" && file_->kind() != "file") {
      resource_.log(log::Level::Warning,
                    fmt::format("This is a {}, so 'ensure => present' leaves it without content", file_->kind()));
    }
    if (file_->kind() != "file" || spec_.ensure == "directory" || spec_.ensure == "link" || spec_.ensure == "absent") {
      return true;
    }
    if (!spec_.replace || file_->content()->is_held_by(file_->handle(), file_->status())) return true;
    show_diff();
    return false;
  }

  void sync() override { file_->write(); }

 private:
  Value shown(const Checksum& checksum) const {
    return Value::string(by_checksum_value_ ? checksum.value : checksum.text());
  }

  void show_diff() {
    const Settings& settings = resource_.run().settings();
    if (!spec_.show_diff || !settings.boolean("show_diff")) return;
    const auto produce = [&](ByteSink sink) { file_->content()->read(sink); };
    resource_.log(resource_.log_level(),
                  sensitive() ? "[diff redacted]" : "\n" + diff_with_contents(settings, file_->handle(), produce),
                  name_);
  }

  bool by_checksum_value_;
};

class FileTarget final : public FileProperty {
 public:
  explicit FileTarget(const SharedFile& file)
      : FileProperty(file, "target", Value::string(file->kind() == "link" ? file->handle().link_target() : "notlink")) {
    if (!spec_.targets.empty()) desired_ = Value::string(spec_.targets.front());
  }

  bool in_sync() override {
    if (desired_ == "notlink" || spec_.recursion != FileSpec::Recursion::None || !spec_.replace) return true;
    return contains(spec_.targets, current_.as_string());
  }

  void sync() override { file_->make_link(); }
};

class FileOwnership final : public FileProperty {
 public:
  FileOwnership(const SharedFile& file, Ownership role)
      : FileProperty(file, role == Ownership::User ? "owner" : "group",
                     Value::integer(role == Ownership::User ? file->status().st_uid : file->status().st_gid)),
        role_(role) {
    const Array& accounts = role == Ownership::User ? spec_.owners : spec_.groups;
    if (!accounts.empty()) desired_ = accounts.front();
    as_wanted_ = compare();
  }

  bool in_sync() override {
    // In no-op mode, an account that the run would have made is still missing.
    if (!as_wanted_ && !resource_.noop()) file_->wanted_numbers(role_);
    return as_wanted_.value_or(false);
  }

  void sync() override { file_->fix_ownership(role_); }

  std::string text_of(const Value& value) override {
    if (!value.is_integer()) return event_text(value);
    if (role_ == Ownership::User) {
      const std::optional<UserEntry> user = find_user(value);
      return event_text(user ? Value::string(user->name) : value);
    }
    const std::optional<GroupEntry> group = find_group(value);
    return event_text(group ? Value::string(group->name) : value);
  }

 private:
  /// Done at once, because new contents bring the right owner with them and the change must still be reported.
  /// Nothing if an account is unknown.
  std::optional<bool> compare() {
    if (!managed() || !file_->exists()) return true;
    try {
      desired_ = Value::integer(file_->wanted_numbers(role_).front());
      return file_->owned_as_wanted(role_);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  Ownership role_;
  std::optional<bool> as_wanted_;
};

class FileMode final : public FileProperty {
 public:
  explicit FileMode(const SharedFile& file)
      : FileProperty(file, "mode", Value::string(mode_text(file->status().st_mode))), before_(file->status().st_mode) {
    if (spec_.modes.empty()) return;
    const std::string& first = spec_.modes.front();
    desired_ = Value::string(numeric_mode(first) ? mode_text(applied(first)) : first);
  }

  bool in_sync() override { return spec_.accepts_mode(before_); }
  void sync() override { file_->fix_mode(); }

  std::string desired_text() override { return fmt::format("'{:0>4}'", desired_.as_string()); }

  std::string change_text() override {
    const std::string& mode = spec_.modes.front();
    if (numeric_mode(mode)) return Property::change_text();
    return fmt::format("mode changed {} to '{}' ({})", current_text(), mode_text(applied(mode)), mode);
  }

 private:
  mode_t applied(std::string_view mode) const { return apply_mode(mode, before_, S_ISDIR(before_)); }

  mode_t before_;
};

class FileLabelPart final : public FileProperty {
 public:
  using FileProperty::FileProperty;
  void sync() override { file_->fix_label(); }
};

void add_label_parts(CurrentState& state, const SharedFile& file) {
  const std::optional<SecurityLabel> current = file->exists() ? label_of(file->handle()) : std::nullopt;
  if (!current) return;
  const SecurityLabel wanted = file->wanted_label(*current);
  for (size_t part = 0; part < wanted.size(); ++part) {
    state.properties.push_back(std::make_unique<FileLabelPart>(
        file, kLabelAttributes.at(part), Value::string(current->at(part)), Value::string(wanted.at(part))));
  }
}

}  // namespace

CurrentState read_file_properties(const SharedFile& file) {
  const FileSpec& spec = file->spec();
  const bool audited = !file->resource().audited().empty();
  // What is spared from removal does not get the owner or mode of the resource that was to remove it.
  CurrentState state{.present = file->exists() && (spec.ensure != "absent" || !spec.replace)};
  auto& properties = state.properties;
  properties.push_back(std::make_unique<FileEnsure>(file));
  if (audited || file->content() != nullptr) {
    const bool by_checksum_value = spec.checksum_value && !spec.sources.empty();
    properties.push_back(std::make_unique<FileContents>(file, by_checksum_value));
  }
  if (audited || !spec.targets.empty()) properties.push_back(std::make_unique<FileTarget>(file));
  if (audited || !spec.owners.empty()) properties.push_back(std::make_unique<FileOwnership>(file, Ownership::User));
  if (audited || !spec.groups.empty()) properties.push_back(std::make_unique<FileOwnership>(file, Ownership::Group));
  if (audited || !spec.modes.empty()) properties.push_back(std::make_unique<FileMode>(file));
  add_label_parts(state, file);
  if (!audited) return state;
  properties.push_back(std::make_unique<FileProperty>(file, "type", Value::string(file->kind())));
  properties.push_back(
      std::make_unique<FileProperty>(file, "ctime", Value::string(ruby_time(file->status().st_ctime))));
  properties.push_back(
      std::make_unique<FileProperty>(file, "mtime", Value::string(ruby_time(file->status().st_mtime))));
  return state;
}

}  // namespace bunraku::engine
