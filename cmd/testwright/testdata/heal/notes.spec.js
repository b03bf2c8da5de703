import { expect, test } from '@playwright/test';
import { NotesPage } from './notes-page.js';

test.describe.serial('a note', () => {
  let title;
  test('is named', () => {
    title = 'Buy milk';
  });

  test('is saved', async ({ page }) => {
    const notes = new NotesPage(page);
    await page.goto('/renamed');
    await notes.title.fill(title);
    await page.fill('#key', process.env.NOTE_KEY);
    await page.click('#save');
    await expect(notes.status).toHaveText('Saved Buy milk');
  });
});

test('built at run time', async ({ page }) => {
  await page.goto('/renamed');
  await new NotesPage(page).button('save').click();
  await expect(page.getByText('Saved')).toBeVisible();
});

test('untouched', async ({ page }) => {
  await page.goto('/renamed');
  await page.click('#save', { timeout: 100, trial: true }).catch(() => {});
  await new NotesPage(page).draft.click();
  await expect(page.locator('.logo')).toBeVisible();
});

test('rows in a frame', async ({ page }) => {
  await page.setContent(process.env.LIST);
  const rows = page.frameLocator('#list').getByTestId('note');
  await rows.filter({ hasText: 'Tea' }).getByRole('button', { name: 'Remove' }).click();
  await expect(rows).toHaveText([/Milk/, /Jam/]);
});

const save = (page) => page.locator('#save').click();

test('does not look', async ({ page }) => {
  await page.goto('/dead');
  await save(page);
  await expect(page.locator('.logo')).toBeVisible();
});

// Last, since a failure costs a new browser.
test('dead', async ({ page }) => {
  await page.goto('/dead');
  await save(page);
  await expect(page.getByText('Saved')).toBeVisible({ timeout: process.env.BROKEN ? 500 : 30000 });
});
