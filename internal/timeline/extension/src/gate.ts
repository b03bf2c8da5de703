// Decides which of a tab's events may leave the browser. The debugger sees every frame of a tab, and sees
// the tab on its way to another site, so being attached is not enough.

import { isBlank, originOf } from "./origins";

export interface Frame {
  id: string;
  parentId?: string;
  url: string;
  urlFragment?: string;
  unreachableUrl?: string;
}

export interface FrameTree {
  frame: Frame;
  childFrames?: FrameTree[];
}

export interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  parentFrameId?: string;
}

/** The members of events' parameters that say whose they are. */
export interface Params {
  frame?: Frame;
  frameId?: string;
  parentFrameId?: string;
  reason?: string;
  url?: string;
  type?: string;
  payload?: string;
  requestId?: string;
  request?: { url: string };
  redirectResponse?: { url: string };
  context?: { id: number; origin: string; auxData?: { frameId?: string } };
  executionContextId?: number;
  exceptionDetails?: { executionContextId?: number };
  entry?: { networkRequestId?: string };
  sessionId?: string;
  targetInfo?: TargetInfo;
}

export interface DebuggerEvent {
  /** Empty for the tab itself; else that of a frame in another process, or of a worker. */
  session: string;
  method: string;
  params: Params;
}

/** A Map that forgets its oldest entries, for things whose end is not always told. */
class Recent<V> extends Map<string, V> {
  override set(key: string, value: V): this {
    if (this.size >= 10_000) this.delete(this.keys().next().value ?? "");
    return super.set(key, value);
  }
}

export class Gate {
  /** The address and the parent of each frame and worker. */
  private readonly places = new Map<string, { url: string; parent?: string }>();
  /** The frame or worker at the root of each session. */
  private readonly roots = new Map<string, string>();
  private readonly contexts = new Map<string, { origin: string; place?: string }>();
  /** Whether each request's events pass. */
  private readonly requests = new Recent<boolean>();
  /** Headers that came before it was known whose request they belong to. */
  private readonly early = new Recent<DebuggerEvent[]>();

  constructor(
    private readonly top: string,
    private readonly isOn: (address: string) => boolean,
    private readonly note: (text: string) => void,
  ) {
    this.roots.set("", top);
  }

  learn({ frame, childFrames = [] }: FrameTree): void {
    const parent = frame.parentId ?? this.places.get(frame.id)?.parent;
    this.places.set(frame.id, { url: frame.unreachableUrl ?? frame.url, parent });
    for (const child of childFrames) this.learn(child);
  }

  /** Whether the tab's own page may be watched. */
  get isOpen(): boolean {
    return this.admits(this.places.get(this.top)?.url ?? "");
  }

  private admits(address: string): boolean {
    return isBlank(address) || this.isOn(address);
  }

  /** A blank frame, or one made of text, belongs to the page that holds it. */
  private siteOf(id: string | undefined): string | undefined {
    const place = id === undefined ? undefined : this.places.get(id);
    return place && (originOf(place.url) ?? this.siteOf(place.parent));
  }

  private siteOfContext(session: string, id: number | undefined): string | undefined {
    const context = this.contexts.get(`${session} ${id}`);
    return originOf(context?.origin) ?? this.siteOf(context?.place ?? this.roots.get(session));
  }

  /** Returns what to send in the event's place. */
  pass(event: DebuggerEvent): DebuggerEvent[] {
    const { session, method, params } = event;
    this.follow(event);
    if (!this.isOpen) return [];
    if (method.startsWith("Network.")) return this.passTraffic(event);
    if (method === "Runtime.executionContextCreated" && params.context) {
      // The recorder needs every context, in case the user switches its site on later.
      return [{ ...event, params: { context: { ...params.context, origin: "" } } }];
    }
    if (method === "Page.frameStartedNavigating") return this.admits(params.url ?? "") ? [event] : [];
    if (/^Target\.|^Page\.frame(At|De)tached|ContextDestroyed/.test(method)) return [event];
    if (this.requests.get(params.entry?.networkRequestId ?? "") === false) return [];

    const context = params.executionContextId ?? params.exceptionDetails?.executionContextId;
    const frame = params.frame?.id ?? params.frameId;
    const site = frame ? this.siteOf(frame) : this.siteOfContext(session, context);
    if (this.admits(site ?? "")) return [event];
    if (params.payload?.startsWith('{"type":"action"')) {
      this.note(`what was done in a frame of ${site} was not recorded; switch that site on in the extension`);
    }
    return [];
  }

  private follow({ session, method, params }: DebuggerEvent): void {
    const { frame, frameId = "", context, targetInfo: target } = params;
    if (method === "Page.frameNavigated" && frame) {
      this.learn({ frame });
    } else if (method === "Page.frameAttached" && !this.places.has(frameId)) {
      this.places.set(frameId, { url: "", parent: params.parentFrameId });
    } else if (method === "Page.frameDetached" && params.reason !== "swap") {
      this.places.delete(frameId);
    } else if (method === "Runtime.executionContextCreated" && context) {
      this.contexts.set(`${session} ${context.id}`, {
        origin: context.origin,
        place: context.auxData?.frameId,
      });
    } else if (method === "Runtime.executionContextDestroyed") {
      this.contexts.delete(`${session} ${params.executionContextId}`);
    } else if (method === "Target.attachedToTarget" && target) {
      this.roots.set(params.sessionId ?? "", target.targetId);
      const known = this.places.get(target.targetId);
      const parent = known?.parent ?? target.parentFrameId ?? this.roots.get(session);
      this.places.set(target.targetId, { url: target.url || (known?.url ?? ""), parent });
    }
  }

  /** What a watched page asks of any server passes. A page of another site does not. */
  private passTraffic(event: DebuggerEvent): DebuggerEvent[] {
    const { session, method, params } = event;
    const { requestId = "", request, redirectResponse } = params;
    const passed = this.requests.get(requestId);
    if (method !== "Network.requestWillBeSent" && method !== "Network.webSocketCreated") {
      if (passed === undefined && method.endsWith("ExtraInfo")) {
        this.early.set(requestId, [...(this.early.get(requestId) ?? []), event]);
      }
      return passed ? [event] : [];
    }
    const owner = this.siteOf(params.frameId) ?? this.siteOf(this.roots.get(session));
    const passes = this.admits((params.type === "Document" ? request?.url : owner) ?? "");
    const early = this.early.get(requestId) ?? [];
    this.early.delete(requestId);
    this.requests.set(requestId, passes);
    if (passes)
      return [...early, passed ? event : { ...event, params: { ...params, redirectResponse: undefined } }];
    // The redirect that led away is still the watched site's answer.
    return passed && redirectResponse ? [{ ...event, params: { ...params, request: { url: "" } } }] : [];
  }
}
