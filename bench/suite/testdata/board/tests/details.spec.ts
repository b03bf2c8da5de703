import { expect, test } from './fixtures';

test('edits the notes of a task', async ({ page, board, details, header }) => {
  await board.open('Review the pricing copy');
  await expect(details.title).toHaveText('Review the pricing copy');

  await details.notes.fill('Check the annual plan');
  await details.saveDraft();
  await expect(header.toast).toHaveText('Draft saved');
  await details.save();
  await expect(header.toast).toHaveText('Changes saved');

  await page.reload();
  await expect(details.notes).toHaveValue('Check the annual plan');
  await details.back();
  await expect(page).toHaveURL('/');
  await expect(board.heading).toBeVisible();
});
