// The service worker: it stays connected to the recorder whenever one runs, and hands the browser's events
// to the relay. The browser may end it at any time, so nothing that must last is kept in it.

import { connect } from "./connect";
import { loadSwitches } from "./origins";
import { Relay } from "./relay";
import type { Question, Status } from "./status";
import { letGo } from "./tab";

/** Each turn calls an extension API, which also keeps the browser from ending the worker as idle. */
const turnMs = 1000;

let relay: Relay | undefined;
let recording = "";
let paused = false;
let problem = "Looking for the recorder…";

/** A user who cancels the browser's bar is not watched again in that recording, unless they ask for it. */
async function readSettings() {
  const [switches, { cancelled }] = await Promise.all([
    loadSwitches(),
    chrome.storage.session.get({ cancelled: "" }),
  ]);
  paused = cancelled !== "" && cancelled === recording;
  return switches;
}

async function open(): Promise<void> {
  await chrome.storage.session.get({}); // fetch alone does not count as being busy
  const connection = await connect();
  recording = connection.recording;
  const switches = await readSettings();
  if (connection.socket.readyState !== WebSocket.OPEN) return;
  relay = new Relay(connection.socket, switches, paused);
  connection.socket.onclose = () => {
    relay?.close();
    relay = undefined;
  };
}

async function stayConnected(): Promise<never> {
  for (;;) {
    if (relay) void relay.review();
    else await open().catch((error: Error) => (problem = error.message));
    await new Promise((done) => setTimeout(done, turnMs));
  }
}

function statusOf(tabId: number): Status {
  if (!relay) return { text: problem, paused: false };
  if (paused) return { text: "Paused, because you cancelled the browser's debugging bar.", paused };
  return { text: relay.isWatching(tabId) ? "Recording this tab." : "Recording, but not this tab.", paused };
}

chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId = "" }, method, params = {}) =>
  relay?.heard(tabId, { session: sessionId, method, params }),
);
chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  if (reason === "canceled_by_user") {
    relay?.cancelled();
    void chrome.storage.session.set({ cancelled: recording });
  }
  void relay?.detached(tabId);
});
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId, url }) =>
  relay?.opened(tabId, sourceTabId, url),
);
chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, url, transitionType }) => {
  if (frameId === 0) relay?.committed(tabId, url, transitionType);
});
chrome.storage.onChanged.addListener(async () => {
  const switches = await readSettings();
  relay?.configure(switches, paused);
});
chrome.runtime.onMessage.addListener((message, _, respond) => {
  const { tabId = -1, resume } = message as Question;
  if (resume) void chrome.storage.session.set({ cancelled: "" });
  respond(statusOf(tabId));
});

// These only wake the worker, which then runs this file: when the browser starts, and after it ended the worker.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });

void chrome.action.setBadgeBackgroundColor({ color: "#c5221f" });
// A worker that was ended had no time to let go of its tabs.
void chrome.tabs
  .query({})
  .then((tabs) => Promise.all(tabs.map((tab) => letGo(tab.id))))
  .then(stayConnected);
