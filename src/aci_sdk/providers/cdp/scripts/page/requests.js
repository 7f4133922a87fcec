// The requests that scripts make, and the streams that answer them, as work to wait for.

/** On a page that is only loading, these are taken for a line that the server keeps open. */
const LONG_POLL = /(?:\b|_)(long-?)?poll(ing)?(\b|_)|comet|heartbeat|keep-?alive|subscribe|xhr_streaming/i;
const { then } = Promise.prototype;
const withoutIds = (text) => text.replace(/[\w-]*\d[\w-]*/g, "0");

function startRequest(method, address) {
  const url = URL.parse(address, document.baseURI) ?? new URL("about:invalid");
  const host = url.origin === origin ? "" : url.host;
  const place = url.protocol.startsWith("http") ? host + url.pathname : url.protocol;
  const isLongPoll = LONG_POLL.test(url.pathname + url.search);
  const work = start({
    shape: `${method} ${withoutIds(place)}`, label: `the request ${method} ${place.slice(0, 120)}`, isRequest: true,
    counts: (now) => !(isLongPoll && isArriving() && now - work.started > QUIET),
    mayWrite: !isLongPoll, sent: `${method} ${url.href.split("#")[0]}`,
  });
  work.cause.request = work;
  work.writes = !["GET", "HEAD", "OPTIONS"].includes(method);
  if (work.writes && work.cause.action === action && !work.loop.repeats) {
    action.wroteAt = clock();
    if (url.origin === origin && !action.loads) awaitPush();
  }
  credit("requested", work.cause);
  return work;
}

function finishRequest(work) {
  if (work.cause.action === action && !work.loop.repeats) action.advancedAt = clock();
  credit("requested", work.cause);
  finish(work);
}

/** The page gets a promise of its own, so that a rejection which it ignores is still reported. */
function until(promise, work) {
  const pass = (value) => (finishRequest(work), value);
  const fail = (error) => {
    finishRequest(work);
    throw error;
  };
  return apply(then, promise, [pass, fail]);
}

wrap(window, "fetch", (native, self, args) => {
  const [target, options] = args;
  const promise = apply(native, self, args);
  const [method, url] = target instanceof Request ? [target.method, target.url] : ["GET", target];
  const isAddress = typeof url === "string" || url instanceof URL;
  return until(promise, startRequest(String(options?.method ?? method).toUpperCase(), isAddress ? url : ""));
});

// A fetch ends with its headers, since nobody may ever read its body. Reading it takes the same work up again.
for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
  if (!Response.prototype[name]) continue;
  wrap(Response.prototype, name, (native, self, args) => {
    const promise = apply(native, self, args);
    const work = cause?.request && { ...cause.request, cause };
    if (work) unfinished.add(work);
    return work ? until(promise, work) : promise;
  });
}

/** A spinner may stand in only for a stream's first words, so it takes a change of state to end one at once. */
function streamCounts(now, done) {
  const isDone = done?.at > this.loop.since;
  if (isDone && done.isState) return now - done.at < TRAILING;
  return !((isDone || isArriving()) && now - this.started > QUIET);
}

function startStream(request) {
  const label = request.label.replace("the request", "the stream from");
  const work = start({ shape: `read ${request.shape}`, label, isRequest: true, counts: streamCounts });
  credit("requested", work.cause);
  return work;
}

function readingStream(native, self, args) {
  const promise = apply(native, self, args);
  return cause?.request ? until(promise, startStream(cause.request)) : promise;
}
wrap(ReadableStreamDefaultReader.prototype, "read", readingStream);
wrap(ReadableStream.prototype, "pipeTo", readingStream);
const chunks = new ReadableStream().values?.();
if (chunks) wrap(Object.getPrototypeOf(chunks), "next", readingStream);

const exchangesOfXhr = new WeakMap();

onEachNew("XMLHttpRequest", (xhr) => {
  const state = {};
  exchangesOfXhr.set(xhr, state);
  listen(xhr, "readystatechange progress load error abort timeout loadend", () => {
    if (state.work && xhr.readyState > 1) (xhr.readyState === 4 ? finishRequest : resume)(state.work);
  });
});
wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
  const state = exchangesOfXhr.get(self) ?? {};
  unfinished.delete(state.work);
  Object.assign(state, { work: null, method: String(args[0]).toUpperCase(), url: String(args[1]) });
  return apply(native, self, args);
});
wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
  const state = exchangesOfXhr.get(self);
  if (state && !state.work && self.readyState === 1) state.work = startRequest(state.method, state.url);
  try {
    return apply(native, self, args);
  } catch (error) {
    if (self.readyState !== 1) unfinished.delete(state?.work);
    throw error;
  }
});

answer("caused", ({ method, url }) =>
  [...unfinished].some((work) => work.sent === `${method} ${url}` && work.cause.action && !work.loop.repeats));
