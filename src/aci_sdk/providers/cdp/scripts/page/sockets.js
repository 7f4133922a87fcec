// Exchanges over a WebSocket or an event stream. Nothing on the wire says when the answer is complete, so one lasts
// until a busy sign comes down, or else until the server has been quiet for a while.

/** Somewhat over a second, since so many queries take a round one. */
const QUIET = 1200;
/** An app may say that it is done just before its last messages. */
const TRAILING = 50;
const BURST = 40;
const channels = new Map();

const hasChannel = () => channels.size > 0;

/** Two messages of one ticker have the same shape. */
function shapeOfMessage(data) {
  if (typeof data === "string") return withoutIds(data.slice(0, 200)).replace(/[-.0]+/g, "0").slice(0, 80);
  return `${Math.round(2 * Math.log2((data?.byteLength ?? data?.size ?? 0) + 1))} bytes`;
}

class Channel {
  /** How often each shape has come with nothing asked. */
  unprompted = new Map();
  /** When the latest three bursts of unprompted messages of a new shape came. */
  surprises = [];
  exchange = null;

  constructor(socket, kind) {
    const url = URL.parse(socket.url);
    this.label = `the ${kind} ${url.host === location.host ? "" : url.host}${url.pathname.slice(0, 120)}`;
    this.isStream = kind !== "WebSocket";
    channels.set(socket, this);
  }

  ask() {
    const now = clock();
    if (this.exchange?.action !== action) {
      this.exchange = { action, began: now, shapes: new Set(), bursts: 0 };
      // What came only once after the last action was its answer, come late.
      for (const [shape, times] of this.unprompted) if (times < 2) this.unprompted.delete(shape);
      if (this.surprises.length < 3) this.surprises = [];
    }
    Object.assign(this.exchange, { askedAt: now, lastAt: now });
    stirred = true;
  }

  send(data) {
    const owner = ownerOf(`send ${shapeOfMessage(data)}`);
    // An acknowledgement asks nothing new.
    if (owner === action && !(cause?.heard && this.exchange?.action === action)) this.ask();
    else if (owner === action) this.exchange.lastAt = clock();
  }

  isOpen(now, done) {
    const { exchange } = this;
    if (exchange?.action !== action || exchange.isTicker) return false;
    // A page's first spinner may only wait for the connection.
    const isAboutIt = !action.loads || done?.raisedAt > exchange.askedAt - BURST;
    const isDone = isAboutIt && exchange.heardAt > exchange.askedAt && done?.at > exchange.heardAt - TRAILING;
    if (isDone && (done.isState || !this.isStream)) return now - Math.max(done.at, exchange.lastAt) < TRAILING;
    return now - exchange.lastAt < QUIET || (this.isStream && !isArriving() && !done && exchange.opened);
  }

  hear(data) {
    const [now, shape, { exchange }] = [clock(), shapeOfMessage(data), this];
    const isNoisy = this.surprises.length === 3 && now - this.surprises[0] < 3 * STEADY;
    const times = this.unprompted.get(shape) ?? 0;
    const isAwaited = this.isOpen(now) && !exchange.isDone;
    if (isAwaited && isArriving() && now - exchange.began > STEADY - 2 * BURST) {
      exchange.isTicker = exchange.shapes.has(shape) || exchange.bursts > 5;
      if (exchange.isTicker) for (const known of exchange.shapes) this.unprompted.set(known, 2);
      if (exchange.isTicker && exchange.shapes.size > 5) this.surprises = [now, now, now];
    }
    const isTick = times > 1 || (isAwaited ? isNoisy || exchange.isTicker : isNoisy && !times);
    if (isAwaited && !isTick) {
      exchange.bursts += now - exchange.lastAt > BURST;
      exchange.shapes.add(shape);
      exchange.lastAt = exchange.heardAt = now;
    } else if (!isAwaited || isNoisy) this.learn(shape, times, now);
    // A message that nobody awaits any longer may still be the action's answer, come late.
    const isAnswer = !isTick && (exchange?.action === action || action.postedAt);
    enter({ ...causeFrom(isAnswer ? action : null), heard: true });
  }

  learn(shape, times, now) {
    if (this.unprompted.size > MOST_SHAPES) this.unprompted.clear();
    if (now - (this.learntAt ?? -Infinity) < BURST / 4 && !times) return;
    this.learntAt = now;
    this.unprompted.set(shape, times + 1);
    if (!times) this.surprises = [...this.surprises.slice(-2), now];
  }
}

function followChannel(socket, kind) {
  const channel = new Channel(socket, kind);
  const opener = causeFrom(ownerOf(`open ${withoutIds(channel.label)}`));
  if (opener.action === action) {
    channel.ask();
    channel.exchange.opened = true;
  }
  listen(socket, "open", () => enter(opener));
  listen(socket, "message", (event) => channel.hear(event.data));
  listen(socket, "close error", () => {
    // An event stream that the server has ended connects again by itself.
    channel.exchange = null;
    if (!channel.isStream || socket.readyState === EventSource.CLOSED) channels.delete(socket);
    enter(causeFrom(null));
  });
  return channel;
}

onEachNew("WebSocket", (socket) => followChannel(socket, "WebSocket"));
onEachNew("EventSource", (stream) => {
  const channel = followChannel(stream, "event stream");
  const named = new Set(["message", "open", "error"]);
  // Its events may have any name, and only those that the page listens for can be heard.
  const value = function (type, ...rest) {
    if (!named.has(type)) listen(stream, type, (event) => channel.hear(event.data));
    named.add(type);
    return apply(addEventListener, this, [type, ...rest]);
  };
  Object.defineProperty(stream, "addEventListener", { value, writable: true, configurable: true });
});
wrap(WebSocket.prototype, "send", (native, self, args) => {
  const result = apply(native, self, args);
  if (self.readyState === WebSocket.OPEN) (channels.get(self) ?? followChannel(self, "WebSocket")).send(args[0]);
  return result;
});
wrap(EventSource.prototype, "close", (native, self, args) => {
  channels.delete(self);
  return apply(native, self, args);
});

/** The labels of the exchanges that are still going on. */
function exchanges(now, done) {
  // The answer to a write that has changed nothing yet may come down a line that was open already.
  const awaitsPush = !done && action.postedAt && !(action.changedAt > action.postedAt) && !action.loads;
  if (awaitsPush && !action.pushAwaited) for (const channel of channels.values()) channel.ask();
  action.pushAwaited ||= awaitsPush;
  const labels = [];
  for (const channel of channels.values()) {
    const isOpen = channel.isOpen(now, done);
    if (channel.exchange) channel.exchange.isDone = !isOpen;
    if (isOpen) labels.push(channel.label);
  }
  return labels;
}
