// The few extension APIs that are used here.

interface ChromeEvent<Arguments extends unknown[]> {
  addListener(listener: (...args: Arguments) => void): void;
}

interface Debuggee {
  tabId?: number;
  sessionId?: string;
}

interface ChromeTab {
  id: number;
  url?: string;
  pendingUrl?: string;
  status?: "unloaded" | "loading" | "complete";
}

declare const chrome: {
  action: {
    setBadgeText(details: { tabId?: number; text: string }): Promise<void>;
    setBadgeBackgroundColor(details: { color: string }): Promise<void>;
  };
  alarms: {
    create(name: string, schedule: { periodInMinutes: number }): Promise<void>;
    onAlarm: ChromeEvent<[]>;
  };
  debugger: {
    attach(target: Debuggee, version: string): Promise<void>;
    detach(target: Debuggee): Promise<void>;
    sendCommand(target: Debuggee, method: string, params?: object): Promise<unknown>;
    onEvent: ChromeEvent<[source: Debuggee, method: string, params?: object]>;
    onDetach: ChromeEvent<[source: Debuggee, reason: "target_closed" | "canceled_by_user"]>;
  };
  runtime: {
    getURL(path: string): string;
    sendMessage(message: unknown): Promise<unknown>;
    onMessage: ChromeEvent<[message: unknown, sender: unknown, respond: (answer: unknown) => void]>;
    onStartup: ChromeEvent<[]>;
  };
  storage: Record<
    "local" | "session",
    { get<T extends object>(defaults: T): Promise<T>; set(items: object): Promise<void> }
  > & { onChanged: ChromeEvent<[]> };
  tabs: {
    create(properties: { url: string }): Promise<ChromeTab>;
    get(tabId: number): Promise<ChromeTab>;
    query(filter: { active?: boolean; currentWindow?: boolean }): Promise<ChromeTab[]>;
  };
  webNavigation: {
    getAllFrames(details: { tabId: number }): Promise<{ url: string }[] | null>;
    onCommitted: ChromeEvent<[{ tabId: number; frameId: number; url: string; transitionType: string }]>;
    onCreatedNavigationTarget: ChromeEvent<[{ tabId: number; sourceTabId: number; url: string }]>;
  };
};
