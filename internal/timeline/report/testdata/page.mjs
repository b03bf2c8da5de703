// Uses the HTML report as a person would. Its data is v1.json, a test with a hostile name, and 200 fillers.
import { pathToFileURL } from "node:url";
import { chromium, expect as impatient } from "@playwright/test";

const [executablePath, file, name] = process.argv.slice(2);
const hostile = JSON.parse(name);
const expect = impatient.configure({ timeout: 60_000 });
const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0 });
const page = await browser.newPage({ offline: true, colorScheme: "dark" });
page.setDefaultTimeout(60_000);
const complaints = [];
page.on("pageerror", (error) => complaints.push(error));
page.on("console", (line) => complaints.push(line.text()));
page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));

const address = pathToFileURL(file).href;
const card = (title) => page.locator(".card", { has: page.getByRole("heading", { name: title }) });
const listed = page.locator("nav .test");
const heading = page.locator("main h2");

async function overview() {
  await page.goto(address);
  await expect(page.locator("h1")).toContainText("3 of 206 tests failed");
  const verdicts = await listed.locator(".mark").evaluateAll((marks) => marks.map((mark) => mark.ariaLabel));
  expect(verdicts.slice(0, 5)).toEqual(["failed", "failed", "crashed", "flaky", "passed"]);
  await expect(card("Failures").locator(".failure").first()).toContainText(
    /payments → 500.*gateway timed out/,
  );
  await expect(card("Slowest setups").locator("a")).toHaveText([/pays by card200 ms/, /lists the cart30 ms/]);
  await expect(card("Slowest hooks").locator("a")).toHaveText(["database180 ms"]);
  await expect(card("Slowest steps").locator("a").first()).toHaveText("pay700 ms");
  // The third writer to this URL ran alone.
  await expect(card("Concurrent writes").locator("a")).toHaveText([/lists the cart/, /pays by card/]);
}

async function failureByKeyboard() {
  await page.keyboard.press("j");
  await expect(heading).toHaveText("Checkout › pays by card");
  await expect(page.locator(".actual mark")).toHaveText("ending");
  await expect(page.locator(".screenshot img")).toHaveJSProperty("naturalWidth", 4);
  await expect(page.locator(".event .match")).toHaveText(["by trace id", "ambiguous"]);
  const box = (title) => page.locator(`.flame .bar[title^="${title} ("]`).boundingBox();
  const [setup, fixture, step, click] = await Promise.all(["setup", "database", "pay", "Click Pay"].map(box));
  expect([fixture.y > setup.y, step.y === setup.y, click.y > step.y]).toEqual([true, true, true]);
  expect(step.width / setup.width).toBeCloseTo(3.5, 1);

  await page.getByLabel("Zoom").fill("1");
  expect((await box("pay")).width / step.width).toBeGreaterThan(1.9);

  await page.locator('.flame .bar[title^="POST"]').click();
  const request = page.locator(".event[open]").first();
  await expect(request).toContainText('"error": "gateway"');
  await expect(request.locator("dd a")).toHaveText([/gateway timed out/, /checkpoint/]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.locator(".event > summary:focus")).toContainText("gateway timed out");
  await card("Timeline").getByRole("button", { name: "backend" }).press("Enter");
  await expect(page.locator(".event")).toHaveCount(2);
}

async function searchAndFilters() {
  await page.keyboard.press("/");
  await page.keyboard.type("GATEWAY card");
  await expect(listed).toHaveText([/pays by card/]);
  await page.locator("nav input").clear();
  await page.locator("nav").getByRole("button", { name: "flaky" }).click();
  await expect(listed).toHaveText([/shows the receipt/]);
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".verdict")).toContainText("timed out");
  await page.getByRole("link", { name: "Retry 1" }).click();
  await expect(page.locator(".facts")).toContainText("trace c2");
  await page.locator("nav").getByRole("button", { name: "flaky" }).click();
}

async function hostileText() {
  await listed.nth(1).click();
  await expect.poll(() => heading.textContent()).toBe(hostile);
  for (const summary of await page.locator("main summary").all()) await summary.click();
  expect(await page.locator(".event.wrong code").textContent()).toContain(hostile.trim());
  await expect(page.locator('img, a:not([href^="#"])')).toHaveCount(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
}

async function linkIntoACompressedBlock() {
  await page.goto(`${address}#filler199/400`);
  await page.reload();
  await expect(page.locator(".event[open] summary")).toContainText("é line 400 of 199");
  await expect(page.locator("nav [aria-current]")).toContainText("filler 199");
}

async function themes() {
  const body = page.locator("body");
  await expect(body).toHaveCSS("background-color", "rgb(15, 18, 22)");
  await page.getByRole("button", { name: "Theme" }).click();
  await expect(body).toHaveCSS("background-color", "rgb(245, 246, 248)");
}

try {
  for (const check of [
    overview,
    failureByKeyboard,
    searchAndFilters,
    hostileText,
    linkIntoACompressedBlock,
    themes,
  ]) {
    await check();
  }
  expect(complaints).toEqual([]);
} finally {
  await browser.close();
}
