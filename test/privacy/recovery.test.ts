import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FAKE_TOKEN, FIXED, fixing, RUN, uncommitted } from '../support/scenario.ts';
import { filesHolding, ownFolders } from './search.ts';

test('a private or ignored file that a fixer brings into its copy is refused, and not kept with its reply', async () => {
  for (const name of ['.env', 'local.json']) {
    const box = uncommitted({}, { files: { '.gitignore': '.env\nlocal.json\n' } });
    box.write({ [name]: 'only for this machine\n' });
    const operations = [{ action: 'rename', path: name, to: 'test/moved.txt' }];
    box.agents({ one: fixing({ sh: `cp ${box.path(name)} .`, operations }) });
    expect((await box.lapping(RUN)).findings).toMatchObject([
      { outcome: 'open', reason: expect.stringContaining(name) },
    ]);
    expect(filesHolding(box, 'only for this machine', ['.git'])).toEqual([]);
  }
});

test('a file that is being untracked is not saved before hooks, and an undo stores no private content', async () => {
  const files = { '.env': 'OLD=1\n', 'customers/a.csv': 'a\n' };
  const box = uncommitted(fixing(), { files, settings: { private: ['customers/**'] } });
  box.git('rm', '--quiet', '--cached', '.env');
  box.write({ '.gitignore': '.env\n', '.env': `NEW=${FAKE_TOKEN}\n`, 'customers/a.csv': 'a private row\n' });
  box.hook('pre-commit', 'echo "// formatted" >> half.js; git add half.js');
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect((await box.lapping(['undo'])).outcome).toBe('undone');
  await box.lapping(['status']);
  for (const text of [FAKE_TOKEN, 'a private row'])
    expect(filesHolding(box, text, [...ownFolders(box), '.git'])).toEqual([]);
});

test('edits that a dying hook took from a private or huge file, of which there is no copy, are named', async () => {
  const files = { 'customers/a.csv': 'a\n', 'data.db': 'small\n' };
  const box = uncommitted({}, { files, settings: { private: ['customers/**'] } });
  box.write({ 'customers/a.csv': 'edited\n' });
  truncateSync(box.path('data.db'), 3 * 1024 ** 3);
  box.hook('pre-commit', 'git checkout --quiet -- .; kill -9 $$');
  const { verdict, notes } = await box.lapping([...RUN, '--exclude', 'data.db']);
  expect([verdict, notes.join()]).toEqual(['incomplete', expect.stringContaining('customers/a.csv, data.db are gone')]);
});

test('a development password on an unchanged line does not garble the goal or the message', async () => {
  const line = `// ${['postgres://app', 'order_service@localhost/db'].join(':')}\n`;
  const box = uncommitted({}, { files: { 'half.js': line } });
  box.write({ 'half.js': `${line}${FIXED}` });
  box.agents({ one: { message: [{ answer: { subject: 'Speed up order_service' } }] } });
  await box.lapping(['--goal', 'Speed up order_service']);
  expect(box.message()).toBe('Speed up order_service');
});
