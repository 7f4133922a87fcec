// The outline: what a person could see and use, in reading order. A node's children are nodes or lines of text.

const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const overlap = (a, b) => ({
  left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
});
// Text for screen readers only is squeezed into one pixel.
const hasArea = (r) => r.right - r.left > 1 && r.bottom - r.top > 1;
const touches = (a, b) => hasArea(overlap(a, b));
const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const boxOf = (r) => [r.left, r.top, r.right - r.left, r.bottom - r.top].map((n) => Math.round(n * 10) / 10);

/** Collects one node's children, joining inline text into lines. */
class Children {
  items = [];
  line = "";
  controls = 0;

  endLine() {
    const text = this.line && squash(this.line);
    if (text) this.items.push(text);
    this.line = "";
  }

  add(...items) {
    this.endLine();
    for (const item of items) this.items.push(item);
  }

  absorb(other) {
    this.endLine();
    for (const item of other.items) this.items.push(item);
    this.controls += other.controls;
  }
}

/** A restyled checkbox or file input is hidden, and its label is what a person sees and clicks. */
function hidesBehindLabel(el) {
  if (!(isToggle(el) || (el instanceof HTMLInputElement && el.type === "file")) || !el.labels?.length) return false;
  const rect = rectOf(el);
  const style = getComputedStyle(el);
  const clipped = style.clip !== "auto" || style.clipPath !== "none";
  return !hasArea(rect) || clipped || style.visibility !== "visible" || style.opacity === "0" || rect.right + scrollX < 0;
}

const hasClickHandler = (el) => listening.clicks.has(el) || has(el, "onclick") || has(el, "onmousedown") || has(el, "ondblclick");
const POINTERS = words("pointer grab move zoom-in");
const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";

/** How many pixels of a scrolling box lie above, below, left and right of what it shows. */
function hiddenExtent(el, vertical = true, horizontal = true) {
  const spareY = vertical ? el.scrollHeight - el.clientHeight : 0;
  const spareX = horizontal ? el.scrollWidth - el.clientWidth : 0;
  // The offset is negative where the content starts at the far end, as in right-to-left text.
  const above = el.scrollTop < 0 ? spareY + el.scrollTop : el.scrollTop;
  const left = el.scrollLeft < 0 || (spareX && getComputedStyle(el).direction === "rtl") ? spareX + el.scrollLeft : el.scrollLeft;
  const extent = [above, spareY - above, left, spareX - left].map((n) => (n > 2 ? Math.round(n) : 0));
  return extent.some(Boolean) ? extent : undefined;
}

const isPageBox = (el) =>
  el === document.documentElement || (el === document.body && getComputedStyle(document.documentElement).overflow === "visible");

function contentBox(frame) {
  const rect = rectOf(frame);
  const style = getComputedStyle(frame);
  const scale = rect.width / frame.offsetWidth || 1;
  const x = rect.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const y = rect.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
  return { x, y, scale };
}

const LEAVES = words("input select textarea img iframe frame video audio canvas progress meter object embed");
const UNNAMED_GROUPS = words("row list listitem");
const CELLS = words("cell columnheader rowheader");
const LONG_TEXT = 2000;
const MOST_OPTIONS = 30;

class Walk {
  constructor(wholePage, clip) {
    this.wholePage = wholePage;
    this.screen = clip ? overlap(viewport(), clip) : viewport();
    this.focus = focused();
    this.range = new Range();
    this.frames = 0;
    this.mustEnter = new Set();
    for (const el of floatingElements()) {
      if (wholePage || !touches(rectOf(el), this.screen)) continue;
      for (let node = el; node && !this.mustEnter.has(node); node = parentOf(node)) this.mustEnter.add(node);
    }
  }

  from(root) {
    const rtl = getComputedStyle(document.documentElement).direction === "rtl";
    const page = { left: rtl ? -Infinity : -scrollX, top: -scrollY, right: Infinity, bottom: Infinity };
    const clip = this.wholePage ? page : this.screen;
    const out = new Children();
    this.visit(root, out, { clip, positionedClip: clip, cursor: "auto" });
    out.endLine();
    // Behind a modal dialog nothing can be used.
    return this.modal ? [this.modal] : out.items;
  }

  /** Whether nothing of the element, or of what spills out of it, can be in view. */
  isOutOfView(el, rect, clip) {
    if (!rect.width || !rect.height || this.wholePage || this.mustEnter.has(el)) return false;
    if (rect.top >= clip.bottom || rect.left >= clip.right) return true;
    if (rect.bottom <= clip.top) return rect.top + el.scrollHeight <= clip.top;
    return rect.right <= clip.left && rect.left + el.scrollWidth <= clip.left;
  }

