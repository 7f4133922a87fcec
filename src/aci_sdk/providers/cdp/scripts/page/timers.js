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
