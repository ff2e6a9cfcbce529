import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BUGGY, FIXED, finding, RUN, Scenario, uncommitted } from '../support/scenario.ts';
import { each, fates, mending, stored } from './support.ts';

const ODD = [
  'sp ace.js',
  'quo"te\'.js',
  'é.js',
  'e\u0301 decomposed.js',
  'new\nline/a\tb.js',
  '-dash.js',
  '--all',
  ':colon.js',
  ':(top)magic.js',
  '*.js',
  '[id].tsx',
  'app/(group)/[...slug]/page.tsx',
  '{a,b}.js',
  '$(touch ran)`touch ran`.js',
  'back\\slash.js',
  '!not.js',
  '__proto__',
  'constructor',
  'HEAD',
];

test('a fix lands in each oddly named file, and is committed', async () => {
  const box = new Scenario({ ...each(ODD, 'old\n'), 'i.tsx': 'bug\n' }).agents({ one: mending(...ODD) });
  box.git('switch', '--quiet', '--create', 'feature');
  box.write(each(ODD, 'bug\n'));
  box.commit({}, 'Rewrite them all');
  box.hook('pre-commit', 'git add --update');
  const report = await box.lapping();
  expect([report.verdict, fates(report)]).toEqual(['pass', each(ODD, 'fixed')]);
  expect(box.committedPaths(box.head()).sort()).toEqual(ODD.toSorted());
  for (const name of ODD) expect([box.read(name), stored(box, name)]).toEqual(['fix\n', 'fix\n']);
  expect([box.read('i.tsx'), box.status()]).toEqual(['bug\n', '']);
  expect(box.git('log', '-1', '--format=%(trailers)')).toBe('Assisted-by: Scripted one:one-1');
});

test('a chosen path with brackets is that file alone, and a glob reaches into folders with brackets', async () => {
  const chosen = ['-dash.js', 'app/(shop)/[...slug]/cart.js', 'app/[id].tsx'];
  const others = ['app/i.tsx', 'app/shop/s/cart.js'];
  const box = new Scenario({ 'half.js': '' }).agents({ one: {} }, { private: ['app/(admin)/**'] });
  box.write({ ...each([...chosen, ...others], 'new\n'), 'app/(admin)/users.js': 'PRIVATE\n' });
  const report = await box.lapping([...RUN, '--', '-dash.js', 'app/[id].tsx', 'app/(shop)/[...slug]/*.js']);
  expect(report).toMatchObject({
    verdict: 'pass',
    skippedFiles: [{ path: 'app/(admin)/users.js', reason: 'private' }],
  });
  expect([box.calls()[0].files, box.committedPaths()]).toEqual([chosen, chosen]);
});

const inShell = (box, script) => execFileSync('sh', ['-c', script], { cwd: box.root, env: box.env });
const LATIN_1 = `"$(printf 'caf\\351')"`;

// Other systems' file systems take no such name.
test.runIf(process.platform === 'linux')(
  'a name that is not UTF-8 is no obstacle while unchanged, and is never committed unreviewed',
  async () => {
    const box = uncommitted();
    inShell(box, `mkdir ${LATIN_1}; echo old > ${LATIN_1}/a.js; git add ${LATIN_1}; git commit -qm Add`);
    expect((await box.lapping(RUN)).verdict).toBe('pass');
    expect([box.committedPaths(), stored(box, 'half.js'), box.status()]).toEqual([['half.js'], BUGGY, '']);

    const head = box.head();
    box.write({ 'half.js': FIXED });
    inShell(box, `echo new > ${LATIN_1}/a.js; git add ${LATIN_1}`);
    expect((await box.lapping([...RUN, '--', 'half.js'])).error?.message).toContain('not valid UTF-8');
    expect(box.head()).toBe(head);
  },
);

test('every way in which an agent names a file leads to that file', async () => {
  const box = uncommitted();
  box.write(each(['sp ace.js', 'é.js', 'back\\slash.js', 'a/real.js'], '1\n2\n3\n'));
  const spellings = {
    'COPY/half.js': 'half.js',
    'COPY/../materials/base/half.js': 'half.js',
    '../materials/base/half.js': 'half.js',
    [box.path('half.js')]: 'half.js',
    'a/half.js': 'half.js',
    'half.js#L1-L2': 'half.js',
    '`half.js`': 'half.js',
    'file://COPY/sp%20ace.js': 'sp ace.js',
    '"b/\\303\\251.js"': 'é.js',
    'e\u0301.js': 'é.js',
    'b/back\\slash.js': 'back\\slash.js',
    'a/real.js': 'a/real.js',
    'b/a/real.js': 'a/real.js',
    'a\\real.js': 'a/real.js',
    '../../nowhere.js': '../../nowhere.js',
  };
  const findings = Object.keys(spellings).map((file, index) => finding(`fault ${index}`, { file, severity: 'High' }));
  box.write({ '../answer.json': JSON.stringify({ findings }) });
  // A scripted reviewer that puts the copy's real path into its answer, and leaves each finding without a verdict.
  const sh = `[ $LAPPING_ROLE = review ] && sed "s|COPY|$PWD|g" ${box.directory}/answer.json || echo '{"verdicts":[]}'`;
  box.userSettings({ agents: { one: { command: ['sh', '-c', sh] } }, stages: ['one'] });
  const report = await box.lapping(RUN);
  expect(Object.fromEntries(report.findings.map(({ claim, file, severity }) => [claim, [file, severity]]))).toEqual(
    Object.fromEntries(Object.values(spellings).map((file, index) => [`fault ${index}`, [file, 'major']])),
  );
});
