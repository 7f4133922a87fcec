// Each side proves that it knows the code without sending it. The other half is pairing.py.

const PATIENCE_MS = 5000;
const encode = (text) => new TextEncoder().encode(text);
const hex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

async function proof(secret, ...parts) {
  const key = await crypto.subtle.importKey("raw", encode(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return hex(await crypto.subtle.sign("HMAC", key, encode(parts.join(" "))));
}

function reply(socket) {
  return new Promise((resolve, reject) => {
    socket.onmessage = (message) => resolve(message.data);
    socket.onclose = reject;
    setTimeout(reject, PATIENCE_MS);
  });
}

/** A socket to the computer that printed the code. */
export async function pair(code) {
  const [, port, groups] = code.toUpperCase().replace(/\s/g, "").match(/^(\d{1,5})((?:-[A-Z2-9]{4}){4})$/) ?? [];
  if (!port || port > 65535) throw new Error("That is not a pairing code. Paste all of it, with its first number.");
  const secret = groups.slice(1);
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  try {
    const theirs = await reply(socket);
    const ours = hex(crypto.getRandomValues(new Uint8Array(16)));
    const expected = await proof(secret, "computer", theirs, ours);
    socket.send(`${ours} ${await proof(secret, "extension", theirs, ours)}`);
    if ((await reply(socket)) === expected) return socket;
  } catch {
    // The browser tells a script nothing of why a socket closed.
  }
  socket.close();
  throw new Error("No computer is waiting with that code. A code works once: check it, or start another computer.");
}
