import { expect, test } from "@playwright/test";

for (let n = 1; n <= 12; n++) {
  test(`adds, edits and archives task ${n}`, async ({ page }) => {
    const title = `Task number ${n}.`;
    await page.goto("/");
    await page.getByLabel("Username").fill("admin");
    await page.getByLabel("Password").fill("admin");
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByLabel("New task").fill(title);
    await page.getByRole("button", { name: "Add task" }).click();
    await page.getByRole("link", { name: title }).click();
    await expect(page.getByRole("heading", { name: title })).toBeVisible();
    await page.getByLabel("Notes").fill("Check the annual plan");
    await page.getByRole("button", { name: "Save", exact: true }).click();
    await expect(page.getByText("Changes saved")).toBeVisible();
    await page.getByText("Back to the board").click();
    await page.getByTestId("task").filter({ hasText: title }).getByText("Archive").click();
    await expect(page.getByRole("link", { name: title })).toBeHidden();
  });
}
