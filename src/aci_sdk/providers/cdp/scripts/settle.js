// Waiting for what an action started in this document, and for nothing else.

const PATIENCE = 2000;
const LONGEST_ANIMATION = 1000;
// Hovering starts these on most buttons, and they change nothing that an agent reads.
const COSMETIC = /color|shadow|outline|fill|stroke|decoration|background|filter/;

let horizon = PATIENCE;
let earlier = new WeakSet();
let awaitFrame = false;
let scrollings = 0;

// In a frame whose scripts are off, no timer or message would ever arrive.
const isLive = () => signal("ping");
const sleep = (ms) => new Promise((resolve) => (isLive() ? setTimeout(resolve, ms) : resolve()));
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]);
const nextTask = () => (isLive() && globalThis.scheduler ? scheduler.postTask(() => {}) : sleep(0));
const noteScroll = () => scrollings++;

function animations() {
  const roots = [document, ...[...shadowRoots].map((weak) => weak.deref()).filter(Boolean)];
  return roots.flatMap((root) => root.getAnimations()).filter((animation) => animation.playState === "running");
}

function arm() {
  horizon = performance.now() + PATIENCE;
  earlier = new WeakSet(animations());
  expectPress(null);
  watch(document);
  addEventListener("scroll", noteScroll, { capture: true, passive: true });
  awaitComplaint();
  signal("arm");
}

const isBrief = (animation) =>
  animation.effect?.getComputedTiming().endTime <= LONGEST_ANIMATION &&
  !COSMETIC.test(animation.transitionProperty ?? "");

function animationsEnded() {
  const endings = animations().filter(isBrief).map((animation) => animation.finished);
  return Promise.race([Promise.allSettled(endings), sleep(LONGEST_ANIMATION)]);
}

function isBusy() {
  if (document.readyState !== "complete" && performance.now() < PATIENCE) return true;
  return signal("busy") || animations().some((animation) => !earlier.has(animation) && isBrief(animation));
}

/** A smooth scroll shows only as a scroll event in every frame. */
async function scrollingEnded() {
  let seen;
  do {
    seen = scrollings;
    await nextFrame();
  } while (scrollings !== seen && performance.now() < horizon);
}

/** `calm` is the page's version if the input's whole effect was there from the start, and no secret with it. */
async function settle(mayScroll) {
  const miss = takeMiss();
  const first = awaitFrame || isBusy() || showsSecret() ? null : version();
  if (mayScroll) await scrollingEnded();
  else if (awaitFrame) await nextFrame();
  awaitFrame = false;
  await nextTask();
  while (isLive() && performance.now() < horizon && isBusy()) {
    await sleep(4);
    await nextTask();
  }
  return { miss, note: takeComplaint(), calm: signal("stirred") || first !== version() ? null : first };
}

/** Equal for two moments between which nothing that we can track has changed. */
function version() {
  if (animations().length) return null;
  return [performance.timeOrigin, mutationCount(), scrollings, scrollX, scrollY, stylingNow()].join();
}
