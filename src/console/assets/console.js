// The console's only script. The program draws each page; this fetches it with the token, and keeps it fresh.

const ROOT = '/console/';
const TOKEN_KEY = 'bunraku-token';
const SEARCH_DELAY_MS = 200;
const RETRY_SECONDS = 10;

/**
 * An element that the shell always has.
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} type
 */
function part(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The shell has no ${selector}`);
  return element;
}

const main = part('main', HTMLElement);
const view = part('#view', HTMLElement);
const signIn = part('#sign-in', HTMLFormElement);
const trouble = part('#trouble', HTMLElement);
const shortcuts = part('#shortcuts', HTMLDialogElement);

// The token. Storage belongs to one origin, port included, where a cookie would go to every port of localhost.

/** For a browser that allows no storage. */
let unstoredToken = '';

function token() {
  try {
    return unstoredToken || localStorage.getItem(TOKEN_KEY) || '';
  } catch (error) {
    return unstoredToken;
  }
}

/** @param {string} value Empty to forget it. */
function keepToken(value) {
  unstoredToken = '';
  try {
    if (value) localStorage.setItem(TOKEN_KEY, value);
    else localStorage.removeItem(TOKEN_KEY);
  } catch (error) {
    unstoredToken = value;
  }
}

function takeTokenFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given === null) return;
  keepToken(given);
  history.replaceState(null, '', location.pathname + location.search);
}

/** @param {boolean} refused */
function askForToken(refused) {
  view.replaceChildren();
  document.title = 'bunraku';
  part('#refusal', HTMLElement).hidden = !refused;
  part('footer', HTMLElement).hidden = trouble.hidden = true;
  signIn.hidden = false;
  part('#token', HTMLElement).focus();
}

/**
 * @param {URL | Location} address A page's.
 * @param {AbortSignal | null} signal
 */
function fetchData(address, signal = null) {
  // A header cannot hold other characters, and no token has them.
  const headers = {Authorization: `Bearer ${token().replace(/[^!-~]/g, '?')}`};
  return fetch(`${ROOT}data/${address.pathname.slice(ROOT.length)}${address.search}`, {headers, signal});
}

// Drawing. Only what differs is touched, so scroll, focus, open folds, typed text and the selection stay.

/** @param {Node} node */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return [node.nodeName, node.id, node.getAttribute('data-key'), node.getAttribute('name')].join(' ');
}

/**
 * @param {Node} shown
 * @param {Node} fresh Of the same kind. It loses its children.
 */
function morph(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  morphChildren(shown, fresh);
}

/**
 * @param {Element} shown
 * @param {Node} fresh
 */
function morphChildren(shown, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const unmatched = new Map();
  for (const node of shown.childNodes) {
    const alike = unmatched.get(keyOf(node));
    if (alike) alike.push(node);
    else unmatched.set(keyOf(node), [node]);
  }
  const wanted = [...fresh.childNodes].map(node => {
    const twin = (unmatched.get(keyOf(node)) || []).shift();
    if (twin) morph(twin, node);
    return twin || node;
  });
  for (const nodes of unmatched.values()) nodes.forEach(node => node.remove());
  // A node that is moved loses the focus, so the others move round that one.
  const anchor = wanted.findIndex(node => node.contains(document.activeElement));
  let next = shown.firstChild;
  wanted.forEach((node, position) => {
    if (node === next || position === anchor) next = node.nextSibling;
    else shown.insertBefore(node, next);
  });
}

/** @param {string} source */
function parsePage(source) {
  const template = document.createElement('template');
  template.innerHTML = source;
  return template.content;
}

/** @param {ParentNode} root */
function pageData(root) {
  const page = root.querySelector('#page');
  return page instanceof HTMLElement ? page.dataset : {};
}

/** @param {string} words Empty if all is well. */
function showTrouble(words) {
  trouble.textContent = words;
  trouble.hidden = words === '';
}

/**
 * What led to a load: a link or a form; the back button or a first visit; typing in a search; or the timer.
 * @typedef {'move' | 'return' | 'search' | 'refresh'} Cause
 */

let drawnPath = '';

/**
 * @param {DocumentFragment} fresh
 * @param {Cause} cause
 */
function draw(fresh, cause) {
  const {title, section} = pageData(fresh);
  const stays = cause === 'refresh' || (drawnPath === location.pathname && pageData(view).title === title);
  if (stays) morphChildren(view, fresh);
  else view.replaceChildren(fresh);
  drawnPath = location.pathname;
  document.title = `${title} · bunraku`;
  for (const link of document.querySelectorAll('body > header nav a')) {
    link.setAttribute('aria-current', link.getAttribute('data-section') === section ? 'page' : 'false');
  }
  signIn.hidden = true;
  part('footer', HTMLElement).hidden = false;
  part('#freshness', HTMLElement).textContent = `Updated at ${new Date().toLocaleTimeString()}`;
  if (cause === 'refresh' || cause === 'search') return;
  for (const form of view.querySelectorAll('form')) form.reset();
  if (cause === 'return') scrollTo(0, history.state ? history.state.scroll : 0);
  if (cause !== 'move' || stays) return;
  scrollTo(0, 0);
  main.focus({preventScroll: true});
}

// Loading and refreshing.

let loading = new AbortController();
let timer = 0;
let paused = false;
let overdue = false;

/** @param {number} seconds 0 for never. */
function refreshAfter(seconds) {
  clearTimeout(timer);
  overdue = false;
  if (seconds > 0) timer = window.setTimeout(refreshIfWatched, seconds * 1000);
}

function refreshIfWatched() {
  const selection = getSelection();
  overdue = paused || document.hidden || (selection !== null && !selection.isCollapsed);
  if (!overdue) load('refresh');
}

function catchUp() {
  if (overdue) refreshIfWatched();
}

/**
 * @param {Response} response
 * @param {string} text
 * @param {Cause} cause
 * @returns {number} The seconds until the next refresh.
 */
function receive(response, text, cause) {
  if (response.status === 401) {
    askForToken(true);
    return 0;
  }
  // The server's own refusals are plain text.
  const page = (response.headers.get('Content-Type') || '').startsWith('text/html') ? parsePage(text) : null;
  if (page === null || (cause === 'refresh' && response.status >= 500)) {
    throw new Error(page === null ? text : pageData(page).title);
  }
  draw(page, cause);
  showTrouble('');
  return Number(pageData(view).refresh);
}

/** @param {Cause} cause */
async function load(cause) {
  refreshAfter(0);
  loading.abort();
  const {signal} = loading = new AbortController();
  view.setAttribute('aria-busy', String(cause !== 'refresh' && token() !== ''));
  if (!token()) return askForToken(false);
  try {
    const response = await fetchData(location, signal);
    refreshAfter(receive(response, await response.text(), cause));
  } catch (error) {
    if (signal.aborted) return;
    const reason = error instanceof Error && !(error instanceof TypeError) ? error.message : 'No answer';
    showTrouble(`${reason.trim()}. What is shown may be out of date; trying again.`);
    refreshAfter(RETRY_SECONDS);
  }
  view.setAttribute('aria-busy', 'false');
}

/** @param {URL} address */
function go(address) {
  history.replaceState({scroll: scrollY}, '');
  if (address.href !== location.href) history.pushState(null, '', address);
  return load('move');
}

/** @param {HTMLFormElement} form */
function addressOf(form) {
  const address = new URL(form.getAttribute('action') || '', location.href);
  for (const [name, value] of new FormData(form)) {
    if (typeof value === 'string' && value.trim() !== '') address.searchParams.append(name, value);
  }
  return address;
}

/** @param {URL} address */
async function download(address) {
  const response = await fetchData(address).catch(() => null);
  if (response === null) return showTrouble('The download failed: no answer.');
  if (!response.ok) {
    const problem = parsePage(await response.text()).querySelector('.problem');
    return showTrouble(`The download failed: ${problem ? problem.textContent : response.statusText}`);
  }
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), {href, download: address.pathname.slice(ROOT.length)}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// The mouse and forms.

/** @type {Record<string, () => unknown>} */
const BUTTONS = {
  'skip': () => main.focus(),
  'show-shortcuts': () => shortcuts.showModal(),
  'close-shortcuts': () => shortcuts.close(),
  'forget': () => {
    keepToken('');
    load('move');
  },
  'pause': () => {
    paused = !paused;
    part('#pause', HTMLElement).textContent = paused ? 'Resume' : 'Pause';
    catchUp();
  },
};

document.addEventListener('click', async event => {
  const control = event.target instanceof Element ? event.target.closest('a[href], button') : null;
  if (control === null) return;
  if (control instanceof HTMLButtonElement) {
    if (control.dataset.download) download(new URL(control.dataset.download, location.href));
    if (control.id in BUTTONS) BUTTONS[control.id]();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const list = control.matches('[rel]') ? control.closest('section') : null;
  await go(new URL(control.getAttribute('href') || '', location.href));
  if (list !== null && list.getBoundingClientRect().top < 0) list.scrollIntoView();
});

document.addEventListener('submit', event => {
  event.preventDefault();
  if (!(event.target instanceof HTMLFormElement)) return;
  if (event.target === signIn) {
    keepToken(part('#token', HTMLInputElement).value.replace(/^.*#token=/, '').trim());
    load('move');
  } else {
    go(addressOf(event.target));
  }
  if (!view.contains(event.target)) event.target.reset();
});

view.addEventListener('input', ({target}) => {
  if (!(target instanceof HTMLInputElement) || target.type !== 'search' || target.form === null) return;
  const {form} = target;
  loading.abort();
  refreshAfter(0);
  timer = window.setTimeout(() => {
    history.replaceState(null, '', addressOf(form));
    load('search');
  }, SEARCH_DELAY_MS);
});

// The keyboard.

/** @param {string} selector */
function press(selector) {
  const control = document.querySelector(selector);
  if (control instanceof HTMLElement) control.click();
}

/** @param {number} step */
function focusRow(step) {
  const rows = [...view.querySelectorAll('tbody tr, li, article')].map(row => row.querySelector('a, summary'));
  const stops = [...new Set(rows)].filter(stop => stop && !stop.closest('details:not([open]) > :not(summary)'));
  const stop = stops[Math.max(stops.indexOf(document.activeElement) + step, 0)];
  if (stop instanceof HTMLElement) stop.focus();
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  '/': () => part(view.querySelector('#search') ? '#search' : '#find input', HTMLElement).focus(),
  '?': () => shortcuts.showModal(),
  'r': () => load('refresh'),
  'j': () => focusRow(1),
  'k': () => focusRow(-1),
  ']': () => press('a[rel=next]'),
  '[': () => press('a[rel=prev]'),
};

let afterG = false;

document.addEventListener('keydown', event => {
  const {target, key} = event;
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) {
    if (key === 'Enter' && (event.ctrlKey || event.metaKey) && target.form) target.form.requestSubmit();
    if (key !== 'Escape' || event.isComposing) return;
    // A browser would empty a search field, and the list would still be narrowed by what it held.
    event.preventDefault();
    main.focus({preventScroll: true});
    return;
  }
  // AltGr, which many keyboards need for brackets, comes as Ctrl with Alt.
  if (event.metaKey || event.ctrlKey !== event.altKey || shortcuts.open) return;
  const goes = afterG && /^[a-z]$/.test(key);
  afterG = !afterG && key === 'g';
  if (goes) press(`[data-shortcut=${key}]`);
  else if (key in KEYS) KEYS[key]();
  else return;
  event.preventDefault();
});

// A second address that differs only in its token loads no new document, but comes here too.
function arrive() {
  takeTokenFromAddress();
  load('return');
}

history.scrollRestoration = 'manual';
window.addEventListener('popstate', arrive);
window.addEventListener('pagehide', () => history.replaceState({scroll: scrollY}, ''));
document.addEventListener('visibilitychange', catchUp);
document.addEventListener('selectionchange', catchUp);
arrive();
