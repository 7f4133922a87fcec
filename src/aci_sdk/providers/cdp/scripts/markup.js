// The page as HTML.

const KEPT_ATTRIBUTES =
  /^(id|class|name|type|href|src|alt|title|role|for|placeholder|action|method|aria-.*|data-test.*)$/;

/** The drawn elements as `[tag, attributes, id, children]`, with no scripts, styles or secrets. */
function markup(el, wholePage) {
  const tag = tagOf(el);
  const style = getComputedStyle(el);
  if (UNREAD.has(tag) || style.display === "none") return null;
  const rect = rectOf(el);
  const shown = style.visibility === "visible" && (wholePage || touches(rect, viewport()));
  const part = (child) =>
    child instanceof Element
      ? markup(child, wholePage || tag === "select")
      : shown && child instanceof Text && squash(child.data);
  const children = (tag === "svg" || tag === "textarea" ? [] : childrenOf(el)).map(part).filter(Boolean);
  if (!shown && !children.length) return null;
  const names = Element.prototype.getAttributeNames.call(el).filter((name) => KEPT_ATTRIBUTES.test(name));
  const attributes = Object.fromEntries(names.map((name) => [name, cut(attr(el, name), 200)]));
  if (isField(el)) attributes.value = valueOf(el);
  if (el.checked === true || el.selected === true) attributes[el.checked ? "checked" : "selected"] = "";
  return [tag, attributes, ids.get(el) ?? null, children];
}

Object.assign(methods, { markup: (wholePage) => markup(document.documentElement, wholePage) });
