import selectors from './selectors.cjs';

export class NotesPage {
  constructor(page) {
    this.page = page;
    this.status = page.locator(selectors.status);
    this.draft = page.locator('#draft');
  }

  get title() {
    return this.page.locator("#title"); // the first field
  }

  button(id) {
    return this.page.locator(`#${id}`);
  }
}
