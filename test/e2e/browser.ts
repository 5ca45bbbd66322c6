// Chromium for a test file, and the parts of the visualizer's page.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { DEADWOOD_BIN } from '../sandbox/index.ts';
import type { Scope } from '../sandbox/scope.ts';

function findChromium() {
  const folders = process.env.PATH!.split(delimiter);
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => folders.map((f) => join(f, name)));
  const path = process.env.CHROMIUM || onPath.find(existsSync);
  if (!path) throw new Error('These tests need Chromium. Put it on PATH, or set CHROMIUM to the program.');
  return path;
}

const partsOf = (page: Page) => ({
  page,
  /** What the page did that it never should: errors, breaches of its policy, and requests to other hosts. */
  faults: [] as string[],
  text: (region: string) => page.getByRole('region', { name: region, exact: true }).innerText(),
  pool: (name: string) => page.getByRole('article', { name }).innerText(),
  masthead: () => page.getByRole('banner').innerText(),
  alerts: async () => (await page.getByRole('alert').allInnerTexts()).join('\n'),
  listed: () => page.locator('.nodes .entry b').allInnerTexts(),
  count: async (state: string) => Number(await page.locator(`[data-state="${state}"] .count`).first().textContent()),
  /** The states that the charts mark as the chosen node's. */
  marked: () => page.locator('.state.here').evaluateAll((all) => all.map((each) => each.getAttribute('data-state'))),
});

export type View = ReturnType<typeof partsOf>;

/** Gives a function that opens the page, and resolves once it shows a fleet. */
export function useBrowser() {
  let browser: Browser;
  const views: View[] = [];
  beforeAll(async () => void (browser = await chromium.launch({ executablePath: findChromium() })));
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(views.splice(0).flatMap(({ faults }) => faults)).toEqual([]);
  });

  return async (url: string, options?: BrowserContextOptions) => {
    const view = partsOf(await browser.newPage({ viewport: { width: 1500, height: 950 }, ...options }));
    const { page, faults } = view;
    views.push(view);
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    page.on('request', (request) => new URL(request.url()).host !== new URL(url).host && faults.push(request.url()));
    await page.goto(url);
    await page.getByRole('main').waitFor();
    return view;
  };
}

/** Starts `deadwood ui` for this test. */
export async function startUi({ spawn }: Pick<Scope, 'spawn'>, ...args: string[]) {
  const child = spawn(DEADWOOD_BIN, ['ui', '--ui-address', '127.0.0.1:0', ...args]);
  onTestFinished(async () => void (await child.kill()));
  const url = await child.until('the address', () => /http:\/\/[\d.]+:\d+/.exec(child.output())?.[0]);
  return Object.assign(child, { url: url! });
}
