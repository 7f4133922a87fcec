// The only code that runs in the page's own world. It reports what an isolated world can't see: the
// timers that an action started, which elements listen for clicks, and what a Copy button copies. The two
// worlds talk through events on `performance`, which they share and which `document.open()` leaves alone.

const { apply } = Reflect;
const { addEventListener, dispatchEvent } = EventTarget.prototype;
const [bus, Signal, Weak, source] = [performance, Event, WeakRef, Function.prototype.toString];
const clock = bus.now.bind(bus);
const on = (name, listener) => apply(addEventListener, bus, [CHANNEL + name, listener]);
const wrap = (owner, name, call) => {
  owner[name] = new Proxy(owner[name], { apply: call });
};

if (!apply(dispatchEvent, bus, [new Signal(CHANNEL + "ping", { cancelable: true })])) return;
on("ping", (event) => event.preventDefault());

// A timer that is set again after it has fired belongs to a chain. A chain that is older than the
// action, or that goes on for long, is an animation or a poll, and nobody should wait for it.
const LONGEST_DELAY = 600;
const LONGEST_CHAIN = 450;
const pending = new Set();
const chains = new Map();
let armedAt = 0;
/** Whether the action has put off any work, even work that is done by now. */
let stirred = false;

on("arm", () => {
  armedAt = clock();
  stirred = false;
  pending.clear();
  chains.clear();
});
on("busy", (event) => pending.size && event.preventDefault());
on("stirred", (event) => stirred && event.preventDefault());

for (const [type, name] of [[MessagePort, "postMessage"], [window.Scheduler, "postTask"]]) {
  if (!type?.prototype?.[name]) continue;
  wrap(type.prototype, name, (native, self, args) => {
    stirred = true;
    return apply(native, self, args);
  });
}
apply(addEventListener, window, ["message", () => (stirred = true), true]);

function followTimers(start, cancel, pool) {
  wrap(window, start, (native, self, args) => {
    const callback = args[0];
    const delay = pool === "timer" ? +args[1] || 0 : -1;
    // An interval that a page sets as it loads is its clock. Of one that an action sets, the first tick counts.
    const isClock = start === "setInterval" && !armedAt;
    if (typeof callback !== "function" || delay > LONGEST_DELAY || isClock) return apply(native, self, args);
    const signature = delay + ":" + apply(source, callback, []).length;
    const now = clock();
    const since = chains.get(signature) ?? now;
    args[0] = function (...values) {
      pending.delete(pool + id);
      if (chains.size > 1000) chains.clear();
      chains.set(signature, since);
      return apply(callback, this, values);
    };
    const id = apply(native, self, args);
    stirred = true;
    if (since >= armedAt && now - since < LONGEST_CHAIN) pending.add(pool + id);
    return id;
  });
  wrap(window, cancel, (native, self, args) => {
    if (typeof args[0] === "number") pending.delete(pool + args[0]);
    return apply(native, self, args);
  });
}
followTimers("setTimeout", "clearTimeout", "timer");
followTimers("setInterval", "clearInterval", "timer");
followTimers("requestAnimationFrame", "cancelAnimationFrame", "frame");

const KINDS = new Map([
  ...["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"].map((type) => [type, "clicks"]),
  ["wheel", "wheel"],
  ["mousewheel", "wheel"],
]);
let listeners = [];

function remember(element, type) {
  if (!KINDS.has(type) || !(element instanceof Element)) return;
  if (listeners.length % 10_000 === 9_999) listeners = listeners.filter(([weak]) => weak.deref());
  listeners.push([new Weak(element), KINDS.get(type)]);
}

wrap(EventTarget.prototype, "addEventListener", (native, self, args) => {
  const wholePage = KINDS.get(args[0]) === "wheel" && (!self || self === window || self === document);
  remember(wholePage ? document.documentElement : self, args[0]);
  return apply(native, self, args);
});
for (const { prototype } of [HTMLElement, SVGElement]) {
  for (const type of KINDS.keys()) {
    const property = Object.getOwnPropertyDescriptor(prototype, "on" + type);
    if (!property) continue;
    wrap(property, "set", (native, self, args) => {
      if (args[0]) remember(self, type);
      return apply(native, self, args);
    });
    Object.defineProperty(prototype, "on" + type, property);
  }
}
on("report", () => {
  listeners = listeners.filter(([weak, kind]) => {
    const element = weak.deref();
    if (!element?.isConnected) return element;
    apply(dispatchEvent, element, [new Signal(CHANNEL + kind, { composed: true })]);
  });
});

const Message = CustomEvent;
const PLAIN_TEXT_OF = {
  writeText: (text) => String(text),
  write: async ([item]) => (item?.types.includes("text/plain") ? (await item.getType("text/plain")).text() : ""),
};
for (const [name, plainTextOf] of Object.entries(window.Clipboard ? PLAIN_TEXT_OF : {})) {
  wrap(Clipboard.prototype, name, async (native, self, args) => {
    // A headless browser refuses even after a click, and then the page would say that copying failed.
    const byHand = navigator.userActivation.isActive;
    await apply(native, self, args).catch((error) => {
      if (!byHand || error.name !== "NotAllowedError") throw error;
    });
    apply(dispatchEvent, bus, [new Message(CHANNEL + "copied", { detail: await plainTextOf(args[0]) })]);
  });
}
