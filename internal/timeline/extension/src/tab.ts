// One tab with the debugger attached. To the recorder it is a target of a whole browser.

import { type DebuggerEvent, type FrameTree, Gate } from "./gate";
import { isBlank } from "./origins";

/** What a tab needs of the relay. */
export interface Outlet {
  isOn(address: string): boolean;
  send(message: object): void;
  note(text: string): void;
}

/** How a tab came to its page while it was not watched. The other side is record/away.go. */
export interface Arrival {
  openerId?: string;
  arrived?: "typed" | "led";
}

/** All that the recorder may ask. */
const commands = new Set(
  `DOM.getFrameOwner DOM.resolveNode Log.enable Network.configureDurableMessages Network.enable
  Network.getCookies Network.getRequestPostData Network.getResponseBody Page.addScriptToEvaluateOnNewDocument
  Page.enable Page.getFrameTree Page.getNavigationHistory Page.navigate Runtime.addBinding
  Runtime.callFunctionOn Runtime.enable Runtime.evaluate Runtime.releaseObject Runtime.runIfWaitingForDebugger
  Runtime.setAsyncCallStackDepth Target.detachFromTarget Target.setAutoAttach`.split(/\s+/),
);

/** A page that loads for longer has its frames watched all the same. */
const loadMs = 3000;

export const pause = (ms: number) => new Promise((done) => setTimeout(done, ms));

const notOn = "that site is not switched on in the extension";

export interface Command {
  id: number;
  sessionId?: string;
  method: string;
  params?: { url?: string; urls?: string[] };
}

export class Tab {
  readonly session = crypto.randomUUID();
  targetId = "";
  private readonly children = new Set<string>();
  /** Until there is a gate, the recorder has not been told of the tab, and events wait. */
  private gate?: Gate;
  private waiting: DebuggerEvent[] = [];
  private ended = false;

  constructor(
    readonly tabId: number,
    private readonly outlet: Outlet,
  ) {}

  get isWatched(): boolean {
    return this.gate !== undefined;
  }

  /** False once the tab shows a page that is not to be watched. */
  get isAllowed(): boolean {
    return this.gate?.isOpen ?? true;
  }

  has(session: string): boolean {
    return session === this.session || this.children.has(session);
  }

  private call(method: string, params?: object, sessionId?: string): Promise<unknown> {
    return chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params);
  }

  /** Attaches, and announces the tab unless its page turns out not to be one to watch. */
  async watch(arrival: () => Arrival): Promise<boolean> {
    const since = Date.now();
    await chrome.debugger.attach({ tabId: this.tabId }, "1.3");
    // An extension cannot hold a new page back, so its requests are asked for before anything else.
    const [, , answer] = await Promise.all(
      ["Network.enable", "Page.enable", "Page.getFrameTree"].map((method) => this.call(method)),
    );
    const { frameTree } = answer as { frameTree: FrameTree };
    const { id, url, unreachableUrl, urlFragment = "" } = frameTree.frame;
    const gate = new Gate(
      id,
      (address) => this.outlet.isOn(address),
      (text) => this.outlet.note(text),
    );
    gate.learn(frameTree);
    if (!gate.isOpen || (isBlank(url) && !(await this.isOurBlank())) || this.ended) return false;

    this.targetId = id;
    this.gate = gate;
    const { openerId, arrived } = arrival();
    const targetInfo = { targetId: id, type: "page", url: unreachableUrl ?? url + urlFragment, openerId };
    const params = { sessionId: this.session, targetInfo, since, arrived };
    this.outlet.send({ method: "Target.attachedToTarget", params });
    for (const event of this.waiting.splice(0)) this.heard(event);
    this.showSign();
    return true;
  }

  /** A blank page that another site opened is that site's to write in. */
  private async isOurBlank(): Promise<boolean> {
    const expression = "opener ? origin : origin.replace('null', '')";
    const { result } = (await this.call("Runtime.evaluate", { expression })) as { result: { value: string } };
    return result.value === "" || this.outlet.isOn(result.value);
  }

  /** The browser takes the sign away with each new page. */
  showSign(): void {
    chrome.action.setBadgeText({ tabId: this.tabId, text: "REC" }).catch(() => {}); // the tab may have closed
  }

  heard(event: DebuggerEvent): void {
    if (this.ended) return;
    if (!this.gate) {
      this.waiting.push(event);
      return;
    }
    const child = event.params.sessionId ?? "";
    if (event.method === "Target.attachedToTarget") this.children.add(child);
    if (event.method === "Target.detachedFromTarget") this.children.delete(child);
    for (const { session, method, params } of this.gate.pass(event)) {
      this.outlet.send({ sessionId: session || this.session, method, params });
    }
  }

  async run({ sessionId, method, params = {} }: Command): Promise<unknown> {
    if (!commands.has(method)) throw new Error(`the extension does not relay ${method}`);
    const named = method === "Network.getCookies" ? (params.urls ?? [""]) : params.url ? [params.url] : [];
    if (!named.every((address) => this.outlet.isOn(address))) throw new Error(notOn);
    if (method === "Target.setAutoAttach" && sessionId === this.session) await this.loaded();
    const result = await this.call(method, params, sessionId === this.session ? undefined : sessionId);
    if (method === "Page.getFrameTree") this.gate?.learn((result as { frameTree: FrameTree }).frameTree);
    if (!this.gate?.isOpen) throw new Error(notOn);
    if (method !== "Page.getNavigationHistory") return result;
    const history = result as { entries: { url: string }[] };
    return { ...history, entries: history.entries.map((it) => (this.outlet.isOn(it.url) ? it : {})) };
  }

  /** A frame that another debugger is holding back may never load if this one asks for frames meanwhile. */
  private async loaded(): Promise<void> {
    const deadline = Date.now() + loadMs;
    while (Date.now() < deadline && (await chrome.tabs.get(this.tabId)).status === "loading") await pause(50);
  }

  /** Lets no more through. It returns whether the recorder knew the tab. */
  end(): boolean {
    const known = this.isWatched;
    this.gate = undefined;
    this.ended = true;
    return known;
  }
}

/** Takes the debugger and the sign off a tab. Either may be gone already, and so may the tab. */
export async function letGo(tabId: number): Promise<void> {
  await Promise.allSettled([
    chrome.debugger.detach({ tabId }),
    chrome.action.setBadgeText({ tabId, text: "" }),
  ]);
}
