#include "engine/types/file/file_spec.h"

#include <algorithm>

#include "engine/attributes.h"
#include "engine/files/mode.h"
#include "engine/run.h"
#include "environment/settings.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

std::string parse_path(const Resource& file) {
  const std::string path = optional_string(file, "path").value_or(file.title());
  if (!path.starts_with('/')) {
    const std::string shown = file.is_sensitive("path") ? "[redacted]" : path;
    reject(file, "path", fmt::format("File paths must be fully qualified, not '{}'", shown));
  }
  if (path.find('\0') != std::string::npos) reject(file, "path", "it holds a NUL byte");
  return absolute_path(path);
}

void parse_ensure(const Resource& file, FileSpec& spec) {
  spec.targets = strings_of(file.declared("target"));
  const Array given = items_of(file.declared("ensure"));
  const std::string word = given.empty() ? "" : ruby_to_s(given.front());
  spec.ensure = attribute_row(file, "ensure").word_for(word).value_or("");
  if (spec.ensure.empty() && !given.empty()) {
    if (word.empty()) reject_value(file, "ensure", "present, absent, file, directory, link or a link's target");
    // Any other string is the target of a link.
    spec.targets = given.front().is_string() ? std::vector{word} : std::vector<std::string>();
    spec.ensure = "link";
  }
  for (const std::string& target : spec.targets) {
    if (target.empty() || target.find('\0') != std::string::npos) reject_value(file, "target", "a path");
  }
  if (spec.ensure.empty() && !spec.targets.empty()) spec.ensure = "link";
  if (spec.ensure.empty() && !spec.content.is_undef()) spec.ensure = "file";
}

void parse_contents(const Resource& file, FileSpec& spec) {
  for (const Value& content : items_of(file.declared("content"))) {
    if (!content.is_string()) reject(file, "content", "expected a String or Binary, got " + a_type_label(content));
    spec.content = content;
  }
  spec.sources = strings_of(file.declared("source"));
  for (const std::string& source : spec.sources) {
    if (const std::optional<std::string> reason = invalid_source_reason(source)) reject(file, "source", *reason);
  }
  spec.trusts_etag = file.declared("checksum") == "etag";
  const Value kind = spec.trusts_etag ? Value::string("md5") : file.declared("checksum");
  spec.checksum =
      ChecksumKind::named(ruby_to_s(kind.is_undef() ? file.run().settings().value("digest_algorithm") : kind));
  if (spec.checksum == nullptr)
    reject_value(file, "checksum", "a digest such as sha256, or mtime, ctime, etag or none");
  spec.checksum_value = optional_string(file, "checksum_value");
  if (spec.checksum_value && !spec.checksum->accepts(*spec.checksum_value)) {
    reject_value(file, "checksum_value", fmt::format("a checksum of the kind {}", spec.checksum->name));
  }
  spec.source_permissions = choice(file, "source_permissions");
}

void parse_permissions(const Resource& file, FileSpec& spec) {
  spec.owners = items_of(file.declared("owner"));
  if (!spec.owners.empty() && !spec.owners.front().truthy()) spec.owners.clear();
  spec.groups = items_of(file.declared("group"));
  for (const Value& group : spec.groups) {
    if (!group.truthy() || group == "") reject_value(file, "group", "a group's name or number");
  }
  for (const Value& mode : items_of(file.declared("mode"))) {
    if (!mode.is_string()) reject(file, "mode", "it must be a string, such as '0644', and not " + a_type_label(mode));
    if (!is_valid_mode(mode.as_string())) reject_value(file, "mode", "a mode such as '0644' or 'u=rw,go=r'");
    spec.modes.emplace_back(mode.as_string());
  }
  for (size_t part = 0; part < kLabelAttributes.size(); ++part) {
    const std::vector<std::string> values = strings_of(file.declared(kLabelAttributes.at(part)));
    if (!values.empty()) spec.label.at(part) = values.front();
  }
  spec.default_label = choice(file, "selinux_ignore_defaults") != "true";
}

