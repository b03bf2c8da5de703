import type { Page } from "@playwright/test";

export class BoardPage {
  constructor(private readonly page: Page) {}

  async open(title: string): Promise<void> {
    await this.page.getByRole("link", { name: title }).click();
    await this.page.getByRole("heading", { name: title }).waitFor();
  }
}
