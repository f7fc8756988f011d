#include "preview/diff/side.h"

#include "http/url.h"
#include "preview/catalog_diff/contents.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

using Status = SideResult::Status;

/// The status comes last, so that a large snapshot need not be copied to take it off.
std::string with_status(std::string bytes, Status status) {
  pack(bytes, status);
  return bytes;
}

std::vector<Export> exports_of(Compiler& compiler) {
  std::vector<Export> exports;
  for (const auto& declaration : compiler.resources().all()) {
    if (!declaration->exported) continue;
    CatalogResource resource{
        .type = declaration->type(), .title = declaration->title(), .location = declaration->location};
    resource.kind = declaration->kind;
    for (const auto& [name, attribute] : declaration->attributes()) {
      if (!attribute.value.is_undef()) resource.parameters.push_back({name, attribute.value});
    }
    exports.push_back({std::move(resource), declaration->scope->resource().reference()});
  }
  return exports;
}

}  // namespace

NodeOutcome SideResult::to_remember() const {
  if (!problem) return {};
  return {{packed(*problem)}, {*problem}, problem->name, status == Status::Failed};
}

std::optional<Problem> SideResult::remembered_problem(const std::vector<std::string>& result) {
  if (result.empty()) return std::nullopt;
  Unpacker in(result.front());
  return unpack_problem(in);
}

Side::Side(const CodeTree& tree, Fleet& fleet, const SavedCatalogs* catalogs, bool reads_them)
    : NodeWork(tree, fleet), catalogs_(catalogs), reads_catalogs_(reads_them) {
  renamed_directories = tree.stand_ins();
  if (catalogs == nullptr || catalogs->code_directory().empty()) return;
  // On both sides, since a manifest may also name Puppet's directory outright. The shorter must not spoil the longer.
  const std::string& theirs = catalogs->code_directory();
  const std::string& ours = tree.repository().root();
  if (theirs != ours)
    renamed_directories.push_back(contains(ours, theirs) ? std::pair(ours, theirs) : std::pair(theirs, ours));
}

std::string Side::job(const std::string& node, bool with_real_values) { return packed(node, with_real_values); }

std::string Side::answer(std::string_view job) {
  const auto [node, with_real_values] = Unpacker(job).get<std::pair<std::string, bool>>();
  EncryptedValues& encrypted_values = compiler().encrypted_values();
  if (with_real_values && !reads_catalogs_) return answer_with_real_values(node);
  Compiled compiled = compile(node);
  compiler().withhold(opened_secrets);
  const bool had_stand_ins = encrypted_values.take_stand_ins_given();
  if (!compiled.problem) return with_status(std::move(compiled.snapshot), Status::Compiled);
  return with_status(packed(*compiled.problem), had_stand_ins ? Status::FailedWithStandIns : Status::Failed);
}

std::string Side::answer_with_real_values(const std::string& node) {
  auto [real, obstacle, control, secrets] = compiler().retry_with_real_values([&] { return compile(node); });
  if (obstacle) {
    Problem problem{.name = "eyaml-key-needed", .message = tree().relative(*obstacle)};
    if (catalogs_ != nullptr)
      problem.message = "--catalogs needs the real eyaml values, and so the private key: " + problem.message;
    return with_status(packed(problem), Status::LacksKey);
  }
  if (real.problem) {
    real.problem->conceal_derived(control ? &*control->problem : nullptr, secrets);
    return with_status(packed(*real.problem), Status::Failed);
  }
  if (!secrets.empty()) add_control(real.snapshot, control.value_or(real).snapshot, secrets);
  return with_status(std::move(real.snapshot), Status::Compiled);
}

Side::Compiled Side::compile(const std::string& node) {
  opened_secrets.clear();
  try {
    return {.snapshot = snapshot_of(node)};
  } catch (const Error& error) {
    return {.problem = problem_of(error, tree(), opened_secrets)};
  }
}

std::string Side::snapshot_of(const std::string& node) {
  files_.emplace(compiler().code().environment(), node);
  Loader& loader = compiler().code().loader();
  if (reads_catalogs_) return pack_snapshot(catalogs_->read(node, &loader), {}, loader, *this);
  const std::unique_ptr<Compiler> prepared = compiler().prepare(node, this);
  Catalog catalog = prepared->compile();
  if (catalogs_ != nullptr) catalogs_->match_form(node, catalog);
  // The catalog that an agent gets has no exports to compare ours with.
  const auto exports = catalogs_ == nullptr ? exports_of(*prepared) : std::vector<Export>();
  return pack_snapshot(catalog, exports, loader, *this);
}

SideResult Side::unpack(WorkerPool::Outcome outcome) const {
  if (outcome.ending != WorkerPool::Ending::Answered)
    return {.problem = problem_of(error_of(outcome, "the compile"), tree())};
  const size_t size = outcome.text.size();
  const auto status = static_cast<Status>(outcome.text.back());
  outcome.text.pop_back();
  if (status == Status::Compiled) return {status, std::make_unique<Snapshot>(std::move(outcome.text)), {}, size};
  Unpacker in(outcome.text);
  return {.status = status, .problem = unpack_problem(in)};
}

/// Empty for a module's file that does not exist. Nothing for what is no part of a revision: sites keep their secrets
/// in other mounts, and in files that git ignores.
std::optional<std::string> Side::file_in_repository(std::string_view url) {
  constexpr std::string_view kScheme = "puppet://";
  std::optional<std::string> file;
  if (url.starts_with(kScheme)) {
    const size_t slash = url.find('/', kScheme.size());
    const std::string_view path = slash == std::string_view::npos ? "" : url.substr(slash + 1);
    if (contains("/" + std::string(path) + "/", "/../")) return std::nullopt;
    file = files_->locate("", path);
    if (path.starts_with("modules/")) return file.value_or("");
  } else if (url.starts_with('/') || url.starts_with("file:/")) {
    file = url.starts_with('/') ? std::string(url) : absolute_path(percent_decode(without_prefix(url, "file:")));
  }
  return file && tree().holds(*file) ? file : std::nullopt;
}

const SourceContent* Side::find_source(std::string_view url) {
  const std::optional<std::string> file = file_in_repository(url);
  return file ? &source_at(*file) : nullptr;
}

const SourceContent& Side::source_at(const std::string& path) {
  if (!path.empty()) InputLog::note_passing(Input::Served, path);
  const InputLog::Use unlogged(nullptr);
  // The process that shows the file has no map of paths.
  return find_or_make(sources_, path, [&] { return examine_source(tree().paths().resolved(path)); });
}

Side::Links Side::follow_links(const std::string& directory) {
  const InputLog::Passing passing;
  Links links;
  std::vector<std::pair<std::string, std::string>> pending{{"", directory}};
  for (StringSet seen{directory}; !pending.empty();) {
    const auto [prefix, inner] = pending.back();
    pending.pop_back();
    for (const std::string& file : files_below(inner)) {
      const std::string path = join_path(inner, file);
      if (!is_symbolic_link(path) || !tree().holds(tree().paths().resolved(path))) continue;
      const SourceContent& target = source_at(path);
      if (!target.path.empty()) links.emplace_back(prefix + file, &target);
      if (target.is_directory && seen.insert(target.path).second)
        pending.emplace_back(prefix + file + "/", target.path);
    }
  }
  return links;
}

}  // namespace bunraku::preview
