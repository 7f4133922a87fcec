// The elements that a person can see now, judged by hit-testing and with none of the walker's code.
(() => {
  const everyElement = (root) =>
    [...root.querySelectorAll("*")].flatMap((el) => (el.shadowRoot ? [el, ...everyElement(el.shadowRoot)] : [el]));

  const holds = (outer, node) =>
    !!node && (node === outer || holds(outer, node.assignedSlot ?? node.parentNode ?? node.host));

  function isHit(el, { x, y, width, height }) {
    const [midX, midY] = [x + width / 2, y + height / 2];
    if (width <= 1 || height <= 1 || midY < 0 || midY > innerHeight) return false;
    const hit = el.getRootNode().elementFromPoint(midX, midY);
    // Over slotted text, the hit is the shadow root's host.
    return !!hit && (holds(el, hit) || hit === el.getRootNode().host);
  }

  const shows = (el) =>
    [...el.getClientRects()].some((rect) => isHit(el, rect)) &&
    el.checkVisibility({ opacityProperty: true, visibilityProperty: true });

  return everyElement(document).filter((el) => el.localName !== "option" && [el, ...(el.labels ?? [])].some(shows));
})();