void parse_replacement(const Resource& file, FileSpec& spec) {
  if (const Array backups = items_of(file.declared("backup")); !backups.empty()) {
    if (!backups.front().is_string() && !backups.front().is_boolean()) {
      reject_value(file, "backup", "false, a suffix that starts with a dot, or the name of a filebucket");
    }
    spec.backup = ruby_to_s(backups.front());
    if (spec.backup == "true") spec.backup = ".puppet-bak";
    if (spec.backup == "false") spec.backup.clear();
    if (spec.backup.starts_with('.') && spec.backup.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
      reject_value(file, "backup", "a suffix without a slash");
    }
  }
  spec.replace = flag(file, "replace");
  spec.force = flag(file, "force");
  spec.show_diff = flag(file, "show_diff");
  spec.staging_location = optional_path(file, "staging_location");
  if (file.declared("validate_cmd").truthy()) spec.validate_command = optional_string(file, "validate_cmd");
  const std::string usual_marker(attribute_row(file, "validate_replacement").default_value);
  spec.validate_marker = optional_string(file, "validate_replacement").value_or(usual_marker);
  if (spec.validate_marker.empty()) reject(file, "validate_replacement", "it is empty");
}

void parse_recursion(const Resource& file, FileSpec& spec) {
  const std::string_view recurse = choice(file, "recurse");
  if (recurse == "true") spec.recursion = FileSpec::Recursion::Local;
  if (recurse == "remote") spec.recursion = FileSpec::Recursion::Remote;
  spec.tree.links = {.follow_last = choice(file, "links") == "follow", .run = &file.run()};
  if (!file.declared("recurselimit").is_undef()) spec.tree.depth = whole_number(file, "recurselimit");
  spec.tree.most_files = whole_number(file, "max_files");
  if (file.declared("ignore").truthy()) spec.tree.ignore = strings_of(file.declared("ignore"));
  spec.purge = flag(file, "purge");
  spec.all_sources = choice(file, "sourceselect") == "all";
}

void check_combination(const Resource& file, const FileSpec& spec) {
  const auto reject_if = [&](bool contradictory, std::string_view reason) {
    if (contradictory) throw Error("resource-invalid", "Validation of {} failed: {}", file.reference(), reason);
  };
  const bool content = !spec.content.is_undef();
  const bool source = !file.declared("source").is_undef();
  const bool target = !spec.targets.empty();
  reject_if((content && source) || (target && (content || source)),
            "You cannot specify more than one of content, source, target");
  reject_if(spec.recursion == FileSpec::Recursion::Remote && !source, "'recurse => remote' needs a source");
  reject_if(source && spec.checksum->name == "none", "a source needs a checksum other than 'none'");
  reject_if(content && !spec.checksum->algorithm, "content needs a digest as its checksum");
}

}  // namespace

bool FileSpec::accepts_mode(mode_t current) const {
  const auto holds = [&](const std::string& mode) {
    return apply_mode(mode, current, S_ISDIR(current)) == (current & ALLPERMS);
  };
  return modes.empty() || S_ISLNK(current) || std::ranges::any_of(modes, holds);
}

SourceOptions source_options(const Resource& file, const FileSpec& spec) {
  return {.follow_links = spec.tree.links.follow_last,
          .checksum = spec.checksum,
          .trusts_etag = spec.trusts_etag,
          .permissions = spec.source_permissions,
          .title = file.title()};
}

FileSpec parse_file_spec(Resource& file) {
  FileSpec spec{.path = parse_path(file)};
  parse_contents(file, spec);
  parse_ensure(file, spec);
  parse_permissions(file, spec);
  parse_replacement(file, spec);
  parse_recursion(file, spec);
  for (const std::string_view attribute : {"type", "ctime", "mtime"}) {
    if (!file.declared(attribute).is_undef()) reject(file, attribute, "it is read-only");
  }
  if (!file.awaits_deferred()) check_combination(file, spec);
  return spec;
}

}  // namespace bunraku::engine
