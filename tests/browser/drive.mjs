// Drives pages in headless Chromium for the tests in this folder, which say
// what to do and judge what comes back.
//
//   node drive.mjs VISITS.json RESULTS.json

import { readFileSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";

/**
 * @import { CDPSession, Page } from "playwright-core"
 * @typedef {[action: string, ...arguments: never[]]} Step
 * @typedef {{ url: string, width: number, height: number, steps: Step[] }} Visit
 */

/**
 * What a step may do. Whatever it returns is a result.
 * @param {Page} page
 * @param {CDPSession} session
 */
const actions = (page, session) => ({
  /** @type {(selector: string) => Promise<void>} */
  click: (selector) => page.locator(selector).first().click(),

  /**
   * A click without the pointer, which is far quicker.
   * @type {(selector: string) => Promise<void>}
   */
  activate: (selector) => page.locator(selector).dispatchEvent("click"),

  /** @type {(selector: string, key: string) => Promise<void>} */
  press: (selector, key) => page.locator(selector).press(key),

  /** @type {(selector: string, text: string) => Promise<void>} */
  fill: (selector, text) => page.locator(selector).fill(text),

  /** @type {(selector: string) => Promise<void>} */
  wait: (selector) => page.locator(selector).first().waitFor(),

  /** @type {(x: number, y: number, right: number) => Promise<void>} */
  async drag(x, y, right) {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + right, y, { steps: 3 });
    await page.mouse.up();
  },

  /**
   * The text, or an attribute, of all that a selector finds.
   * @type {(selector: string, name?: string) => Promise<(?string)[]>}
   */
  read: (selector, name) =>
    page
      .locator(selector)
      .evaluateAll(
        (all, name) =>
          all.map((one) => (name ? one.getAttribute(name) : one.textContent)),
        name,
      ),

  /**
   * Enters rows in the form. A row maps the names of fields to their text.
   * @type {(rows: Record<string, string>[]) => Promise<unknown>}
   */
  cases: (rows) =>
    page.locator("#panel").evaluate((panel, rows) => {
      const all = (/** @type {string} */ selector) => [
        ...panel.querySelectorAll(selector),
      ];
      const values = (/** @type {string} */ selector) =>
        all(`${selector} data`).map((one) => one.getAttribute("value"));
      return rows.map((row) => {
        for (const label of panel.querySelectorAll("label")) {
          const field = /** @type {HTMLInputElement} */ (label.control);
          const name = label.firstChild?.firstChild?.textContent ?? "";
          const options = [...label.querySelectorAll("option")];
          const option = options.find((one) => one.textContent === row[name]);
          field.value = options.length ? (option?.value ?? "0") : row[name];
        }
        all("form")[0].dispatchEvent(new Event("input"));
        return {
          text: all("#prediction")[0].textContent,
          values: values(".answer"),
          leaf: values("h3")[0],
          reasons: all("#reasons tbody th").map((one) => one.textContent),
          parts: values("#reasons"),
        };
      });
    }, rows),

  /** The CPU milliseconds that the page's thread has had, after a frame. */
  async cpu() {
    await page.evaluate(
      () =>
        new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
    );

    const { metrics } = await session.send("Performance.getMetrics");

    return (
      1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN)
    );
  },

  /** @type {(code: string) => Promise<unknown>} */
  evaluate: (code) => page.evaluate(code),

  /** @type {(path: string, fullPage?: boolean) => Promise<void>} */
  async screenshot(path, fullPage) {
    await page.screenshot({ path, fullPage });
  },

  /** @type {(path: string) => Promise<void>} */
  async print(path) {
    await page.pdf({ path });
  },
});

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
/** @type {Visit[]} */
const visits = JSON.parse(readFileSync(process.argv[2], "utf8"));
const reports = [];
try {
  const page = await browser.newPage({ hasTouch: visits[0].width < 500 });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  /** @type {{ results: unknown[], errors: string[], requests: string[] }} */
  let report = { results: [], errors: [], requests: [] };
  page.on("pageerror", (error) => report.errors.push(String(error.stack)));
  page.on("console", (message) => report.errors.push(message.text()));
  page.on("request", (request) => report.requests.push(request.url()));
  for (const { url, width, height, steps } of visits) {
    report = { results: [], errors: [], requests: [] };
    await page.setViewportSize({ width, height });
    await page.goto(url);
    /** @type {Record<string, (...given: never[]) => Promise<unknown>>} */
    const act = actions(page, session);
    for (const [action, ...given] of steps) {
      const result = await act[action](...given).catch((error) => {
        throw new Error([url, ...report.errors, error.message].join("\n"));
      });
      if (result !== undefined) report.results.push(result);
    }

    reports.push(report);
  }
} finally {
  await browser.close();
}
writeFileSync(process.argv[3], JSON.stringify(reports));
