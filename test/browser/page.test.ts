import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { renderHtml } from '../../src/report/html/page.ts';
import { fullReport, HOSTILE, reportWith } from '../support/reports.ts';

let browser: Browser;

beforeAll(async () => {
  const executablePath =
    process.env.CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => findProgram(name)).find(Boolean);
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM.');
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
});
afterAll(() => browser?.close());

function pageOf(say = (text) => text) {
  const excerpt = [say('for (;;) {'), null, say('}')].flatMap((text, index) =>
    [true, false].map((isMarked) => ({ number: index + 1, text, isMarked })),
  );
  const report = fullReport(say);
  const stopped = { kind: 'limit', message: say('Stopped.'), suggestion: say('Wait.'), detail: say('Output') };
  return renderHtml({ ...report, stopped }, new Map(report.findings.slice(0, -1).map(({ id }) => [id, excerpt])));
}

/** With every fold open. The browser is offline, and whatever the page asks for or complains of is in `events`. */
async function open(source, options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  const events = [];
  for (const name of ['request', 'console', 'pageerror', 'dialog']) page.on(name, () => events.push(name));
  await page.setContent(source);
  await page.evaluate(() => {
    for (const details of document.querySelectorAll('details')) details.open = true;
  });
  return { page, events };
}

/** Runs in the page: WCAG's contrast ratio for each piece of text, and the luminance of the page. */
function measureContrast() {
  const luminance = (colour) => {
    const linear = colour
      .match(/[\d.]+/g)
      .map((part) => (part / 255 <= 0.04045 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : luminance(colour);
  };
  const texts = [...document.body.querySelectorAll('*')]
    .filter(({ childNodes }) => [...childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()))
    .map((element) => {
      const pair = [luminance(getComputedStyle(element).color), behind(element)];
      return { text: element.textContent, ratio: (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05) };
    });
  return { texts, background: behind(document.body) };
}

test.each(['light', 'dark'])(
  'all text has a contrast of 4.5 or more in the %s scheme, under every verdict',
  async (colorScheme) => {
    const problem = { message: 'It broke.', suggestion: 'Run `lapping`.' };
    const banners = ['pass', 'empty', 'error'].map((verdict) =>
      renderHtml(reportWith({ verdict, obstacles: [problem] }), new Map()),
    );
    for (const source of [pageOf(), ...banners]) {
      const { page, events } = await open(source, { colorScheme });
      const { texts, background } = await page.evaluate(measureContrast);
      expect(background < 0.1).toBe(colorScheme === 'dark');
      expect(texts.length).toBeGreaterThan(5);
      expect(texts.filter(({ ratio }) => ratio < 4.5)).toEqual([]);
      expect(events).toEqual([]);
    }
  },
);

test('hostile text in every field is shown as text, adds no element and asks for nothing, even without the policy', async () => {
  const elementsOf = (page) =>
    page.evaluate(() =>
      [...document.querySelectorAll('*:not(code, .patch span, meta)')].map(
        (element) => `${element.tagName} ${element.getAttributeNames()}`,
      ),
    );
  const { page, events } = await open(pageOf((text) => `${HOSTILE}${text}`).replace(/<meta http-equiv.*/, ''));
  expect(await elementsOf(page)).toEqual(await elementsOf((await open(pageOf())).page));
  expect(await page.locator('#finding-F2 h3').innerText()).toContain('<script>document.title="forged"</script>');
  expect([await page.title(), events]).toEqual(['lapping: findings', []]);
});

test('the policy stops a script that did get in', async () => {
  const { page } = await open(pageOf().replace('<main>', '<main><script>document.title = "forged"</script>'));
  expect(await page.title()).toBe('lapping: findings');
});

test.each([
  [1280, 'beside'],
  [360, 'below'],
])(
  'at %i pixels the verdict is first, the code is %s its finding, and no long word widens the page',
  async (width, where) => {
    const { page } = await open(
      pageOf((text) => `${text}${'x'.repeat(150)}`),
      { viewport: { width, height: 800 } },
    );
    const box = (selector) => page.locator(selector).boundingBox();
    const [title, words, code] = [await box('h1'), await box('#finding-F2 .words'), await box('#finding-F2 .code')];
    expect(title.y).toBeLessThan(100);
    expect(code.y === words.y && code.x >= words.x + words.width - 1 ? 'beside' : code.y > words.y && 'below').toBe(
      where,
    );
    const overflowing = await page.evaluate(() =>
      [...document.querySelectorAll('html, .box, .finding, .verdict')]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map(({ className }) => className),
    );
    expect(overflowing).toEqual([]);
  },
);
