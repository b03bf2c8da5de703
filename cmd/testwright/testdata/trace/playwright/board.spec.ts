import { expect, test } from "@playwright/test";

test.describe.configure({ mode: "parallel" });

test.beforeEach(async ({ page }) => {
  await page.goto("/");
  await page.getByLabel("Username").fill("member");
  await page.getByLabel("Password").fill(process.env.WORDS!);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByLabel("New task").waitFor();
});

// Each test waits for the other, so the two are sure to overlap.
async function meet(page, me: string, other: string) {
  await page.request.get(`${process.env.ECHO}/${me}`);
  await expect.poll(async () => (await fetch(`${process.env.ECHO}/seen/${other}`)).status, { timeout: 0 }).toBe(200);
}

test("adds an urgent task", async ({ page }) => {
  await meet(page, "urgent", "plain");
  await page.getByLabel("New task").fill("Ship it");
  await page.getByLabel("Priority").selectOption("high");
  await Promise.all([page.waitForResponse((r) => r.status() === 500), page.getByText("Add task").click()]);
  await expect(page.getByLabel("New task")).toHaveValue("Done", { timeout: 100 });
});

test("adds a plain task", async ({ page }) => {
  await meet(page, "plain", "urgent");
  await page.getByLabel("New task").fill("Tidy up");
  await page.getByText("Add task").click();
  await expect(page.getByText("Task added")).toBeVisible();
});
