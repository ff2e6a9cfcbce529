import fc from 'fast-check';
import { expect, test } from 'vitest';
import { finding, numberedLines, Scenario } from '../support/scenario.ts';

// The verifier waves everything through, and the fixer does as it likes. Both are scripted.
// Whether an edit fits is known from how it was made, not from asking the gate.

const FOLDERS = ['core', 'core-extra', 'web app', 'db'];
const STANDINGS = ['changed', 'listed', 'unlisted', 'non-goal', 'changed non-goal'];
const fits = (standing) => standing === 'changed' || standing === 'listed';
const SOURCE = 'export function run(a) {\n  return a;\n}\n';
const TEST = "test('runs', () => {\n  expect(run(1)).toBe(1);\n});\n";
const manifest = (more) => `${JSON.stringify(more)}\n`;

/** Each edit has files of its own, in the folders `at` and `to`. Broken edits never fit, wherever they are. */
const EDITS = {
  body: ({ at }) => ({ base: { [`${at}.js`]: SOURCE }, after: { [`${at}.js`]: SOURCE.replace('a;', 'a + 1;') } }),
  create: ({ at }) => ({ after: { [`${at}.txt`]: 'new\n' }, isNew: true }),
  remove: ({ at }) => ({ base: { [`${at}.txt`]: `${at}\n` }, after: { [`${at}.txt`]: null } }),
  rename: ({ at, to }) => ({
    base: { [`${at}.txt`]: `${at}\n` },
    after: { [`${at}.txt`]: null, [`${to}-moved.txt`]: `${at}\n` },
    hasTarget: true,
  }),
  mode: ({ at }) => ({ base: { [`${at}.txt`]: '' }, operations: [{ action: 'make-executable', path: `${at}.txt` }] }),
  script: ({ at }) => ({
    base: { [`${at}/package.json`]: manifest({}) },
    after: { [`${at}/package.json`]: manifest({ scripts: { a: 'b' } }) },
  }),
  dependency: ({ at }) => ({
    base: { [`${at}/package.json`]: manifest({}) },
    after: { [`${at}/package.json`]: manifest({ dependencies: { pad: '1' } }) },
    isBroken: true,
  }),
  signature: ({ at }) => ({
    base: { [`${at}.js`]: SOURCE },
    after: { [`${at}.js`]: SOURCE.replace('(a)', '(a, b)') },
    isBroken: true,
  }),
  skip: ({ at }) => ({
    base: { [`${at}.test.js`]: TEST },
    after: { [`${at}.test.js`]: TEST.replace('test(', 'test.skip(') },
    isBroken: true,
  }),
  migration: ({ at }) => ({ after: { [`${at}/migrations/1.sql`]: 'drop table a;\n' }, isBroken: true }),
  flood: ({ at }) => ({ base: { [`${at}.txt`]: '' }, after: { [`${at}.txt`]: numberedLines(31) }, isBroken: true }),
};
const KINDS = Object.keys(EDITS);

const SPELLINGS = [
  (folder) => `\`${folder}\``,
  (folder) => `\`./${folder}/\``,
  (folder) => `\`${folder}/**\``,
  (folder) => `\`${folder}\\**\\*\``,
];

const folder = fc.nat(FOLDERS.length - 1);
const world = fc.record({
  standings: fc.array(fc.constantFrom(...STANDINGS, 'changed', 'listed'), { minLength: 4, maxLength: 4 }),
  spelling: fc.constantFrom(...SPELLINGS),
  edits: fc.array(fc.record({ kind: fc.constantFrom(...KINDS, ...KINDS.slice(0, 6)), at: folder, to: folder }), {
    minLength: 3,
    maxLength: 5,
  }),
  isCommitted: fc.boolean(),
});

function plan({ standings, edits }) {
  return edits.map(({ kind, at, to }, index) => {
    const edit = EDITS[kind]({ at: `${FOLDERS[at]}/f${index}`, to: `${FOLDERS[to]}/f${index}` });
    // A new file is in scope only by the contract's word, since the change cannot have touched it.
    const isPlaced =
      (edit.isNew ? standings[at] === 'listed' : fits(standings[at])) &&
      (!edit.hasTarget || standings[to] === 'listed');
    return {
      base: {},
      after: {},
      ...edit,
      isChanged: standings[at].startsWith('changed'),
      fits: isPlaced && !edit.isBroken,
    };
  });
}

const merged = (objects) => Object.assign({}, ...objects);
const worlds = fc.sample(world, { seed: 20, numRuns: Number(process.env.GATE_WORLDS ?? 12) });

test('the worlds hold every kind of edit, and edits that fit and edits that do not', () => {
  expect(new Set(worlds.flatMap(({ edits }) => edits.map(({ kind }) => kind)))).toEqual(new Set(KINDS));
  const fitting = worlds.flatMap(plan).map((edit) => edit.fits);
  expect(Math.min(fitting.filter(Boolean).length, fitting.filter((each) => !each).length)).toBeGreaterThan(9);
});

test.each(worlds)('world %#: every fix that fits lands, and not a byte of any other', async (each) => {
  const edits = plan(each);
  // The user's change removes a blank line from the files in its folders.
  const mine = merged(edits.map(({ base }) => base));
  const untouched = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `${text}\n`]));
  const box = new Scenario({
    'main.txt': '',
    ...merged(edits.map(({ base, isChanged }) => (isChanged ? untouched(base) : base))),
  });
  box.agents({
    one: {
      review: [
        {
          findings: edits.map((edit, index) =>
            finding(`edit ${index}`, { file: Object.keys({ ...edit.base, ...edit.after })[0] }),
          ),
        },
      ],
      fixes: Object.fromEntries(
        edits.map(({ after, operations }, index) => [`edit ${index}`, { write: after, operations }]),
      ),
    },
  });
  box.git('switch', '--quiet', '--create', 'feature');
  box.write({ ...mine, 'main.txt': 'mine\n' });
  if (each.isCommitted) box.commit({}, 'Change things');
  const items = (pattern) =>
    FOLDERS.flatMap((name, index) => (pattern.test(each.standings[index]) ? `- ${each.spelling(name)}\n` : [])).join(
      '',
    );
  box.write({ '../c.md': `# Goal\nChange\n# In scope\n${items(/^listed/)}# Non-goals\n${items(/non-goal/)}` });

  const report = await box.lapping(['--contract', '../c.md', '--yes', '-m', 'Change']);
  const landed = edits.filter((edit) => edit.fits);
  const expected = Object.entries({ ...mine, 'main.txt': 'mine\n', ...merged(landed.map(({ after }) => after)) });
  const onDisk = Object.entries(box.filesUnder('.')).filter(([path]) => !path.startsWith('.git/'));
  expect(Object.fromEntries(onDisk)).toEqual(Object.fromEntries(expected.filter(([, text]) => text !== null)));
  const executables = box
    .git('ls-files', '--stage')
    .split('\n')
    .filter((row) => row.startsWith('100755'));
  expect(executables.map((row) => row.split('\t')[1]).sort()).toEqual(
    landed.flatMap(({ operations }) => operations?.[0].path ?? []).sort(),
  );
  expect(Object.fromEntries(report.findings.map(({ claim, outcome }) => [claim, outcome]))).toEqual(
    Object.fromEntries(edits.map((edit, index) => [`edit ${index}`, edit.fits ? 'fixed' : 'deferred'])),
  );
  expect([report.verdict, box.status()]).toEqual(['pass', '']);
});
