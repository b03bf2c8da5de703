// Has Playwright write a HAR file of a visit to the board. Arguments: the browser, the board's address, the file.
const { chromium } = require("@playwright/test");

(async () => {
  const [executablePath, url, path] = process.argv.slice(2);
  const browser = await chromium.launch({ executablePath });
  const context = await browser.newContext({ recordHar: { path } });
  const page = await context.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(url);
  await page.fill("#username", "member");
  await page.fill("#password", "correct-horse-battery-staple");
  await page.click("#sign-in");
  await page.fill("#new-title", "Write the release notes");
  await page.selectOption("#new-priority", "high");
  await page.click("#add-button");
  await page.getByLabel("Complete Write the release notes").click();
  await page.getByText("Task completed").waitFor();
  await page.locator("li.task", { hasText: "release notes" }).getByText("Delete").click();
  await page.getByText("Task deleted").waitFor();
  await page.waitForLoadState("networkidle");
  await context.close();
  await browser.close();
})();
