// The popup: what is being watched, and a switch for each site.

import { isOn, loadSwitches, originOf, saveSwitch } from "./origins";
import type { Question, Status } from "./status";

const refreshMs = 500;

const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

async function showStatus(question: Question): Promise<void> {
  const status = (await chrome.runtime.sendMessage(question)) as Status;
  if (byId("status").textContent !== status.text) byId("status").textContent = status.text;
  byId("resume").hidden = !status.paused;
}

/** Lists the sites of the tab and of its frames, and then those that the user has switched before. */
async function showSwitches(tab: ChromeTab | undefined): Promise<void> {
  const switches = await loadSwitches();
  const frames = (tab && (await chrome.webNavigation.getAllFrames({ tabId: tab.id }))) ?? [];
  const addresses = [tab?.url, ...frames.map((frame) => frame.url), ...Object.keys(switches).sort()];
  const rows = [...new Set(addresses.flatMap((address) => originOf(address) ?? []))].map((origin) => {
    const box = Object.assign(document.createElement("input"), {
      type: "checkbox",
      checked: isOn(switches, origin),
    });
    box.onchange = () => saveSwitch(origin, box.checked);
    const label = document.createElement("label");
    label.append(box, origin);
    return label;
  });
  byId("origins").replaceChildren(...rows);
}

/** A host with a port is nearly always a development server, which has no certificate. */
function withScheme(text: string): string {
  if (text.includes("://")) return text;
  return `${/^[^/]*:\d/.test(text) ? "http" : "https"}://${text}`;
}

async function main(): Promise<void> {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const field = byId<HTMLInputElement>("address");
  const entered = () => originOf(withScheme(field.value.trim()));
  field.oninput = () =>
    field.setCustomValidity(entered() ? "" : "Give an address such as https://example.com");
  byId("add").onsubmit = async (event) => {
    event.preventDefault();
    const origin = entered();
    if (origin) await saveSwitch(origin, true);
    field.value = "";
    await showSwitches(tab);
  };
  byId("resume").onclick = () => showStatus({ tabId: tab?.id, resume: true });
  setInterval(() => showStatus({ tabId: tab?.id }), refreshMs);
  await Promise.all([showStatus({ tabId: tab?.id }), showSwitches(tab)]);
}

void main();
