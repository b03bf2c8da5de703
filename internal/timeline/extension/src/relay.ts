// Keeps the debugger attached to exactly the tabs that are switched on, for one connection to the recorder.

import type { DebuggerEvent } from "./gate";
import { isBlank, isOn, type Switches } from "./origins";
import { type Arrival, type Command, letGo, type Outlet, pause, Tab } from "./tab";

/** The transitions of webNavigation by which a person names a page, and does not follow one. */
const typed = /^(typed|auto_bookmark|generated|keyword)/;
/** The browser detaches the debugger from a closing tab a moment before the tab is gone. */
const closingMs = 150;
/** A tab with an open dialog answers nothing, and must not hold up the others. */
const readyMs = 1500;

export class Relay implements Outlet {
  private readonly tabs = new Map<number, Tab>();
  private readonly starting = new Map<number, Promise<void>>();
  private readonly arrivals = new Map<number, Arrival>();
  /** Blank tabs that turned out to be another site's. */
  private readonly foreign = new Set<number>();
  private readonly noted = new Set<string>();
  private closed = false;

  constructor(
    private readonly socket: WebSocket,
    private switches: Switches,
    private paused: boolean,
  ) {
    socket.onmessage = (event) => void this.answer(JSON.parse(event.data));
    void Promise.race([this.review(), pause(readyMs)]).then(() => this.send({ method: "Testwright.ready" }));
  }

  isOn(address: string | undefined): boolean {
    return isOn(this.switches, address);
  }

  send(message: object): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  note(text: string): void {
    if (!this.noted.has(text)) this.send({ method: "Testwright.note", params: { text } });
    this.noted.add(text);
  }

  isWatching(tabId: number): boolean {
    return this.tabs.get(tabId)?.isWatched ?? false;
  }

  configure(switches: Switches, paused: boolean): void {
    this.switches = switches;
    this.paused = paused;
    this.foreign.clear();
    void this.review();
  }

  cancelled(): void {
    this.paused = true;
    this.note("watching was cancelled in the browser's bar; to go on, choose Watch again in the extension");
  }

  close(): void {
    this.closed = true;
    for (const tab of this.tabs.values()) void this.leave(tab);
  }

  /** Looks at every tab. It also tries again where the browser refused. */
  async review(): Promise<void> {
    for (const tab of this.tabs.values()) if (this.paused || !tab.isAllowed) void this.leave(tab);
    const open = (await chrome.tabs.query({})).filter((tab) => tab.status !== "unloaded");
    await Promise.all(open.map((tab) => this.consider(tab.id, isBlank(tab.url) ? tab.pendingUrl : tab.url)));
  }

  /** A blank tab is watched too, or the first request of the page that it goes to would be lost. */
  private async consider(tabId: number, address: string | undefined): Promise<void> {
    const isWanted = isBlank(address) ? !this.foreign.has(tabId) : this.isOn(address);
    if (isWanted && !this.paused && !this.closed && !this.tabs.has(tabId)) {
      const tab = new Tab(tabId, this);
      this.tabs.set(tabId, tab);
      this.starting.set(tabId, this.start(tab));
    }
    await this.starting.get(tabId);
  }

  private async start(tab: Tab): Promise<void> {
    try {
      if (await tab.watch(() => this.arrivals.get(tab.tabId) ?? {})) this.arrivals.delete(tab.tabId);
      else this.foreign.add(tab.tabId);
    } catch (error) {
      const { message } = error as Error;
      if (/different extension|policy/i.test(message)) {
        this.note(
          `the browser kept the extension out of a tab for a time (${message}), so actions may be missing; ` +
            "the usual cause is a password manager's menu",
        );
      }
    }
    if (!tab.isWatched) await this.leave(tab);
  }

  private async leave(tab: Tab, closed = false): Promise<void> {
    if (tab.end()) {
      this.send({
        method: "Target.detachedFromTarget",
        params: { sessionId: tab.session, stillOpen: !closed },
      });
    }
    if (this.tabs.get(tab.tabId) === tab) await letGo(tab.tabId);
    if (this.tabs.get(tab.tabId) !== tab) return;
    this.tabs.delete(tab.tabId);
    this.starting.delete(tab.tabId);
  }

  heard(tabId: number, event: DebuggerEvent): void {
    const tab = this.tabs.get(tabId);
    tab?.heard(event);
    if (tab && !tab.isAllowed) void this.leave(tab);
  }

  /** The browser took the debugger away: the tab closed, or shows something that extensions may not see. */
  async detached(tabId: number): Promise<void> {
    const tab = this.tabs.get(tabId);
    if (!tab) return;
    const isOpen = () => chrome.tabs.get(tabId).then(Boolean, () => false);
    const stillOpen = (await isOpen()) && (await pause(closingMs).then(isOpen));
    if (this.tabs.get(tabId) === tab) await this.leave(tab, !stillOpen);
  }

  opened(tabId: number, openerTabId: number, address: string): void {
    const opener = this.tabs.get(openerTabId);
    if (!opener?.isWatched) return;
    this.arrivals.set(tabId, { openerId: opener.targetId });
    void this.consider(tabId, address);
  }

  committed(tabId: number, address: string, transition: string): void {
    this.foreign.delete(tabId);
    if (this.isWatching(tabId)) {
      this.tabs.get(tabId)?.showSign();
    } else if (this.isOn(address)) {
      this.arrivals.set(tabId, {
        ...this.arrivals.get(tabId),
        arrived: typed.test(transition) ? "typed" : "led",
      });
      void this.consider(tabId, address);
    } else if (!isBlank(address)) {
      this.arrivals.delete(tabId);
    }
  }

  private async answer(command: Command): Promise<void> {
    const { id, sessionId } = command;
    try {
      this.send({
        id,
        result: (await (sessionId ? this.tabOf(sessionId).run(command) : this.openTab(command))) ?? {},
      });
    } catch (error) {
      this.send({ id, error: { message: (error as Error).message } });
    }
  }

  private tabOf(session: string): Tab {
    for (const tab of this.tabs.values()) if (tab.isWatched && tab.has(session)) return tab;
    throw new Error("the tab is no longer watched");
  }

  /** The one command that is for the whole browser. */
  private async openTab({ method }: Command): Promise<void> {
    if (method !== "Target.createTarget") throw new Error(`the extension does not relay ${method}`);
    const tab = await chrome.tabs.create({ url: "about:blank" });
    await this.consider(tab.id, "about:blank");
  }
}
