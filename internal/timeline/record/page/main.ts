// The recorder's script. It runs in a world of its own in every frame, where the page cannot see it,
// and it only listens: it cancels no event and changes no node.

import { targetOf } from "../../../element/inpage/src/target";
import { isFileInput, isPicker } from "./fields";
import { Hovers } from "./hover";
import { Pointer } from "./pointer";
import { Typing } from "./typing";
import { Watcher } from "./watcher";
import { catchUp, guarded, send } from "./wire";

/** What Go calls. */
interface Recorder {
  targetOf: typeof targetOf;
  chooserOpened(input: HTMLInputElement): void;
  flush(): void;
  stop(): void;
}

declare global {
  var testwright: Recorder | undefined;
  var navigation: EventTarget | undefined;
}

/** The click that Enter or Space makes follows within the same task. This allows for slow handlers. */
const activationMs = 500;

function install(): Recorder {
  const watcher = new Watcher();
  const hovers = new Hovers(watcher);
  const pointer = new Pointer(watcher, hovers);
  const typing = new Typing(watcher, pointer);
  const stopped = new AbortController();
  const listeners: [string, (event: Event) => void][] = [];

  function onAny<K extends keyof WindowEventMap>(
    type: K,
    handle: (event: WindowEventMap[K], element: Element) => void,
  ) {
    listeners.push([
      type,
      (event) => {
        const element = event.composedPath().find((target) => target instanceof Element);
        guarded(() => handle(event as WindowEventMap[K], element ?? document.documentElement));
      },
    ]);
  }
  const on: typeof onAny = (type, handle) =>
    onAny(type, (event, element) => event.isTrusted && handle(event, element));

  on("pointerover", (event, element) => {
    if (window !== top && !event.relatedTarget) send({ type: "entered" });
    hovers.over(event, element);
    pointer.over(element);
  });
  on("pointermove", (event) => hovers.moved(event));
  on("pointerdown", (event, element) => {
    catchUp();
    typing.end();
    pointer.down(event, element);
  });
  on("pointerup", (event, element) => pointer.up(event, element));
  on("pointercancel", () => pointer.cancel());
  on("dragstart", () => pointer.dragStart());
  on("drop", (event, element) => pointer.dropped(event, element));
  on("dragend", (event) => pointer.dragEnd(event));
  onAny("click", (event, element) => {
    if (isFileInput(element)) typing.chooserOpened(element);
    else if (event.isTrusted) pointer.click(event, element, Date.now() - typing.activatedAt < activationMs);
  });
  on("keydown", (event, element) => {
    catchUp();
    typing.keyDown(event, element);
  });
  on("keyup", (event) => typing.keyUp(event));
  on("beforeinput", (event, element) => typing.beforeInput(event, element));
  onAny(
    "input",
    (event, element) => (event.isTrusted || isFromDriver(event, element, watcher)) && typing.input(element),
  );
  on("focusout", (_, element) => typing.blur(element));
  on("pagehide", () => {
    catchUp();
    typing.end();
    // closed is set only by the page's own window.close().
    if (window === top) send({ type: closed ? "closing" : "leaving" });
  });
  // Neither a transition's end nor the opening of a popover is a mutation.
  on(
    "transitionend",
    (event, element) => /visib|display|height/.test(event.propertyName) && watcher.revisit(element),
  );
  on("toggle", (_, element) => watcher.revisit(element));
  on("DOMContentLoaded", () => watcher.revisit(document.documentElement));
  on("load", (event) => {
    if (event.target === document && window === top)
      send({ type: "load", time: Date.now(), title: document.title });
  });

  const listen = () => {
    for (const [type, listener] of listeners) {
      addEventListener(type, listener, { capture: true, passive: true, signal: stopped.signal });
    }
  };
  listen();
  // document.open(), with which editors fill their frames, removes every listener.
  new MutationObserver(listen).observe(document, { childList: true });
  globalThis.navigation?.addEventListener("navigate", announceScripted, { signal: stopped.signal });
  watcher.start();

  return {
    targetOf,
    chooserOpened: (input) => typing.chooserOpened(input),
    flush() {
      typing.end();
      watcher.flush();
    },
    stop() {
      stopped.abort();
      watcher.stop();
      globalThis.testwright = undefined;
    },
  };
}

/** DevTools does not say who asked for a step through the history. */
function announceScripted(event: Event): void {
  const { navigationType, userInitiated } = event as Event & {
    navigationType: string;
    userInitiated: boolean;
  };
  if (navigationType === "traverse" && !userInitiated) send({ type: "scripted", time: Date.now() });
}

/**
 * A program that drives the browser cannot work a native picker, so it sets the value and sends an event.
 * The page's own imitations differ: they are not composed, or they answer an action that has just happened.
 */
function isFromDriver(event: Event, element: Element, watcher: Watcher): boolean {
  const native = element.localName === "select" || isFileInput(element) || isPicker(element);
  return native && event.composed && navigator.userActivation.isActive && Date.now() - watcher.actedAt > 2;
}

globalThis.testwright?.stop();
globalThis.testwright = install();
