#include "console/shell.h"

#include "console/page.h"

namespace bunraku::console {
namespace {

struct Section {
  std::string_view page;
  std::string_view name;
  std::string_view key;  ///< Typed after `g`, it goes there.
};

constexpr Section kSections[] = {
    {"", "Overview", "o"},       {"failures", "Failures", "f"}, {"nodes", "Nodes", "n"}, {"facts", "Facts", "a"},
    {"classes", "Classes", "c"}, {"rollouts", "Rollouts", "r"}, {"query", "Query", "q"},
};

Html shell_header() {
  Html links;
  for (const auto& [page, name, key] : kSections)
    links.add(R"(<a href="{}" data-section="{}" data-shortcut="{}">{}</a>)", Url(page).text(), page, key, name);
  return markup(R"(<header>
<a id="brand" href="/console/"><img src="/console/assets/icon.svg" alt="" width="22" height="22">bunraku</a>
<nav aria-label="Console">{}</nav>
<form id="find" role="search" aria-label="Nodes" action="/console/nodes">
<input type="search" name="q" aria-label="Find a node" placeholder="Find a node" autocomplete="off" spellcheck="false">
</form>
</header>)",
                links);
}

Html token_form() {
  return markup(R"(<form id="sign-in" class="panel notice" hidden>
<h1>This console needs a token</h1>
<p id="refusal" class="problem" role="alert" hidden>That token was refused. It may have been revoked, or the console may
have been started again.</p>
<p>Open the whole address that <code>bunraku console</code> printed, or paste a token here.</p>
<p class="fields"><input id="token" type="password" aria-label="Token" placeholder="Token" autocomplete="off" required>
<button class="primary">Open</button></p>
</form>)");
}

Html shortcuts_dialog() {
  Html sections;
  for (const auto& [page, name, key] : kSections)
    sections.add("<dt><kbd>g</kbd> <kbd>{}</kbd></dt><dd>{}</dd>", key, name);
  return markup(R"(<dialog id="shortcuts" aria-labelledby="shortcuts-title">
<h2 id="shortcuts-title">Keyboard shortcuts</h2>
<dl>{}
<dt><kbd>/</kbd></dt><dd>Search</dd>
<dt><kbd>j</kbd> <kbd>k</kbd></dt><dd>Next and previous row</dd>
<dt><kbd>]</kbd> <kbd>[</kbd></dt><dd>Next and previous page</dd>
<dt><kbd>r</kbd></dt><dd>Refresh now</dd>
<dt><kbd>Ctrl</kbd> <kbd>Enter</kbd></dt><dd>Run the query</dd>
<dt><kbd>?</kbd></dt><dd>This list</dd>
</dl>
<button id="close-shortcuts">Close</button>
</dialog>)",
                sections);
}

}  // namespace

std::string shell_document() {
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>bunraku</title>
<link rel="icon" href="/console/assets/icon.svg">
<link rel="stylesheet" href="/console/assets/console.css">
<script type="module" src="/console/assets/console.js"></script>
</head>
<body>
<button id="skip">Skip to the content</button>
{}
<p id="trouble" class="problem" role="alert" hidden></p>
<main tabindex="-1">
{}
<div id="view"></div>
<noscript><p class="panel notice">The console needs JavaScript, to send its token.</p></noscript>
</main>
<footer><span id="freshness"></span>
<button id="pause">Pause</button> <button id="show-shortcuts">Shortcuts</button>
<button id="forget">Forget the token</button></footer>
{}
</body>
</html>
)",
                shell_header(), token_form(), shortcuts_dialog())
      .source();
}

}  // namespace bunraku::console
