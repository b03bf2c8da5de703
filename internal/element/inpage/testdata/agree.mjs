// usage: node agree.mjs BROWSER SCRIPT PAGE
// An element with data-best must have that as its best locator, and one with data-context that context.
// No target may hold the word "typed".

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { locatorsOf } from "../../../timeline/record/testdata/replay.mjs";

const [executablePath, script, file] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.goto(file.startsWith("http") ? file : pathToFileURL(file).href);
await page.evaluate(`window.api = ${readFileSync(script, "utf8")}`);
const targets = await page.evaluate(() => {
  window.elements = api.candidates();
  const prints = api.fingerprints(elements);
  return elements.map((element, i) => ({
    ...api.targetOf(element),
    print: prints[i],
    best: element.dataset.best,
    context: element.dataset.context,
  }));
});

const result = { checked: 0, wishes: 0, problems: [] };
const complain = (target, what) => result.problems.push(`${target.fingerprint.xpath}: ${what}`);
await Promise.all(
  targets.map(async (target, i) => {
    const { best, context, print, ...told } = target;
    const locators = locatorsOf(page, target);
    for (const locator of locators) {
      const found = await locator.evaluateAll((all) => all.map((element) => elements.indexOf(element)));
      if (found.join() !== String(i)) complain(target, `${locator} finds [${found}], and not [${i}]`);
      result.checked++;
    }
    if (best && ++result.wishes && best !== String(locators[0]))
      complain(target, `the best is ${locators[0]}, want ${best}`);
    if (context !== undefined && context !== (print.context ?? ""))
      complain(target, `its context is ${print.context}, want ${context}`);
    if (JSON.stringify(print) !== JSON.stringify(told.fingerprint))
      complain(target, "its two fingerprints differ");
    if (JSON.stringify(told).includes("typed")) complain(target, `typing is in ${JSON.stringify(told)}`);
  }),
);
await browser.close();
console.log(JSON.stringify(result));
