import { test as base, expect } from "@playwright/test";

const echo = process.env.ECHO!;
const test = base.extend<{ answer: number }>({ answer: async ({}, use) => use(42) });

test("leaves the network as it is", async ({ page, context }) => {
  const elsewhere = (host: string) => echo.replace("127.0.0.1", host);
  const status = (url: string) => page.evaluate((url) => fetch(url).then((r) => r.text().then(() => r.status), () => "refused"), url);
  await page.goto(`${echo}/page`);
  expect(await status(`${elsewhere("localhost")}/open`)).toBe(200);
  expect(await status(`${elsewhere("localhost")}/closed`)).toBe("refused");
  await status(`${elsewhere("elsewhere.test")}/third-party`);
  await status(`${echo}/redirect?to=${elsewhere("elsewhere.test")}/redirected`);
  await status(`${echo}/cached`);
  await status(`${echo}/cached`);
  await page.route("**/mocked", (route) => route.fulfill({ status: 418 }));
  expect(await status(`${echo}/mocked`)).toBe(418);
  const [popup] = await Promise.all([context.waitForEvent("page"), page.evaluate(() => void open("/popup"))]);
  await popup.waitForLoadState();
  expect(await page.evaluate(() => confirm("Sure?"))).toBe(false);
});

test("nests steps", async ({ answer }) => {
  const step = (name: string, pause: number) =>
    test.step(name, async () => {
      await new Promise((resolve) => setTimeout(resolve, pause));
      await test.step(`inside ${name}`, () => expect(answer).toBe(42));
    });
  await Promise.all([step("slow", 30), step("quick", 5)]);
  console.log("hello 42");
  globalThis.testwright?.event("cart", { items: 2 });
});

test.skip("is skipped", () => {});

test("shows a password", async ({ page }) => {
  await page.setContent(`<h1>Account</h1><input id="a" type="password" placeholder="Code"><input id="b" disabled>`);
  await page.locator("#a").fill("zq7x");
  await page.locator("#b").fill("wv9k", { timeout: 300 });
});

test.describe("retries", () => {
  test.describe.configure({ retries: 1 });
  test("is killed once", ({}, info) => {
    if (info.retry === 0) process.kill(process.pid, "SIGKILL");
  });
});
