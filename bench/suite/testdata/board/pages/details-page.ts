import type { Page } from '@playwright/test';

const selectors = {
  title: '#details-title',
  notes: 'textarea[name="notes"]',
  saveDraft: '#save-draft',
};

export class DetailsPage {
  constructor(private readonly page: Page) {}

  get title() {
    return this.page.locator(selectors.title);
  }

  get notes() {
    return this.page.locator(selectors.notes);
  }

  async saveDraft() {
    await this.page.click(selectors.saveDraft);
  }

  async save() {
    await this.page.getByRole('button', { name: 'Save', exact: true }).click();
  }

  async back() {
    await this.page.getByText('Back to the board').click();
  }
}
