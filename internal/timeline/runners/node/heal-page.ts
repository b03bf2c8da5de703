// What `testwright heal` must know of a page besides its elements: whether it is loading, and whether it failed.

import type { Page, Request, TestInfo } from "@playwright/test";
import { guarded } from "./spool";
import { cap } from "./values";

const mostTroubles = 50;
const troubles = new WeakMap<TestInfo, object[]>();
const open = new WeakMap<Page, Set<Request>>();

/** Each is a timeline.Event. */
export const troublesOf = (info: TestInfo): object[] => troubles.get(info) ?? [];

export const isBusy = (page: Page): boolean => Boolean(open.get(page)?.size);

export function watchHealth(page: Page, test: () => TestInfo | undefined): void {
  const note = (trouble: object) => {
    const info = test();
    if (info) troubles.set(info, [...troublesOf(info), trouble].slice(0, mostTroubles));
  };
  const requests = new Set<Request>();
  open.set(page, requests);
  page.on("request", (request) => {
    if (/^(document|script|fetch|xhr)$/.test(request.resourceType())) requests.add(request);
  });
  page.on("requestfinished", (request) => requests.delete(request));
  page.on("requestfailed", (request) => requests.delete(request));
  page.on(
    "response",
    guarded((response) => {
      const [status, method] = [response.status(), response.request().method()];
      if (status >= 500) note({ type: "network:request", method, url: cap(response.url()), status });
    }),
  );
  page.on(
    "pageerror",
    guarded((error) => note({ type: "page:error", message: cap(error.message) })),
  );
}
