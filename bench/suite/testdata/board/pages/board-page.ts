import type { Locator, Page } from '@playwright/test';

export class BoardPage {
  readonly heading: Locator;
  readonly openCount: Locator;
  readonly newTitle: Locator;
  readonly newPriority: Locator;
  readonly addButton: Locator;
  readonly search: Locator;
  readonly filters: Locator;
  readonly rows: Locator;

  constructor(page: Page) {
    this.heading = page.getByRole('heading', { name: 'Tasks' });
    this.openCount = page.getByTestId('open-count');
    this.newTitle = page.getByPlaceholder('What needs doing?');
    this.newPriority = page.locator('#new-priority');
    this.addButton = page.getByTestId('add-task');
    this.search = page.locator('#search');
    this.filters = page.getByRole('navigation', { name: 'Filter' });
    this.rows = page.getByTestId('task');
  }

  row(title: string) {
    return this.rows.filter({ hasText: title });
  }

  async add(title: string, priority: string) {
    await this.newTitle.fill(title);
    await this.newPriority.selectOption(priority);
    await this.addButton.click();
  }

  async complete(title: string) {
    await this.row(title).getByRole('checkbox').check();
  }

  async open(title: string) {
    await this.row(title).locator('.task-title').click();
  }

  async archive(title: string) {
    await this.row(title).getByRole('button', { name: 'Archive' }).click();
  }

  async delete(title: string) {
    await this.row(title).locator('button.delete').click();
  }

  async showDone() {
    await this.filters.getByRole('button', { name: 'Done' }).click();
  }

  async showAll() {
    await this.filters.getByRole('button', { name: 'All' }).click();
  }
}
