// Whether the page has any way to notice scrolling. If not, no scrolling can bring more rows into a table.

let noticesScrolling = false;

wrap(EventTarget.prototype, "addEventListener", (native, self, args) => {
  noticesScrolling ||= args[0] === "scroll" || args[0] === "scrollend";
  return apply(native, self, args);
});
wrap(IntersectionObserver.prototype, "observe", (native, self, args) => {
  noticesScrolling = true;
  return apply(native, self, args);
});
for (const { prototype } of [HTMLElement, Document]) {
  const property = Object.getOwnPropertyDescriptor(prototype, "onscroll");
  wrap(property, "set", (native, self, args) => {
    noticesScrolling = true;
    return apply(native, self, args);
  });
  Object.defineProperty(prototype, "onscroll", property);
}
on("noticesScrolling", (event) => (noticesScrolling || window.onscroll) && event.preventDefault());
