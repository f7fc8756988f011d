#include "preview/check/ruby_checks.h"

#include <algorithm>
#include <map>

#include "compiler/evaluation/parameters.h"
#include "facts/facts.h"
#include "preview/fleet.h"
#include "ruby/cache.h"
#include "ruby/erb.h"
#include "ruby/vm.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// A worker of its own costs as much as parsing so many files.
constexpr size_t kFilesPerBatch = 100;

/// Throws Error at the first mistake.
void check_ruby_syntax(const std::string& path, const std::string& source) {
  const std::string program = path.ends_with(".erb") ? ruby::translate_erb(source).program : source;
  const Value compiler = ruby::constant("RubyVM::InstructionSequence");
  try {
    ruby::call(compiler, "compile", {Value::string(program), Value::string("checked")});
  } catch (const ruby::Exception& error) {
    std::string message(ruby::call(error.object(), "message").as_string());
    message.resize(utf8::find_invalid(message).value_or(message.size()));
    const auto found = Regex::get(R"(checked:(\d+): (.*))").search(message);
    // Ruby notices a missing `end` only past the last line.
    const int64_t last_line = std::count(source.begin(), source.end(), '\n') + (source.ends_with('\n') ? 0 : 1);
    const int64_t line = found ? std::min(leading_integer(*found->group(1)).value_or(1), last_line) : 1;
    throw Error("ruby-syntax", "this is not valid Ruby: {}", found ? *found->group(2) : message)
        .at(location_at_line(path, static_cast<int>(line)));
  }
}

}  // namespace

RubyChecks::RubyChecks(const CodeTree& tree, LoadedEnvironment& code, const Options& options,
                       const std::vector<std::string>& files)
    : tree_(tree), code_(code), time_limit_(options.time_limit), pool_(*this, pool_options(options, 1)) {
  const size_t count = std::ranges::count_if(files, is_ruby_source);
  std::vector<std::vector<std::string>> batches(std::min(count / kFilesPerBatch + 1, pool_options(options, 1).workers));
  // By its name, so that a file stays in its batch, whose entry in the cache knows it.
  for (const std::string& path : files) {
    if (is_ruby_source(path)) batches[std::hash<std::string_view>()(base_name(path)) % batches.size()].push_back(path);
  }
  for (size_t i = 0; i < batches.size(); ++i) {
    if (!batches[i].empty()) submit({Job::Syntax, fmt::format("{} of {}", i, batches.size()), std::move(batches[i])});
  }
}

void RubyChecks::check_attributes(std::vector<AttributeUse> uses) {
  uses_ = std::move(uses);
  std::map<std::string, std::vector<std::string>> attributes;
  for (const AttributeUse& use : uses_) {
    if (!contains(attributes[use.type], use.name)) attributes[use.type].push_back(use.name);
  }
  for (auto& [type, names] : attributes) submit({Job::Attributes, type, std::move(names)});
}

void RubyChecks::submit(Order order) {
  const size_t shares = order.items.size() / kFilesPerBatch + 1;
  pool_.submit(orders_.size(), packed(order.job, order.name, order.items), 0,
               time_limit_ * static_cast<double>(shares));
  orders_.push_back(std::move(order));
}

void RubyChecks::finish(Findings& findings) {
  std::vector<std::string> unloaded;
  while (pool_.unfinished() > 0) {
    const std::optional<WorkerPool::Outcome> outcome = pool_.next();
    stop_if_asked();
    if (!outcome) continue;
    const Order order = std::move(orders_[outcome->id]);
    if (order.job == Job::Syntax) {
      take_syntax(order, *outcome, findings);
    } else if (outcome->ending == WorkerPool::Ending::Answered) {
      take_attributes(order, Unpacker(outcome->text), findings);
    } else {
      unloaded.push_back(fmt::format("the attributes of {}, whose Ruby does not load here: {}", order.name,
                                     problem_of(error_of(*outcome, "it"), tree_).message));
    }
  }
  std::ranges::sort(unloaded);
  for (std::string& message : unloaded) findings.gaps.push_back({"unloaded-types", std::move(message)});
}

void RubyChecks::take_syntax(const Order& order, const WorkerPool::Outcome& outcome, Findings& findings) {
  if (outcome.ending == WorkerPool::Ending::Answered) {
    for (Unpacker in(outcome.text); !in.done();) findings.add(Severity::Error, unpack_problem(in));
  } else if (outcome.ending == WorkerPool::Ending::Threw) {
    // Ruby does not start.
    findings.add(Severity::Error, problem_of(error_of(outcome, "Ruby's parser"), tree_));
  } else if (order.items.size() > 1) {
    // To learn which file it was.
    for (const std::string& path : order.items) submit({Job::Syntax, "", {path}});
  } else {
    Problem problem = problem_of(error_of(outcome, "Ruby's parser"), tree_);
    problem.location.file = tree_.relative(order.items.front());
    findings.add(Severity::Error, std::move(problem));
  }
}

void RubyChecks::take_attributes(const Order& order, Unpacker in, Findings& findings) const {
  const auto unknown = in.get<std::vector<std::string>>();
  const auto known = in.get<std::vector<std::string>>();
  for (const AttributeUse& use : uses_) {
    if (use.type == order.name && contains(unknown, use.name)) report_unknown_parameter(use, known, findings);
  }
}

std::string RubyChecks::perform(size_t /*team*/, std::string_view job) {
  if (!std::exchange(is_quiet_, true)) quieten_worker();
  Order order{};
  Unpacker(job).read(order.job, order.name, order.items);
  return order.job == Job::Syntax ? parse_files(order) : ask_type(order);
}

/// The cache has the digests of the batch's files that were valid last time.
std::string RubyChecks::parse_files(const Order& order) const {
  const std::string key =
      packed("valid Ruby", program_version(), ruby::call(ruby::constant("RUBY_DESCRIPTION"), "to_s").as_string(),
             tree_.repository().root(), order.name);
  const std::string before = ruby::disk_cache().find(key).value_or("");
  StringSet known;
  for (const std::string_view digest : split(before, "\n")) known.emplace(digest);
  std::string valid;
  std::string problems;
  for (const std::string& path : order.items) {
    try {
      const std::string source = read_text_file(path);
      const std::string digest = hex_digest(Digest::Algorithm::Sha256, source) + (path.ends_with(".erb") ? "e" : "r");
      if (!known.contains(digest)) check_ruby_syntax(path, source);
      valid += digest + "\n";
    } catch (Error& error) {
      pack(problems, problem_of(error.at(location_at_line(path, 1)), tree_));
    }
  }
  if (valid != before && !order.name.empty()) ruby::disk_cache().store(key, valid);
  return problems;
}

std::string RubyChecks::ask_type(const Order& order) const {
  // A provider may read facts as it loads, and a server gives it its own.
  Facts own = Facts::live({.external = false});
  const Compiler compiler(code_.loader(), {.facts = &own});
  const ResourceSpec& spec = code_.loader().require_resource_type(order.name);
  std::vector<std::string> unknown;
  for (const std::string& name : order.items) {
    if (!accepts_attribute(spec, Symbol(name), code_.loader().ruby())) unknown.push_back(name);
  }
  return packed(unknown, attribute_names_of(spec));
}

}  // namespace bunraku::preview
