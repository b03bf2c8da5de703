// Repeats recorded actions with real Playwright. Every locator of every target must find the same one element.

function locate(scope, locator) {
  const base = locator.within ? locate(scope, locator.within) : scope;
  const options = { exact: locator.exact };
  const calls = {
    role: () => base.getByRole(locator.value, { ...options, name: locator.name }),
    label: () => base.getByLabel(locator.value, options),
    placeholder: () => base.getByPlaceholder(locator.value, options),
    text: () => base.getByText(locator.value, options),
    alt: () => base.getByAltText(locator.value, options),
    title: () => base.getByTitle(locator.value, options),
    testid: () =>
      locator.attribute
        ? base.locator(`[${locator.attribute}=${JSON.stringify(locator.value)}]`)
        : base.getByTestId(locator.value),
    css: () => base.locator(locator.value),
  };
  let found = calls[locator.by]();
  if (locator.has_text) found = found.filter({ hasText: locator.has_text });
  if (locator.visible) found = found.filter({ visible: true });
  return locator.nth === undefined ? found : found.nth(locator.nth);
}

export function locatorsOf(page, target) {
  const scope = (target.frames ?? []).reduce((outer, frame) => locate(outer, frame).contentFrame(), page);
  return target.locators.map((locator) => locate(scope, locator));
}

async function only(page, target) {
  const [best, ...others] = locatorsOf(page, target);
  const element = await best.elementHandle();
  for (const other of others) {
    if (!(await other.evaluate((found, wanted) => found === wanted, element))) {
      throw new Error(`${other} finds another element than ${best}`);
    }
  }
  return best;
}

export async function perform(page, action) {
  const target = action.target && (await only(page, action.target));
  const value = action.value ?? "";
  switch (action.kind) {
    case "click": {
      const { button, clicks: clickCount, modifiers, position } = action;
      return target.click({ button, clickCount, modifiers, position });
    }
    case "input":
      await target.fill(action.keystrokes ? "" : value);
      return action.keystrokes && target.pressSequentially(value);
    case "press":
      return (target ?? page.keyboard).press(value);
    case "select":
      return target.selectOption(action.options.map((option) => option.value));
    case "drag": {
      const positions = { sourcePosition: action.position, targetPosition: action.to_position };
      return target.dragTo(await only(page, action.to), positions);
    }
    case "upload": {
      const files = action.files.map(({ name, media_type }) => ({
        name,
        mimeType: media_type,
        buffer: Buffer.from("x"),
      }));
      if (!action.chooser) return target.setInputFiles(files);
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), target.click()]);
      return chooser.setFiles(files);
    }
    default:
      return target[action.kind]();
  }
}

/** What the page's handlers logged, and what its fields hold. */
export function stateOf(page) {
  return page.evaluate(() => {
    const fields = [...document.querySelectorAll("input:not([type=file]),select,textarea")];
    return JSON.stringify([window.logged, fields.map((field) => [field.value, field.checked])]);
  });
}
