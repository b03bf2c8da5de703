import { expect, test } from './fixtures';

test('adds a task', async ({ board, header }) => {
  await expect(board.openCount).toHaveText('4 open');
  await board.add('Write the release notes', 'High');
  await expect(header.toast).toHaveText('Task added');
  await expect(board.openCount).toHaveText('5 open');
  await expect(board.row('Write the release notes').locator('.badge')).toHaveText('high');
  await expect(board.newTitle).toBeEmpty();
});

test('completes a task, and filters', async ({ board, header }) => {
  await board.complete('Fix the login redirect');
  await expect(header.toast).toHaveText('Task completed');
  await expect(board.openCount).toHaveText('3 open');

  await board.showDone();
  await expect(board.rows).toHaveCount(2);
  await board.showAll();
  await expect(board.rows).toHaveCount(5);

  await board.search.fill('review');
  await expect(board.rows).toHaveCount(1);
  await expect(board.rows).toContainText('Review the pricing copy');
});

test('archives and deletes', async ({ page, board, header }) => {
  await board.archive('Update dependencies');
  await expect(header.toast).toHaveText('Task archived');
  await expect(board.row('Update dependencies')).toBeHidden();

  page.once('dialog', (dialog) => dialog.accept());
  await board.delete('Plan the retrospective');
  await expect(header.toast).toHaveText('Task deleted');
  await expect(board.row('Plan the retrospective')).toBeHidden();
  await expect(board.openCount).toHaveText('2 open');
});
