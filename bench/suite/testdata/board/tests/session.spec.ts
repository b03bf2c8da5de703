import { expect, test } from './fixtures';

test('signs in and out', async ({ page, login, header }) => {
  await expect(header.logo).toBeVisible();
  await login.signIn('admin', 'admin');
  await expect(header.user).toHaveText('Signed in as admin');
  await expect(header.connection).toHaveText('Live');

  await header.signOut();
  await expect(page).toHaveURL('/login');
  await expect(page.getByText('Signed out')).toBeVisible();
});
