// What every library's page shares: its data, and its calls to page_server.py.

export const COUNTRIES = ["France", "Germany", "Italy", "Portugal", "Spain"];
export const EXTRAS = ["Batteries", "Cable", "Case", "Manual", "Strap"];
export const SHIPPING = ["Standard", "Express", "Pickup"];
export const CITIES = (
  "Aachen Amsterdam Antwerp Athens Barcelona Basel Bergen Berlin Bern Bilbao Bologna Bonn Bordeaux Bremen Brno " +
  "Brussels Cork Dresden Dublin Geneva Genoa Ghent Graz Hamburg Helsinki Krakow Leeds Lille Lisbon Lyon Madrid " +
  "Milan Munich Naples Oslo Paris Portoferraio Porto Prague Riga Rome Seville Turin Vienna Warsaw Zurich"
).split(" ");

// suites/libraries.py makes the same rows.
export const parcels = (count) =>
  Array.from({ length: count }, (_, n) => ({
    id: n,
    parcel: `P-${1000 + n}`,
    weight: ((n * 37) % 401) + 1,
    city: CITIES[n % CITIES.length],
    remark: `Shelf ${n}`,
  }));

const visit = new URLSearchParams(location.search).get("visit");
const post = (url, body) => fetch(url, { method: "POST", body: JSON.stringify(body) });
let reported = Promise.resolve();

// One at a time, so that the server's last value is the component's last.
export function report(name, value) {
  const change = { [name]: Array.isArray(value) ? [...value].sort() : value };
  reported = reported.then(() => post(`/report/${visit}`, change));
}

export const reportFile = async (file) => report("file", `${file.name}: ${await file.text()}`);

export const loadAccount = async () => (await fetch("/account")).json();

let typing;
export function search(text, show) {
  clearTimeout(typing);
  typing = setTimeout(async () => show(await (await fetch(`/search?${new URLSearchParams({ text })}`)).json()), 400);
}

export const quoteByFetch = async () => (await post("/quote")).json();

export async function quoteByStream(show) {
  const reader = (await post("/quote/stream")).body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) show((text += part.value));
}

export async function quoteByPolling() {
  const { url } = await (await post("/jobs")).json();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const job = await (await fetch(url)).json();
    if (job.done) return job.text;
  }
}

// Connects now, and returns the function that asks.
export function quoteBySocket(show) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  const open = new Promise((resolve) => (socket.onopen = resolve));
  socket.onmessage = ({ data }) => {
    const { text } = JSON.parse(data);
    if (text) show(text);
  };
  return () => open.then(() => socket.send("quote"));
}
