import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests',
  // The application keeps one board for everybody.
  workers: 1,
  reporter: 'list',
  use: {
    baseURL: process.env.BASE_URL ?? 'http://127.0.0.1:3000',
    launchOptions: { executablePath: process.env.TESTWRIGHT_BROWSER },
  },
});
