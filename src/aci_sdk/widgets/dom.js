// Builders that go in front of each widget's script. Words go in as text, never as markup.

/** An element. Each class name gets the prefix `aci-`; children that are null, undefined or false are left out. */
function h(tag, className, ...children) {
  const el = document.createElement(tag);
  if (className) el.className = className.split(" ").filter(Boolean).map((name) => "aci-" + name).join(" ");
  el.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return el;
}

function button(label, className, onclick) {
  return Object.assign(h("button", "button " + className, label), { type: "button", onclick });
}
