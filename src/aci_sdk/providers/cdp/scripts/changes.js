// What has changed in the document, and which elements can be in view while their parent is not.

let mutations = 0;
let unscanned = new Set();
let scanAll = true;
const floating = new Map();
const watched = new WeakSet();

const observer = new MutationObserver(noteMutations);

function noteMutations(records) {
  mutations += records.length;
  for (const { type, target, addedNodes } of records) {
    for (const node of type === "childList" ? [...addedNodes] : [target]) {
      const sheet = [node, target].some((n) => n instanceof HTMLStyleElement || n instanceof HTMLLinkElement);
      if (sheet || unscanned.size > 200) scanAll = true;
      if (scanAll) return unscanned.clear();
      if (node instanceof Element) unscanned.add(node);
    }
  }
}

function watch(root) {
  if (watched.has(root)) return;
  watched.add(root);
  if (root !== document) shadowRoots.add(new WeakRef(root));
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

function mutationCount() {
  noteMutations(observer.takeRecords());
  return mutations;
}

function scan(el) {
  const { position, display } = getComputedStyle(el);
  if (position === "fixed" || position === "absolute") floating.set(idOf(el), position);
  if (display === "none") return;
  const shadow = shadowOf(el);
  if (shadow) watch(shadow);
  for (const parent of shadow ? [shadow, el] : [el]) {
    for (let node = firstChildOf(parent); node; node = nextOf(node)) if (node instanceof Element) scan(node);
  }
}

let sheetCount = 0;

/** Fixed and absolute elements. Reading every style is slow, so only what changed is read again. */
function floatingElements() {
  watch(document);
  mutationCount();
  const sheets = document.styleSheets.length + document.adoptedStyleSheets.length;
  if (scanAll || sheets !== sheetCount || document.getElementsByTagName("*").length < 600) {
    floating.clear();
    unscanned = new Set([document.documentElement]);
  }
  for (const el of unscanned) if (el?.isConnected) scan(el);
  [unscanned, scanAll, sheetCount] = [new Set(), false, sheets];
  const found = [];
  for (const id of floating.keys()) {
    const el = elements.get(id)?.deref();
    if (el?.isConnected) found.push(el);
    else floating.delete(id);
  }
  for (const weak of shadowRoots) if (!weak.deref()) shadowRoots.delete(weak);
  return found;
}

// Script can't see into a closed shadow root. The browser is asked about each likely host, once.
const askedHosts = new WeakSet();
const PLAIN_HOSTS = new Set("div span section article aside header footer main nav p body".split(" "));
let unaskedHosts = [];

function suspectHost(el, tag) {
  if (askedHosts.has(el) || shadowOf(el)) return;
  const custom = tag.includes("-");
  if (custom ? matches(el, ":defined") : PLAIN_HOSTS.has(tag) && !el.firstElementChild && !el.textContent.trim()) {
    askedHosts.add(el);
    unaskedHosts.push(el);
  }
}

function adoptClosedRoot(root) {
  closedRoots.set(root.host, root);
  watch(root);
  scanAll = true;
}
