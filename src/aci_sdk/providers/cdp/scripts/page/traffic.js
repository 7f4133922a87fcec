// Telling the recorder why each request was sent, and which socket messages answered the action.

const NAMES_A_KIND = /^(type|event|kind|op|method|msg|msg_type|action|command|status|state)$/;
const LONGEST_KIND = 100;
/** A framework draws a message's content this soon after it. */
const DRAWING = 400;

const tell = (...news) => apply(dispatchEvent, bus, [new Message(CHANNEL + "traffic", { detail: stringify(news) })]);

function tellingCause(native, self, args) {
  const before = unfinished.size;
  const result = apply(native, self, args);
  const work = unfinished.size > before && [...unfinished].findLast((each) => each.sent);
  if (work) {
    // A write may repeat because the person went on typing, or only sound like a long poll. It takes both.
    const signs = [!work.mayWrite, work.loop.repeats].filter(Boolean).length;
    const isRoutine = !work.cause.action || signs > work.writes;
    tell("request", work.sent.slice(0, 2000), isRoutine ? "routine" : work.cause.action.loads ? "loading" : "input");
  }
  return result;
}
wrap(window, "fetch", tellingCause);
wrap(XMLHttpRequest.prototype, "send", tellingCause);

/** What stays the same when a message has other content: its keys, and the word that says what sort it is. */
function kindOfMessage(data) {
  if (typeof data !== "string") return "binary";
  let value;
  try {
    value = parse(data.replace(/^\w{0,2}(?=[[{])/, ""));
  } catch {
    return "text";
  }
  if (!value || typeof value !== "object") return "text";
  if (Array.isArray(value)) return "list";
  const part = (key) => (NAMES_A_KIND.test(key) && /^[\w.:/-]{1,30}$/.test(value[key]) ? `${key}=${value[key]}` : key);
  return withoutIds(Object.keys(value).sort().map(part).join(" ")).slice(0, LONGEST_KIND);
}

const isHeartbeat = (data) =>
  typeof data === "string" && data.length < 100 && /\b(ping|pong|heartbeat|keep-?alive)\b/i.test(data);

/** The shapes that have come with nothing asked, or again and again for one question. */
const idleShapes = new Set();
let lastAnswerAt = -Infinity;

wrap(Channel.prototype, "send", (native, self, args) => {
  apply(native, self, args);
  if (self.exchange?.action === action && clock() - self.exchange.askedAt < BURST && !isHeartbeat(args[0])) tell("sent");
});

wrap(Channel.prototype, "hear", (native, self, args) => {
  const [now, shape] = [clock(), shapeOfMessage(args[0])];
  const wasLate = self.unprompted.has(shape);
  apply(native, self, args);
  const firstAt = self.exchange?.action === action && (self.exchange.firstAt ??= new Map());
  if (firstAt && !firstAt.has(shape) && firstAt.size < MOST_SHAPES) firstAt.set(shape, now);
  if (!firstAt || now - firstAt.get(shape) > DRAWING) addShape(idleShapes, shape);
  // A slow app's answers all come once the wait is over, where they are soon taken for a ticker's.
  const isAnswer = cause?.action === action || (wasLate && !idleShapes.has(shape));
  if (!isAnswer || isHeartbeat(args[0])) return;
  lastAnswerAt = now;
  tell("heard", kindOfMessage(args[0]));
});

on("changed", (event) => {
  if (clock() - lastAnswerAt > DRAWING || !parse(event.detail).text) return;
  lastAnswerAt = -Infinity;
  tell("shown");
});

// A replay knows that an answer is still to come, however long the server has been quiet.
on("awaiting", () => {
  for (const { exchange } of channels.values()) {
    if (exchange?.action === action) Object.assign(exchange, { began: clock(), lastAt: clock(), isDone: false });
  }
});
