import { expect, test } from 'vitest';
import { readDependencySources } from '../../src/agents/dependency-sources.ts';
import { committed, FIXED, finding, numberedLines, RUN, uncommitted } from '../support/scenario.ts';
import { filesHolding, ownFolders } from './search.ts';

// What the user has given to git themselves is marked TRACKED. What is marked ONDISK is in no object store at all.
const rows = (label) => numberedLines(20).replaceAll('line', label);
const settings = { private: ['customers/**'] };
const files = {
  '.gitignore': 'local/\n',
  'customers/edited.csv': rows('TRACKED-edited'),
  'customers/moved.csv': rows('TRACKED-a second file, moved'),
};

function expectNoLeak(box, ...shown) {
  expect(JSON.stringify([shown, box.calls()])).not.toMatch(/TRACKED|ONDISK/);
  expect(filesHolding(box, 'TRACKED', ownFolders(box))).toEqual([]);
  expect(filesHolding(box, 'ONDISK', [...ownFolders(box), '.git'])).toEqual([]);
}

test('the search sees into loose objects and packs', () => {
  const box = uncommitted({}, { files });
  expect(filesHolding(box, 'TRACKED-edited 20', ['.git'])).toEqual([expect.stringMatching(/objects\/\w\w\//)]);
  box.git('gc', '--quiet');
  expect(filesHolding(box, 'TRACKED-edited 20', ['.git'])).toEqual([expect.stringMatching(/\.pack$/)]);
});

test.each([
  ['pre-commit mode with a rollback', uncommitted, [], `${FIXED}// broken\n`],
  ['post-commit mode', committed, [], FIXED],
  ['--staged', uncommitted, ['--staged'], FIXED],
])(
  'in %s nothing private or ignored is stored or shown, through a check, a hook and `diff`',
  async (_, start, args, firstFix) => {
    const script = {
      review: [{ findings: [finding('bug')] }],
      fixes: { bug: { write: { 'half.js': firstFix } }, 'bug (again)': { write: { 'half.js': FIXED } } },
    };
    // The check also copies a private file to a path that is neither private nor ignored.
    const checks = ['cp .env check-output.txt; [ -z "$(sed -n /broken/p half.js)" ]'];
    const box = start(script, { files, settings: { ...settings, checks } });
    box.hook('pre-commit', 'true');
    box.write({
      'customers/staged.csv': 'TRACKED-staged\n',
      'staged.pem': 'TRACKED-key\n',
      'intended.key': 'ONDISK\n',
    });
    box.git('add', 'half.js', 'customers', 'staged.pem');
    box.git('add', '--intent-to-add', 'intended.key');
    box.write({
      'customers/edited.csv': rows('ONDISK-edited'),
      'customers/staged.csv': 'ONDISK-staged\n',
      'customers/new.csv': 'ONDISK-new\n',
      'customers/moved.csv': null,
      'export.csv': `${files['customers/moved.csv']}ONDISK-moved\n`,
      'staged.pem': 'ONDISK-key\n',
      '.env': 'ONDISK-env\n',
      'local/notes.txt': 'ONDISK-ignored\n',
    });
    const report = await box.lapping([...RUN, '--keep-work', ...args]);
    expect(report).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }] });
    expect(box.calls('fix')).toHaveLength(firstFix === FIXED ? 1 : 2);
    expect(box.committedPaths()).toEqual(['half.js']);
    const { stdout } = await box.spawn(['diff']);
    expect(stdout).toContain(`+${FIXED.trim()}`);
    expectNoLeak(box, report, stdout);
    expect(filesHolding(box, FIXED, ['.git/lapping'])).not.toEqual([]);
  },
);

test('a file whose rename from a private path is committed is not stored with its later edits, by `contract` either', async () => {
  const box = committed({ contract: [{ answer: { goal: 'Halve numbers' } }] }, { files, settings });
  box.git('mv', 'customers/moved.csv', 'export.csv');
  box.git('commit', '--quiet', '--amend', '-m', 'wip');
  box.write({ 'export.csv': 'ONDISK, and nothing like what was committed\n' });
  const contract = await box.lapping(['contract', '--keep-work']);
  expect(contract).toMatchObject({ contractSource: 'draft', files: ['half.js'] });
  expectNoLeak(box, contract);
  const report = await box.lapping(['--keep-work']);
  expect(report).toMatchObject({ verdict: 'pass', commits: [] });
  expectNoLeak(box, report);
});

test('a file that is moved from a private path, or ignored, while a run goes on is not shown as the difference', async () => {
  const box = uncommitted({}, { files, settings });
  box.write({ 'dump.txt': 'REGRETTED\n' });
  const meanwhile = [
    `cd ${box.root}`,
    'git mv customers/moved.csv export.csv',
    'git commit -qm Move',
    'cat ../addition >> export.csv',
    'echo dump.txt >> .gitignore',
  ];
  box.write({ '../addition': 'ONDISK\n' });
  box.agents({ one: { review: [{ sh: meanwhile.join(' && ') }] } }, settings);
  const paused = await box.lapping([...RUN, '--keep-work']);
  expect(paused.stopped).toMatchObject({ kind: 'changed', detail: expect.stringContaining('+dump.txt') });
  expectNoLeak(box, paused);
  const resumed = await box.lapping(['resume']);
  expect(resumed.verdict).toBe('pass');
  expect(box.committedPaths()).toEqual(['.gitignore', 'half.js']);
  expectNoLeak(box, resumed);
  expect(box.calls('review')[1].since).toContain('+dump.txt');
  expect(JSON.stringify([paused, resumed, box.calls().slice(1)])).not.toContain('REGRETTED');
});

test('a run is not resumed once more is private than when it began, and keeps private what was', async () => {
  const box = uncommitted({ review: [{ exit: 75 }] }, { files, settings });
  await box.lapping([...RUN, '--keep-work']);
  box.write({ 'orders/new.csv': 'ONDISK\n', '.lapping.jsonc': '{ "private": ["orders\\\\**"], "mistyped": 1 }' });
  const refused = await box.lapping(['resume']);
  expect(refused).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining('orders/** private') } });
  expect(box.calls()).toHaveLength(1);

  box.write({ orders: null, '.lapping.jsonc': null, 'customers/new.csv': 'ONDISK\n' });
  box.agents({ one: {} });
  const resumed = await box.lapping(['resume']);
  expect(resumed.verdict).toBe('pass');
  expectNoLeak(box, refused, resumed);
});

test("with --config, it is that file's private list that a resumed run is held to", async () => {
  const box = uncommitted({ review: [{ exit: 75 }] }, { files: { '.lapping.jsonc': '{ "private": ["unused"] }' } });
  box.write({ '../own.jsonc': '{}' });
  await box.lapping([...RUN, '--config', '../own.jsonc']);
  box.write({ '../own.jsonc': '{ "private": ["half.js"] }' });
  expect((await box.lapping(['resume'])).error.message).toContain('have made half.js private');
});

test('the sources of an imported package are given to agents unless they are private', () => {
  const box = uncommitted();
  box.write({ 'node_modules/open/index.js': 'open\n', 'node_modules/licensed/index.js': 'ONDISK\n' });
  const changed = new Map([['a.js', "import 'open';\nimport 'licensed';\n"]]);
  const given = readDependencySources(box.root, changed, (path) => path.startsWith('node_modules/licensed/'));
  expect([...given].map(([name]) => name)).toEqual(['open/index.js']);
});
