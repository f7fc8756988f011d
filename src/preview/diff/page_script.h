#pragma once

#include <string_view>

namespace bunraku::preview {

/// The script of the page of `--html`, which filters its entries and keeps the counts true.
constexpr std::string_view kPageScript = R"js(
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.querySelector('form');
const names = all('#node-names option').map(option => option.value);
const lowerNames = names.map(name => name.toLowerCase());
const classNames = all('#class-names option').map(option => option.value);

// Node sets are written as ranges of positions in the list of names: "0-749,800".
const rangesOf = element => element.dataset.nodes.split(',').map(range => range.split('-').map(Number));
function someNode(ranges, test) {
  for (const [first, last = first] of ranges) {
    for (let node = first; node <= last; node++) if (test(node)) return true;
  }
  return false;
}

const entries = all('article').map(element => {
  const heading = element.querySelector('h3').textContent + ' ' + (element.querySelector('.cause')?.textContent ?? '');
  const variants = all('.variant', element);
  const items = (variants.length > 0 ? variants : [element]).map(item => ({
    element: item,
    ranges: rangesOf(item.querySelector('.nodes')),
    classes: item.dataset.classes.split(' '),
    text: ((item.querySelector('h4') ? '' : heading) + ' ' + item.textContent).toLowerCase(),
  }));
  return {element, items, more: element.querySelector('.variants')};
});

// A whole name chooses only itself. Otherwise any part will do, and * stands for any text.
function nameTest(text, known) {
  if (known.includes(text)) return name => name === text;
  const pattern = new RegExp(text.split('*').map(part => part.replace(/[^\w]/g, '\\$&')).join('.*'));
  return name => pattern.test(name);
}

function itemTest() {
  const [search, node, inClass] = ['search', 'node', 'class'].map(id => form.elements[id].value.trim().toLowerCase());
  const chosen = lowerNames.map(nameTest(node, lowerNames));
  const classTest = nameTest(inClass, classNames);
  const words = search.split(/\s+/).filter(Boolean).map(word => [word, lowerNames.map(name => name.includes(word))]);
  return item => someNode(item.ranges, at => chosen[at]) && item.classes.some(classTest) &&
    words.every(([word, named]) => item.text.includes(word) || someNode(item.ranges, at => named[at]));
}

function showCounts(shown) {
  for (const link of all('#contents a')) {
    const section = document.querySelector(link.getAttribute('href'));
    const count = all('article:not([hidden])', section).length;
    section.hidden = link.parentElement.hidden = count === 0;
    link.lastElementChild.textContent = section.querySelector('h2 small').textContent = count;
  }
  const counts = new Map();
  for (const classes of shown) for (const name of classes) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const button of all('#classes button')) {
    button.parentElement.hidden = !counts.has(button.value);
    button.lastElementChild.textContent = counts.get(button.value);
  }
  form.elements.count.textContent = `${shown.length} of ${entries.length} shown`;
  document.getElementById('nothing').hidden = shown.length > 0;
}

function filter() {
  const passes = itemTest();
  const kind = form.elements.kind.value;
  const shown = [];
  for (const {element, items, more} of entries) {
    const passing = kind === '' || kind === element.dataset.kind ? items.filter(passes) : [];
    if (more) {
      const kept = new Set(passing);
      for (const item of items) item.element.hidden = !kept.has(item);
      const others = passing.length - (kept.has(items[0]) ? 1 : 0);
      more.hidden = others === 0;
      more.open = others > 0 && !kept.has(items[0]);
      more.querySelector('summary span').textContent = others;
    }
    element.hidden = passing.length === 0;
    if (!element.hidden) shown.push(new Set(passing.flatMap(item => item.classes)));
  }
  showCounts(shown);
}

function clear() {
  form.reset();
  filter();
}

form.addEventListener('input', filter);
form.addEventListener('submit', event => event.preventDefault());
document.addEventListener('click', event => {
  const control = event.target.closest('button, header a');
  if (control?.dataset.filter) {
    form.elements[control.dataset.filter].value = control.value;
    filter();
    document.getElementById('columns').scrollIntoView();
  } else if (control) {
    clear();
  }
});

// Thousands of names are written out only when somebody asks for them.
document.addEventListener('toggle', ({target}) => {
  if (!target.matches('.nodes') || target.querySelector('p')) return;
  const list = target.appendChild(document.createElement('p'));
  someNode(rangesOf(target), node => {
    const button = Object.assign(document.createElement('button'), {value: names[node], textContent: names[node]});
    button.dataset.filter = 'node';
    list.append(button, ' ');
  });
}, true);

if (matchMedia('(max-width: 52rem)').matches) document.getElementById('classes')?.removeAttribute('open');
form.hidden = false;
filter();
)js";

}  // namespace bunraku::preview
