import { test as base, expect } from '@playwright/test';
import { BoardPage } from '../pages/board-page';
import { DetailsPage } from '../pages/details-page';
import { Header } from '../pages/header';
import { LoginPage } from '../pages/login-page';

type Pages = { login: LoginPage; header: Header; board: BoardPage; details: DetailsPage };

export const test = base.extend<Pages>({
  login: async ({ page, request }, use) => {
    await request.post('/api/reset');
    const login = new LoginPage(page);
    await login.goto();
    await use(login);
  },
  header: async ({ page }, use) => {
    await use(new Header(page));
  },
  board: async ({ page, login }, use) => {
    await login.signIn('admin', 'admin');
    const board = new BoardPage(page);
    await expect(board.heading).toBeVisible();
    await use(board);
  },
  details: async ({ page }, use) => {
    await use(new DetailsPage(page));
  },
});

export { expect };
