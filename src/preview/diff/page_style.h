#pragma once

#include <string_view>

namespace bunraku::preview {

/// The style sheet of the page of `--html`.
constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --panel: #f6f8fa;
  --green: #1a7f37; --red: #cf222e; --amber: #9a6700; --violet: #8250df; --link: #0969da; --added: #dafbe1;
  --removed: #ffebe9; --code: 13px/1.5 ui-monospace, monospace; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --ink: #e6edf3; --faint: #9198a1; --rule: #3d444d; --panel: #151b23; --green: #3fb950;
    --red: #f85149; --amber: #d29922; --violet: #ab7df8; --link: #4493f8; --added: #12261e; --removed: #2d1618; }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 4rem; }
body { max-width: 86rem; margin: 0 auto; padding: 1rem; font: 15px/1.45 system-ui, sans-serif; background: var(--page);
  color: var(--ink); overflow-wrap: anywhere; }
h1 { font-size: 1.35rem; margin: .25rem 0 .75rem; }
h2 { font-size: 1.05rem; margin: 1rem 0 .5rem; }
ul { margin: 0; padding: 0; list-style: none; }
a { color: inherit; text-decoration: none; }
a:hover, button:hover { text-decoration: underline; }
button { padding: 0; border: 0; background: none; color: var(--link); font: inherit; text-align: left; cursor: pointer; }
code { font: var(--code); }
summary { cursor: pointer; color: var(--faint); }
small, output, .hunk { color: var(--faint); }
small { font: inherit; font-weight: 400; }
.plus { --mark: var(--green); } .minus, .error { --mark: var(--red); }
.change { --mark: var(--amber); } .chance { --mark: var(--violet); }

header ul { padding: .5rem .8rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--panel); }
header li { padding: .12rem 0; }
header b { color: var(--mark); font-weight: 600; }
header li[class] + li:not([class]) { margin-top: .4rem; padding-top: .45rem; border-top: 1px solid var(--rule); }

form { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .5rem; align-items: center;
  margin-top: .4rem; padding: .6rem 0; border-bottom: 1px solid var(--rule); background: var(--page); }
input, select { flex: 1 1 9rem; min-width: 0; height: 2.2rem; padding: 0 .6rem; font: inherit; color: inherit;
  background: var(--page); border: 1px solid var(--rule); border-radius: 6px; }
#search { flex-grow: 2; }
output, form button { white-space: nowrap; }
select { flex-grow: .5; }

#columns { display: grid; grid-template-columns: 21rem minmax(0, 1fr); gap: 0 1.5rem; align-items: start; }
nav { position: sticky; top: 3.5rem; max-height: calc(100vh - 4rem); overflow-y: auto; font-size: 14px; }
nav summary { margin: 1rem 0 .4rem; color: inherit; font-weight: 600; }
nav li > * { display: flex; justify-content: space-between; gap: .75rem; width: 100%; padding: .15rem .2rem .15rem 0; }
nav a { color: var(--link); }
nav small { flex: none; }

article { margin: .5rem 0; border: 1px solid var(--rule); border-left: 4px solid var(--mark); border-radius: 6px;
  overflow: hidden; }
article:target { outline: 2px solid var(--link); }
h3, h4 { margin: 0; padding: .45rem .7rem 0; font: var(--code); font-weight: 600; white-space: pre-wrap; }
h3 b { color: var(--mark); }
.about { padding: .1rem .7rem .4rem; color: var(--faint); font-size: 13px; }
.about p { margin: 0; }
.about button { margin-right: .6em; }
.about .cause { color: var(--ink); }
.nodes p { max-height: 12rem; margin: .2rem 0; overflow-y: auto; }
.variant { border-top: 1px solid var(--rule); }
.variant .about { padding-top: .3rem; }
.variants > summary { padding: .35rem .7rem; border-top: 1px solid var(--rule); color: var(--link); font-size: 13px; }
.lines { padding: .35rem 0; border-top: 1px solid var(--rule); background: var(--panel); font: var(--code); }
.lines div { padding: 0 .7rem; white-space: pre-wrap; }
.lines > details > summary { padding: .15rem .7rem; color: var(--link); }
.long summary { display: inline; color: inherit; }
.long:not([open]) summary::after { content: " \2026  show the rest"; color: var(--link); }
.added { background: var(--added); --tint: var(--green); } .removed { background: var(--removed); --tint: var(--red); }
mark { border-radius: 2px; background: color-mix(in srgb, var(--tint) 28%, transparent); color: inherit; }

@media (max-width: 52rem) {
  html { scroll-padding-top: .5rem; }
  body { padding: .6rem; }
  h1 { font-size: 1.15rem; }
  #columns { display: block; }
  form, nav { position: static; max-height: none; }
  nav summary { margin-top: .6rem; }
  input, select { font-size: 16px; }
  output { flex: 1 1 70%; }
  form input, form select, #search { flex: 1 1 40%; }
  h3 small, h4 small { display: block; }
}
)css";

}  // namespace bunraku::preview
