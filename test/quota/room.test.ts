import { expect, test } from 'vitest';
import { windowsIn } from '../../src/agents/claude/quota.ts';
import { resetTimeIn } from '../../src/agents/codex/quota.ts';
import { parseShare } from '../../src/model/share.ts';
import { judgeRoom } from '../../src/quota/room.ts';

const HOUR = 3_600_000;
const NOW = Date.UTC(2030, 0, 1);

/** A window of 100 hours, of which `passed` have gone by. */
function window(usedPercent, passed, more = {}) {
  return { name: 'test', usedPercent, minutes: 6000, resetsAt: NOW + (100 - passed) * HOUR, readAt: NOW, ...more };
}

test.each([
  ['nothing read', [], 0, 'unknown'],
  ['79% late in the window', [window(79, 90)], 0, 'roomy'],
  ['80%, however late', [window(80, 99)], 0, 'tight'],
  ['49%, however early', [window(49, 1)], 0, 'roomy'],
  ['50% and ahead', [window(50, 49)], 0, 'tight'],
  ['50% and level', [window(50, 50)], 0, 'roomy'],
  ['ahead in the emptier of two', [window(70, 90), window(55, 10)], 0, 'tight'],
  ['60% of a window of unknown length', [window(60, 0, { minutes: undefined })], 0, 'roomy'],
  ['100%', [window(100, 10)], 0, 'out'],
  ['100% with credits', [window(100, 10, { canOverrun: true })], 0, 'tight'],
  ['100% with credits and a reserve', [window(100, 10, { canOverrun: true })], 1, 'out'],
  ['just short of the reserve', [window(69, 90)], 30, 'roomy'],
  ['at the reserve', [window(70, 90)], 30, 'out'],
  ['a window that has reset', [window(100, 100)], 0, 'unknown'],
  ['a reading of a day ago', [window(100, 50, { readAt: NOW - 24 * HOUR })], 0, 'unknown'],
  [
    'a reading older than its window',
    [window(100, 0, { minutes: 60, resetsAt: undefined, readAt: NOW - HOUR })],
    0,
    'unknown',
  ],
])('the tier rule on %s', (_, windows, reserve, level) => {
  expect(judgeRoom(windows, reserve, NOW).level).toBe(level);
});

test('with two windows closed, the wait is for the later', () => {
  expect(judgeRoom([window(100, 99), window(95, 10)], 10, NOW)).toMatchObject({
    resetsAt: NOW + 90 * HOUR,
    isReserved: false,
  });
});

test("Claude's refusal of one model closes no window, and overage is no refusal", () => {
  expect(windowsIn([{ status: 'rejected', rateLimitType: 'seven_day_opus', resetsAt: 5 }])).toEqual([]);
  const refusal = { status: 'rejected', rateLimitType: 'seven_day', resetsAt: 5 };
  expect(windowsIn([refusal])).toMatchObject([{ name: 'weekly', usedPercent: 100, resetsAt: 5000 }]);
  expect(windowsIn([{ ...refusal, isUsingOverage: true }])).toEqual([]);
});

test("Codex's reset time is read in local time, to the end of its minute", () => {
  const now = new Date(2030, 0, 1, 9);
  expect(resetTimeIn('… or try again at 12:00 PM.', now)).toBe(new Date(2030, 0, 1, 12, 1).getTime());
  expect(resetTimeIn('Try again at Jan 2nd, 2030 3:07 AM.', now)).toBe(new Date(2030, 0, 2, 3, 8).getTime());
  expect(resetTimeIn('Quota exceeded. Try again later.', now)).toBeUndefined();
});

test('a share is a percentage or a fraction', () => {
  expect(['20%', '20', '0.2', '0.5%', '1', '0', '100', '-1', ''].map(parseShare)).toEqual([
    20,
    20,
    20,
    0.5,
    1,
    0,
    undefined,
    undefined,
    undefined,
  ]);
});
