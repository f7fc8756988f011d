#include "console/pages/fleet.h"

#include "environment/settings.h"
#include "support/text.h"

namespace bunraku::console {

Page empty_store_page(const Visit& visit, std::string_view title) {
  const Html finding = store_exists(visit.settings)
                           ? Html("The store has no active nodes.")
                           : markup("There is no store at {}.", code(visit.settings.string("store")));
  const Html body = markup(R"html(<section class="panel notice"><h1>No nodes yet</h1>
<p>{} Any of these fills it, and this page follows by itself.</p>
<dl class="recipes">
<dt>Serve agents</dt><dd><code>bunraku server</code></dd>
<dt>Keep this machine's runs</dt><dd><code>bunraku apply --storeconfigs site.pp</code></dd>
<dt>Run nodes over ssh</dt><dd><code>bunraku run --inventory inventory '*'</code></dd>
<dt>Load saved facts</dt><dd><code>bunraku facts import DIRECTORY</code></dd>
</dl>
<p class="faint">Each user has a store of their own. For a server's, start the console as root, or name it with
<code>--store</code>.</p></section>)html",
                           finding);
  return {.title = std::string(title), .body = body, .refresh_seconds = 5};
}

NodeSelection selection_in(const Url& url) {
  NodeSelection selection{
      .classes = url.all("class"), .facts = url.all("fact"), .environments = url.all("environment")};
  for (const std::string& word : comma_list(url.get("q"), " ")) {
    const std::string_view name = without_prefix(word, "!");
    const bool is_glob = name.find_first_of("*?[{") != std::string_view::npos;
    if (!name.empty()) selection.names.push_back(is_glob ? word : fmt::format("{}*{}*", name == word ? "" : "!", name));
  }
  return selection;
}

Html selector_field(const Url& url, std::string_view name, std::string_view label, std::string_view example,
                    bool repeats) {
  std::vector<std::string> values = url.all(name);
  if (repeats || values.empty()) values.emplace_back();
  Html inputs;
  for (const std::string& value : values) {
    inputs.add(R"(<input name="{}" value="{}" aria-label="{}" placeholder="{}" autocomplete="off" spellcheck="false">)",
               name, value, label, example);
  }
  return markup(R"(<label><span>{}</span>{}</label>)", label, inputs);
}

Html selector_form(const Url& url, const Html& always, const Html& fields, bool in_use) {
  const Url bare(url.page());
  return markup(R"(<form class="selectors" role="search" action="{}">{}<details{}><summary>Selectors</summary>
<div class="grid">{}</div><p class="fields"><button class="primary">Apply</button>{}
<span class="faint">A leading <code>!</code> negates.</span></p></details></form>)",
                bare.text(), always, in_use ? markup(" open") : Html(), fields, link(bare, "Clear all"));
}

Page mistake_page(std::string title, const Html& top, const Error& error) {
  if (is_store_outage(error)) throw Error(error);
  return {.title = std::move(title), .body = top + error_box(error), .status = 400, .refresh_seconds = 0};
}

}  // namespace bunraku::console
