// What only the page's own world knows about an element: the role and state that a custom element keeps in its
// ElementInternals, and whether a script waits for the pointer to enter it.

const ARIA_PROPERTIES = [
  "role", "ariaLabel", "ariaChecked", "ariaSelected", "ariaPressed", "ariaExpanded", "ariaDisabled", "ariaHasPopup",
  "ariaMultiSelectable", "ariaValueNow", "ariaValueText", "ariaValueMin", "ariaValueMax", "ariaOrientation",
];

wrap(HTMLElement.prototype, "attachInternals", (native, self, args) => {
  const internals = apply(native, self, args);
  const answer = () => {
    const detail = JSON.stringify(internals, ARIA_PROPERTIES);
    apply(dispatchEvent, bus, [new CustomEvent(CHANNEL + "internals", { detail })]);
  };
  apply(addEventListener, self, [CHANNEL + "aria", answer]);
  return internals;
});

const awaitingPointer = new WeakSet();
const POINTER_ENTERS = new Set(["mouseenter", "mouseover", "pointerenter", "pointerover"]);

wrap(EventTarget.prototype, "addEventListener", (native, self, args) => {
  if (POINTER_ENTERS.has(args[0]) && self instanceof Element) awaitingPointer.add(self);
  return apply(native, self, args);
});

function awaitsPointer(element) {
  if (awaitingPointer.has(element) || element.onmouseenter || element.onmouseover) return true;
  // React listens at its root, and keeps each element's handlers on the element.
  const props = element[Object.keys(element).find((key) => key.startsWith("__reactProps"))];
  return !!(props?.onMouseEnter || props?.onMouseOver || props?.onPointerEnter);
}

apply(addEventListener, window, [
  CHANNEL + "hovers",
  (event) => awaitsPointer(event.composedPath()[0]) && event.preventDefault(),
  true,
]);