  visit(el, out, outer) {
    const tag = tagOf(el);
    if (UNREAD.has(tag)) return;
    if (tag === "br") return out.endLine();
    const rect = rectOf(el);
    if (this.isOutOfView(el, rect, outer.clip)) return;
    const style = getComputedStyle(el);
    const { display, position } = style;
    const native = tag === "input" || tag === "select";
    if (display === "none" || (style.opacity === "0" && !native) || (native && hidesBehindLabel(el))) return;
    if (position === "absolute" && /^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(style.clip)) return;

    const clip = position === "fixed" ? this.screen : position === "absolute" ? outer.positionedClip : outer.clip;
    const visible = style.visibility === "visible";
    const inner = { ...outer, clip, cursor: style.cursor, listed: false, inert: outer.inert || has(el, "inert") };
    const extent = this.narrow(el, style, rect, inner);
    if (position !== "static" || (inner.clip !== clip && style.transform !== "none")) inner.positionedClip = inner.clip;
    const boxed = touches(rect, clip);
    if (boxed) suspectHost(el, tag);

    let role = visible ? roleOf(el, tag) : "";
    if (inner.inert && CONTROLS.has(role)) role = "";
    const control = CONTROLS.has(role);
    const labelled = el instanceof HTMLLabelElement ? el.control : null;
    if (labelled && (isDrawn(labelled) || hidesBehindLabel(labelled))) {
      if (boxed && visible && hidesBehindLabel(labelled)) {
        out.add(this.node(labelled, roleOf(labelled), rect));
        out.controls++;
      }
      inner.inControl = true;
      inner.mute = !has(labelled, "aria-label") && !has(labelled, "aria-labelledby") && rect.height < 60;
    }
    const lure = control || !visible || inner.inert || isPageBox(el) || labelled ? "" : this.lure(el, tag, outer, inner);
    inner.inControl ||= control && NAMED_BY_CONTENT.has(role);
    inner.listed = lure && isUniformList(el);

    const descend = (into) => {
      if (LEAVES.has(tag) || isEditingHost(el) || style.contentVisibility === "hidden") return;
      const showsText = visible && !inner.mute && style.fontSize !== "0px";
      for (const child of childrenOf(el)) {
        if (child instanceof Element) this.visit(child, into, inner);
        else if (showsText && child instanceof Text) this.text(child, into, style, boxed && within(rect, inner.clip), inner.clip);
      }
    };
    const cell = CELLS.has(role) && outer.cells;
    if (role === "row") inner.cells = [];
    if (!(control || lure || extent || cell || STRUCTURE.has(role))) {
      const block = !display.startsWith("inline") && display !== "contents" && !(el instanceof SVGElement && tag !== "text");
      const gap = () => (block ? out.endLine() : display.startsWith("inline-") && (out.line += " "));
      gap();
      descend(out);
      return gap();
    }

    const children = new Children();
    descend(children);
    children.endLine();
    if (cell) cell.push(children.items.filter((item) => typeof item === "string").join(" "));
    if (!boxed && !children.items.length) return;
    // A handler on a box full of controls, or on most of the page, only passes events on to its children.
    const delegates = children.controls || inner.listed || rect.width * rect.height > (innerWidth * innerHeight) / 2;
    const ownText = children.items.some((item) => typeof item === "string" || item.role === "heading");
    const clickable = lure && (!delegates || (lure === "pointer" && ownText && !inner.listed));
    if (clickable && !["row", "img", "canvas", "heading"].includes(role)) role = "clickable";
    if (!(control || clickable || extent || STRUCTURE.has(role))) return out.absorb(children);

    const anonymous = UNNAMED_GROUPS.has(role) && !clickable && !extent;
    if (anonymous && (role === "list" || children.items.length < (role === "row" ? 1 : 2))) return out.absorb(children);
    const node = anonymous ? { role } : this.node(el, role || "scrollable", rect);
    const leaf = control || clickable || LEAVES.has(tag) || node.value !== undefined;
    if (role === "img" ? !node.name && !clickable : !leaf && !children.items.length) return out.absorb(children);
    if (control || clickable) node.control = true;
    if (extent) node.extent = extent;
    if (isFrame(el)) node.frame = this.frame(el, overlap(rect, clip));

    const said = `${node.name ?? ""} ${node.value ?? ""}`.replaceAll(" ", "");
    const repeats = (item) => said.includes((typeof item === "string" ? item : item.role === "img" && !item.control ? item.name : "\n").replaceAll(" ", ""));
    let items = children.items;
    if (role === "row" && inner.cells.length && items.every((item) => typeof item === "string")) {
      node.cells = inner.cells;
      items = [];
    } else if (node.name || node.value) items = items.filter((item) => !repeats(item));
    if (items.length) node.children = items;
    if (tag === "dialog" && matches(el, ":modal")) this.modal = node;
    out.add(node);
    out.controls += children.controls + (node.control ? 1 : 0);
  }

