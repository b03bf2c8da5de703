// Times a report in a real browser, and prints rows of the benchmark's table.
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";

const [executablePath, file] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid() !== 0 });
const page = await browser.newPage();

async function time(work, act) {
  const start = performance.now();
  await act();
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  console.log(`| ${work} | ${Math.round(performance.now() - start)}ms | | | |`);
}

await time("Open the HTML in Chromium", async () => {
  await page.goto(pathToFileURL(file).href);
  await page.locator(".failure").first().waitFor();
});
await time("Search it", () => page.locator("nav input").fill("deadlock"));
await time("Open an attempt", async () => {
  await page.locator("nav .test").last().click();
  await page.locator(".event").first().waitFor();
});
await browser.close();
