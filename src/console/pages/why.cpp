// `bunraku why`, for a resource of a node's last catalog.

#include "preview/why/why.h"

#include "console/pages/node_frame.h"
#include "console/pages/pages.h"
#include "console/secrets.h"
#include "environment/environment_path.h"
#include "environment/settings.h"
#include "store/stored_secrets.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::console {
namespace {

constexpr double kWhySeconds = 20;

preview::Reply ask_why(const Visit& visit, const NodeStatus& node, const Value& resource) {
  const std::string environment = node.environment.empty() ? visit.settings.string("environment") : node.environment;
  const std::string directory = locate_environment(visit.settings, environment);
  if (directory.empty()) {
    throw Error("console-no-code", "the code of the environment {} is not on this machine", environment)
        .note("start the console where it is, with --environmentpath if need be")
        .note(fmt::format("or run this in a checkout: bunraku why {} 'TYPE[TITLE]'", node.name));
  }
  const preview::Options options{
      .repository = directory, .environment = environment, .installed_modules = true, .time_limit = kWhySeconds};
  const std::string thing = fmt::format("{}[{}]", resource.get("type").string_or(), resource.get("title").string_or());
  return preview::explain(visit.settings, options, {node.name, thing, true});
}

/// Lays out the JSON of `why`.
class WhyView {
 public:
  WhyView(Value answer, const Value& resource, Secrets& secrets) : answer_(std::move(answer)), secrets_(secrets) {
    Hash parameters;
    for (const Value& attribute : answer_.get("attributes").array_or_empty())
      parameters.set(attribute.get("name"), attribute.get("value"));
    // The code may have other values by now than the stored catalog has.
    const std::string type = resource.get("type").string_or();
    secrets.add_resource(type, Value::hash(parameters));
    hidden_ = decrypted_parameters(resource.get("tags"));
    if (preview::is_kept_from_logs(type, "content", parameters.find("show_diff"))) hidden_.emplace_back("content");
  }

  Html steps(std::string_view key, std::string_view title) const {
    Html items;
    for (const Value& step : answer_.get(key).array_or_empty()) {
      const std::string what = step.get("what").string_or();
      items.add("<li>{} {} {}</li>", code(what.starts_with("Class[") ? what : secrets_.text(what)),
                faint(step.get("how").string_or()), location_of(step));
    }
    return items.empty() ? items : panel(title, markup(R"(<ol class="chain">{}</ol>)", items));
  }

  Html remarks() const {
    Html lines;
    for (const Value& remark : answer_.get("remarks").array_or_empty())
      lines.add(R"(<p class="remark">Note: {}.</p>)", secrets_.text(remark.string_or()));
    return lines;
  }

  /// All of them, unless one is `wanted`.
  Html parameters(std::string_view wanted) const {
    Html items;
    for (const Value& attribute : answer_.get("attributes").array_or_empty()) {
      if (wanted.empty() || attribute.get("name") == wanted) items += parameter(attribute);
    }
    return items.empty()
               ? nothing(wanted.empty() ? "It has no parameters." : "The code gives it no such parameter now.")
               : items;
  }

 private:
  static Html location_of(const Value& part) {
    return file_and_line(part.get("file").string_or(), part.get("line").integer_or());
  }

  Value shown(const std::string& name, const Value& value) const {
    return contains(hidden_, name) ? Value::string(kHidden) : secrets_.parameter(name, value);
  }

  static Html value_html(const Value& value) { return value.is_undef() ? faint("undef") : value_text(value); }

  Html parameter(const Value& attribute) const {
    const std::string name = attribute.get("name").string_or();
    const Value value = shown(name, attribute.get("value"));
    // The values that lost to a secret may be earlier secrets.
    const bool is_open = value == attribute.get("value");
    Html sources;
    for (const Value& source : attribute.get("sources").array_or_empty()) {
      const std::string standing = source.get("standing").string_or();
      const Value offered = source.get("value");
      const bool says_more = is_open && !offered.is_undef() && (standing != "won" || offered != value);
      sources.add("<li>{}<div>{} {}{}</div></li>", badge(standing == "lost" ? "unreported" : "unchanged", standing),
                  source.get("origin").string_or(), location_of(source),
                  says_more ? markup("<div>{}</div>", value_html(shown(name, offered))) : Html());
    }
    if (const std::string merge = attribute.get("merge").string_or(); !merge.empty())
      sources.add("<li>{}<div>{}</div></li>", faint("merge"), merge);
    return markup(R"(<article class="setting"><h3>{}</h3><div>{}<ul>{}</ul></div></article>)", code(name),
                  value_html(value), sources);
  }

  Value answer_;
  const Secrets& secrets_;
  std::vector<std::string> hidden_;
};

Html why_content(const Visit& visit, const NodeFrame& node, const Value& resource, Secrets& secrets) {
  preview::Reply reply;
  try {
    reply = ask_why(visit, node.status(), resource);
  } catch (const Error& error) {
    reply.failure = error.render();
  }
  Html content;
  if (!reply.answer.empty()) {
    const WhyView view(parse_json(reply.answer), resource, secrets);
    const std::string wanted = visit.url.get("parameter");
    content = view.remarks() + view.steps("chain", "Declared through") + view.steps("also", "Also") +
              panel(wanted.empty() ? "Parameters" : "Parameter", view.parameters(wanted),
                    wanted.empty() ? Html() : link(visit.url.with("parameter", ""), "All parameters"));
  }
  if (reply.failure.empty()) return content;
  return markup(R"(<pre class="problem" role="alert">{}</pre>{})", secrets.text(reply.failure), content);
}

}  // namespace

Page why_page(const Visit& visit) {
  const NodeFrame node(visit);
  const Array stored = stored_resources(visit.store, node.name());
  Secrets secrets(stored);
  // An address has the reference as it is shown, so that it can neither hold a secret nor test a guess.
  const std::string reference = visit.url.get("resource");
  const Value* resource = find_where(stored, [&](const Value& row) { return secrets.reference(row) == reference; });
  if (resource == nullptr) {
    throw NotFound{Error("console-resource", "the last catalog of {} has no {}", node.name(), reference),
                   node.url("node/resources"), "See its resources"};
  }
  const Html title = markup(
      R"(<div class="subject"><h2>Why {}</h2><p class="faint">From a compile made just now, with the code as it is and the node's stored facts.</p></div>)",
      code(reference));
  Page page = node.page(resource->get("type") == "Class" ? "node/classes" : "node/resources",
                        title + why_content(visit, node, *resource, secrets));
  page.title = "Why, on " + node.name();
  page.refresh_seconds = 0;
  return page;
}

}  // namespace bunraku::console
