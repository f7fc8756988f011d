#include "preview/diff/side.h"

#include "http/url.h"
#include "preview/difference/contents.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr char kEndOfSnapshot = 's';
constexpr char kEndOfProblem = 'p';
constexpr char kEndOfProblemWithStandIns = 'i';
constexpr char kEndOfMissingKey = 'k';
constexpr char kStandInJob = 'i';
constexpr char kRealJob = 'r';

std::string problem_answer(const Problem& problem, char end) {
  std::string bytes;
  pack_problem(bytes, problem);
  return bytes + end;
}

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
  std::string listing = "directory";
  for (const std::string& file : difference::files_below(path)) {
    pack_text(listing, file);
    listing += hex_digest(Digest::Algorithm::Sha256, difference::read_directory_entry(join_path(path, file)));
  }
  return {path, hex_digest(Digest::Algorithm::Sha256, listing), true};
}

}  // namespace

Side::Side(const CodeTree& tree, Fleet& fleet, const SavedCatalogs* catalogs, bool reads_them)
    : tree_(tree), fleet_(fleet), catalogs_(catalogs), reads_catalogs_(reads_them) {
  renamed_directories = tree.stand_ins();
  if (catalogs == nullptr || catalogs->code_directory().empty()) return;
  // On both sides, since a manifest may also name Puppet's directory outright. The shorter must not spoil the longer.
  const std::string& theirs = catalogs->code_directory();
  const std::string& ours = tree.repository().root();
  if (theirs != ours)
    renamed_directories.push_back(contains(ours, theirs) ? std::pair(ours, theirs) : std::pair(theirs, ours));
}

std::string Side::job(const std::string& node, bool with_real_values) {
  return (with_real_values ? kRealJob : kStandInJob) + node;
}

std::string Side::answer(std::string_view job) {
  const std::string node(job.substr(1));
  try {
    if (!compiler_) {
      quieten_worker();
      compiler_.emplace(tree_, fleet_);
    }
  } catch (const Error& error) {
    return problem_answer(problem_of(error, tree_), kEndOfProblem);
  }
  if (job.front() == kRealJob && !reads_catalogs_) return answer_with_real_values(node);
  Attempt made = attempt(node);
  const bool had_stand_ins = compiler_->encrypted_values().take_stand_ins_given();
  if (!made.problem) return std::move(made.snapshot) + kEndOfSnapshot;
  return problem_answer(*made.problem, had_stand_ins ? kEndOfProblemWithStandIns : kEndOfProblem);
}

std::string Side::answer_with_real_values(const std::string& node) {
  EncryptedValues& values = compiler_->encrypted_values();
  const EncryptedValues::RealValues real_values(values);
  Attempt real = attempt(node);
  if (values.obstacle()) {
    Problem problem{.name = "eyaml-key-needed", .message = tree_.relative(*values.obstacle())};
    if (catalogs_ != nullptr)
      problem.message = "--catalogs needs the real eyaml values, and so the private key: " + problem.message;
    return problem_answer(problem, kEndOfMissingKey);
  }
  std::optional<Attempt> control;
  values.find_control([&] {
    Attempt altered = attempt(node);
    if (altered.ending() != real.ending()) return false;
    control = std::move(altered);
    return true;
  });
  const Array secrets = values.secrets();
  if (real.problem) {
    real.problem->conceal_derived(control ? &*control->problem : nullptr, secrets);
    return problem_answer(*real.problem, kEndOfProblem);
  }
  if (!secrets.empty()) difference::add_control(real.snapshot, control.value_or(real).snapshot, secrets);
  return std::move(real.snapshot) + kEndOfSnapshot;
}

Side::Attempt Side::attempt(const std::string& node) {
  opened_secrets.clear();
  try {
    return {.snapshot = snapshot_of(node)};
  } catch (const Error& error) {
    return {.problem = problem_of(error, tree_, opened_secrets)};
  }
}

std::string Side::snapshot_of(const std::string& node) {
  files_.emplace(compiler_->code().environment(), node);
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
  const char end = outcome.text.back();
  outcome.text.pop_back();
  if (end == kEndOfSnapshot) return {std::make_unique<difference::Snapshot>(std::move(outcome.text)), {}, size};
  Unpacker in(outcome.text);
  return {.problem = unpack_problem(in),
          .had_stand_ins = end == kEndOfProblemWithStandIns,
          .lacks_key = end == kEndOfMissingKey};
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
  return file && tree_.holds(*file) ? file : std::nullopt;
}

const difference::SourceContent* Side::find_source(std::string_view url) {
  const std::optional<std::string> file = file_in_repository(url);
  if (!file) return nullptr;
  if (const auto known = sources_.find(*file); known != sources_.end()) return &known->second;
  // The process that shows the file has no map of paths.
  return &(sources_[*file] = examine_source(tree_.paths().resolved(*file)));
}

}  // namespace bunraku::preview
