#include "facts/facts.h"

#include <utility>

#include "environment/environment.h"
#include "facts/gatherer.h"
#include "facts/query.h"
#include "facts/unresolved.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku {

Facts::Facts() = default;
Facts::Facts(Facts&&) noexcept = default;
Facts& Facts::operator=(Facts&&) noexcept = default;
Facts::~Facts() = default;

Facts Facts::from_value(const Value& facts) {
  if (!facts.is_hash()) throw Error("facts-not-a-hash", "facts must be a hash, not {}", a_type_label(facts));
  const Hash& given = facts.as_hash();
  const Value name = given.get("name");
  const Value values = given.get("values");
  const bool wrapped = values.is_hash() && (name.is_string() || given.size() == 1);
  Facts result;
  if (wrapped && name.is_string()) result.node_name_ = name.as_string();
  for (const auto& [key, value] : wrapped ? values.as_hash() : given) {
    if (!wrapped || key != "_timestamp") result.set(ruby_to_s(key), facts::sanitize_fact(value));
  }
  return result;
}

Facts Facts::from_file(const std::string& path) {
  const std::string text = read_text_file(path);
  const bool yaml = path.ends_with(".yaml") || path.ends_with(".yml");
  const bool json = path.ends_with(".json") || (!yaml && trim(text).starts_with('{'));
  try {
    return from_value(json ? parse_json(text, path) : parse_yaml(text, path, {.ruby_objects = true}));
  } catch (Error& error) {
    error.at(location_at_line(path, 1));
    throw;
  }
}

Facts Facts::live(FactSources sources) {
  Facts result;
  result.gatherer_ = std::make_unique<facts::Gatherer>(std::move(sources));
  return result;
}

Facts Facts::live(const Environment& environment, CustomFacts* custom) {
  const Settings& settings = environment.settings();
  Facts result = live(facts::puppet_fact_sources(environment, custom));
  result.add_puppet_facts(settings);
  result.add_client_facts(settings);
  result.show_legacy(settings.boolean("include_legacy_facts"));
  return result;
}

const Value* Facts::find(std::string_view name) {
  if (const auto given = given_.find(name); given != given_.end()) return &given->second;
  if (!gatherer_) return nullptr;
  const facts::Gatherer::Fact& fact = gatherer_->find(name, *this);
  return fact.value.is_undef() || (fact.legacy && !legacy_shown_) ? nullptr : &fact.sanitized;
}

const Value* Facts::read(std::string_view name) {
  const Value* value = find(name);
  if (value == nullptr) refuse_if_unresolved(name);
  return value;
}

void Facts::refuse_if_unresolved(std::string_view name) {
  if (gatherer_) {
    if (!gatherer_->find(name, *this).unresolved || gatherer_->pass_on_unresolved(name)) return;
  } else {
    const auto listed = given_.find(facts::kUnresolvedFacts);
    if (listed == given_.end() || !contains(listed->second.array_or_empty(), Value::string(name))) return;
  }
  throw facts::unresolved_fact(name);
}

std::vector<std::string> Facts::names() {
  std::vector<std::string> names;
  if (gatherer_) names = gatherer_->names(*this, legacy_shown_);
  std::erase_if(names, [&](const std::string& name) { return given_.contains(name) || find(name) == nullptr; });
  names.insert(names.end(), given_order_.begin(), given_order_.end());
  return names;
}

const Value& Facts::all() {
  if (all_) return *all_;
  Hash entries;
  for (const std::string& name : names()) entries.set(name, *find(name));
  const Value& all = all_.emplace(Value::hash(std::move(entries)));
  all.freeze();
  return all;
}

Value Facts::query(std::string_view name) {
  const auto exactly = [&](std::string_view top) {
    if (const auto given = given_.find(top); given != given_.end()) return given->second;
    Value value = gatherer_ ? gatherer_->find(top, *this).value : Value();
    if (value.is_undef()) refuse_if_unresolved(top);
    return value;
  };
  const auto top_level = [&](std::string_view top) {
    const std::string lower = ascii_lower(top);
    const Value value = exactly(lower);
    return value.is_undef() && lower != top ? exactly(top) : value;
  };
  const size_t dot = name.find('.');
  // The name of a custom fact, or of an interface's, may itself hold dots.
  Value whole = top_level(name);
  if (!whole.is_undef() || dot == std::string_view::npos) return whole;
  return facts::dig_fact(top_level(name.substr(0, dot)), name.substr(dot + 1));
}

void Facts::set(std::string_view name, Value value) {
  value.freeze();
  if (given_.insert_or_assign(std::string(name), std::move(value)).second) given_order_.emplace_back(name);
  all_.reset();
}

void Facts::add_puppet_facts(const Settings& settings) {
  if (!gatherer_) return;
  gatherer_->add_builtin("puppetversion", Value::string(settings.puppet_version()));
  Settings as_agent = settings;
  as_agent.use_section("agent");
  if (as_agent.given("environment"))
    gatherer_->add_builtin("agent_specified_environment", as_agent.value("environment"));
}

void Facts::add_client_facts(const Settings& settings) {
  if (settings.release().is_openvox()) set("implementation", Value::string("openvox"));
  set("clientcert", Value::string(settings.string("certname")));
  set("clientversion", Value::string(settings.puppet_version()));
  set("clientnoop", settings.value("noop"));
}

void Facts::show_legacy(bool shown) {
  legacy_shown_ = shown;
  all_.reset();
}

void Facts::drop_legacy() {
  const Value interfaces = query("networking.interfaces");
  for (const std::string& name : std::exchange(given_order_, {})) {
    if (facts::is_legacy_fact(name, interfaces.hash_or_empty())) {
      given_.erase(name);
    } else {
      given_order_.push_back(name);
    }
  }
  all_.reset();
}

Value local_trusted_data(std::string_view certname) {
  const size_t dot = certname.find('.');
  return Value::hash({{"authenticated", Value::string("local")},
                      {"certname", Value::string(certname)},
                      {"extensions", Value::hash()},
                      {"hostname", Value::string(certname.substr(0, dot))},
                      {"domain", dot == std::string_view::npos ? Value() : Value::string(certname.substr(dot + 1))},
                      {"external", Value::hash()}});
}

}  // namespace bunraku
