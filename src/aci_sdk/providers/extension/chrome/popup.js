const element = (id) => document.getElementById(id);
const label = ({ title, url }) => [title, new URL(url).host].filter(Boolean).join(" · ");

async function ask(request) {
  const { tabId, error } = await chrome.runtime.sendMessage(request);
  const targets = await chrome.debugger.getTargets();
  const tabs = targets.filter((tab) => tab.tabId && /^(https?:|about:blank)/.test(tab.url));
  const [active] = await chrome.tabs.query({ active: true, currentWindow: true });
  const chosen = request.tabId ?? active?.id;
  const options = tabs.map((tab) => new Option(label(tab), tab.tabId, false, tab.tabId === chosen));
  element("tab").replaceChildren(new Option("Choose a tab", ""), ...options);
  element("title").textContent = tabs.filter((tab) => tab.tabId === tabId).map(label);
  element("error").textContent = error ?? "";
  element("pairing").hidden = Boolean(tabId);
  element("sharing").hidden = !tabId;
}

element("pairing").onsubmit = (event) => {
  event.preventDefault();
  ask({ type: "share", code: element("code").value, tabId: Number(element("tab").value) });
};
element("stop").onclick = () => ask({ type: "stop" });
ask({ type: "status" });
