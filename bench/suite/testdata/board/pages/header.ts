import type { Page } from '@playwright/test';

export class Header {
  constructor(private readonly page: Page) {}

  get logo() {
    return this.page.locator('.logo');
  }

  get user() {
    return this.page.locator('#whoami');
  }

  get connection() {
    return this.page.locator('#connection');
  }

  get toast() {
    return this.page.locator('#toasts .toast');
  }

  async signOut() {
    await this.page.click('#sign-out');
  }
}