  /** Apply the element's overflow to its children's clip, and return what it can scroll to. */
  narrow(el, style, rect, inner) {
    if (style.overflow === "visible" || style.display === "inline" || style.display === "contents" || isPageBox(el)) return;
    const { overflowX, overflowY } = style;
    const extent = (scrolls(overflowY) || scrolls(overflowX)) && hiddenExtent(el, scrolls(overflowY), scrolls(overflowX));
    const edges = { left: rect.left, top: rect.top, right: rect.right, bottom: rect.bottom };
    if (overflowX === "visible") Object.assign(edges, { left: -Infinity, right: Infinity });
    if (overflowY === "visible") Object.assign(edges, { top: -Infinity, bottom: Infinity });
    const shown = overlap(inner.clip, edges);
    inner.clip = hasArea(shown) ? shown : NOWHERE;
    if (!extent || !hasArea(shown)) return;
    const [above, below, left, right] = extent;
    if (this.wholePage) inner.clip = { left: rect.left - left, top: rect.top - above, right: rect.right + right, bottom: rect.bottom + below };
    return extent;
  }

  /** Why an element with no control's role may be clickable all the same. */
  lure(el, tag, outer, inner) {
    if (tag === "body" || isFrame(el)) return "";
    if (outer.inControl) return "";
    if (POINTERS.has(inner.cursor) && inner.cursor !== outer.cursor) return "pointer";
    const focusable = has(el, "tabindex") && +attr(el, "tabindex") >= 0 && !has(el, "role") && tag !== "pre";
    return outer.listed || hasClickHandler(el) || focusable || attr(el, "draggable") === "true" ? "handler" : "";
  }

  text(node, out, style, allInView, clip) {
    let text = node.data;
    if (!allInView && text.trim()) {
      this.range.selectNodeContents(node);
      if (!touches(this.range.getBoundingClientRect(), clip)) return;
      if (text.length > LONG_TEXT && !this.wholePage) text = this.partInView(node, clip);
    }
    if (!text.includes("\n") || style.whiteSpaceCollapse === "collapse") return void (out.line += text);
    text.split("\n").forEach((line, index) => {
      if (index) out.endLine();
      out.line += line;
    });
  }

  partInView(node, clip) {
    const firstPast = (edge, limit) => {
      let [low, high] = [0, node.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        this.range.setStart(node, middle);
        this.range.setEnd(node, Math.min(middle + 2, node.length));
        if (this.range.getBoundingClientRect()[edge] > limit) high = middle;
        else low = middle + 1;
      }
      return low;
    };
    return node.data.slice(firstPast("bottom", clip.top), firstPast("top", clip.bottom) + 1);
  }

  node(el, role, rect) {
    const node = { role, name: nameOf(el, role), id: idOf(el), box: boxOf(rect), control: CONTROLS.has(role) || undefined };
    const value = valueOf(el, role);
    if (value !== undefined) node.value = cut(value, LONG_TEXT);
    const states = statesOf(el, role);
    if (el === this.focus && el !== document.body) states.push("focused");
    if (states.length) node.states = states;
    if (el instanceof HTMLAnchorElement && el.href) node.href = cut(el.href, LONG_TEXT);
    if (el instanceof HTMLSelectElement) node.options = optionLabels(el, this.wholePage ? 1000 : MOST_OPTIONS);
    return node;
  }

  frame(el, shown) {
    this.frames++;
    const { x, y, scale } = contentBox(el);
    const clip = { left: (shown.left - x) / scale, top: (shown.top - y) / scale, right: (shown.right - x) / scale, bottom: (shown.bottom - y) / scale };
    return { x, y, scale, clip: this.wholePage ? null : clip };
  }
}

function optionLabels(select, most) {
  const labels = [...select.options].filter((option) => !option.hidden && !matches(option, ":disabled")).map((option) => squash(option.label));
  return labels.length > most ? [...labels.slice(0, most), `… ${labels.length - most} more`] : labels;
}

/** Whether the children are like items of a list, which one handler on their parent would serve. */
function isUniformList(el) {
  const items = childrenOf(el).filter((child) => child instanceof Element);
  const kind = (item) => tagOf(item) + " " + (attr(item, "class")?.split(" ")[0] ?? "");
  if (items.length < 2 || items.some((item) => kind(item) !== kind(items[0]))) return false;
  return tagOf(items[0]) === "li" || items.length > 2 || (has(items[0], "class") && !!items[0].textContent.trim());
}

function outline({ wholePage, clip, root }) {
  learnListeners();
  const top = root ? byId(root) : document.documentElement;
  const walk = new Walk(wholePage, clip);
  const nodes = top ? walk.from(top) : [];
  const gone = collected;
  collected = [];
  return { nodes, gone, frames: walk.frames, hosts: unaskedHosts.length, extent: document.scrollingElement && hiddenExtent(document.scrollingElement) };
}
