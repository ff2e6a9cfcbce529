import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { Sandbox } from '../support/sandbox.ts';

test('a torn last line counts as never written, and the next event starts a line of its own', () => {
  const { root } = new Sandbox();
  new Journal('run', root).append({ type: 'noted', note: 'first' });
  appendFileSync(`${root}/journal.jsonl`, '{"type":"no');
  const reopened = new Journal('run', root);
  expect(reopened.read()).toEqual([{ type: 'noted', note: 'first' }]);
  reopened.append({ type: 'noted', note: 'second' });
  expect(reopened.read().map(({ note }) => note)).toEqual(['first', 'second']);
});

test('a journal from a newer version is refused by name', () => {
  const box = new Sandbox();
  box.write({ 'journal.jsonl': '{"type":"run-started","formatVersion":2}\n' });
  expect(() => new Journal('run', box.root).read()).toThrow('newer lapping (journal format 2)');
});
