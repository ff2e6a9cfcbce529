import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LastComparison } from '../../src/loop/last-comparison.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => vi.useRealTimers());

const found = { tree: 'as frozen' };

test('a comparison serves what follows at once', () => {
  const last = new LastComparison();
  last.keep(found);
  vi.advanceTimersByTime(49);
  expect(last.take()).toBe(found);
});

test.each([
  ['a moment has passed', () => vi.advanceTimersByTime(50)],
  ['it is forgotten', (last) => last.forget()],
  ['it has served', (last) => last.take()],
])('a comparison is not reused once %s', (_, act) => {
  const last = new LastComparison();
  last.keep(found);
  act(last);
  expect(last.take()).toBeUndefined();
});
