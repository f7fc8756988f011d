#include "preview/diff/side.h"

#include "agent/local_files.h"
#include "catalog/difference/contents.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr char kEndOfSnapshot = 's';
constexpr char kEndOfProblem = 'p';

std::vector<CatalogResource> exports_of(Compiler& compiler) {
  std::vector<CatalogResource> exports;
  for (const auto& declaration : compiler.resources().all()) {
    if (!declaration->exported) continue;
    CatalogResource& resource = exports.emplace_back(
        CatalogResource{.type = declaration->type(), .title = declaration->title(), .location = declaration->location});
    for (const auto& [name, attribute] : declaration->attributes()) {
      if (!attribute.value.is_undef()) resource.parameters.push_back({name, attribute.value});
    }
  }
  return exports;
}

difference::SourceContent examine_source(const std::string& path) {
  if (is_file(path)) return {path, hex_digest(Digest::Algorithm::Sha256, read_file(path))};
  if (!is_directory(path)) return {};
  std::string listing = "folder";
  for (const std::string& file : difference::files_below(path)) {
    pack_text(listing, file);
    listing += hex_digest(Digest::Algorithm::Sha256, difference::read_folder_entry(join_path(path, file)));
  }
  return {path, hex_digest(Digest::Algorithm::Sha256, listing), true};
}

}  // namespace

Side::Side(const CodeTree& tree, Fleet& fleet, const SavedCatalogs* catalogs, bool reads_them)
    : tree_(tree), fleet_(fleet), catalogs_(catalogs), reads_catalogs_(reads_them) {
  renamed_folders = tree.stand_ins();
  if (catalogs == nullptr || catalogs->code_folder().empty()) return;
  // On both sides, since a manifest may also name Puppet's folder outright. The shorter must not spoil the longer.
  const std::string& theirs = catalogs->code_folder();
  const std::string& ours = tree.repository().root();
  if (theirs != ours)
    renamed_folders.push_back(contains(ours, theirs) ? std::pair(ours, theirs) : std::pair(theirs, ours));
}

std::string Side::answer(const std::string& node) {
  opened_secrets.clear();
  try {
    return snapshot_of(node) + kEndOfSnapshot;
  } catch (const Error& error) {
    std::string bytes;
    pack_problem(bytes, problem_of(error, tree_, opened_secrets));
    return bytes + kEndOfProblem;
  }
}

std::string Side::snapshot_of(const std::string& node) {
  if (!compiler_) {
    quieten_worker();
    compiler_.emplace(tree_, fleet_);
  }
  if (reads_catalogs_) return difference::pack_snapshot(catalogs_->read(node, &compiler_->code().loader()), {}, *this);
  const std::unique_ptr<Compiler> compiler = compiler_->prepare(node, this);
  Catalog catalog = compiler->compile();
  if (catalogs_ != nullptr) catalogs_->match_form(node, catalog);
  // The catalog that an agent gets has no exports to compare ours with.
  return difference::pack_snapshot(
      catalog, catalogs_ == nullptr ? exports_of(*compiler) : std::vector<CatalogResource>(), *this);
}

SideResult Side::unpack(WorkerPool::Outcome outcome) {
  if (outcome.ending != WorkerPool::Ending::Answered) return {.problem = problem_of(outcome, "the compile")};
  const size_t size = outcome.text.size();
  if (outcome.text.back() == kEndOfSnapshot)
    return {std::make_unique<difference::Snapshot>(std::move(outcome.text)), {}, size};
  Unpacker in(outcome.text);
  return {.problem = unpack_problem(in)};
}

// Other mounts are not part of a revision, and are where sites keep their secrets.
const difference::SourceContent* Side::find_source(std::string_view url) {
  if (const auto known = sources_.find(url); known != sources_.end()) return &known->second;
  constexpr std::string_view kScheme = "puppet://";
  const size_t slash = url.starts_with(kScheme) ? url.find('/', kScheme.size()) : std::string_view::npos;
  const std::string_view path = slash == std::string_view::npos ? "" : url.substr(slash + 1);
  if (!path.starts_with("modules/") || contains(std::string(path) + "/", "/../")) return nullptr;
  const std::optional<std::string> file = LocalFiles(compiler_->code().environment(), "").locate("", path);
  return &(sources_[std::string(url)] = file ? examine_source(*file) : difference::SourceContent());
}

}  // namespace bunraku::preview
