// These run the manual's own words, with SCRIPTED agents.
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { GOOD } from '../build/support.ts';
import { BIN } from '../support/sandbox.ts';
import { committed, FIXED, fixing } from '../support/scenario.ts';
import { callsIn } from './command-lines.ts';
import { codeBlocks, page, ROOT } from './pages.ts';

const README_CALLS = codeBlocks(page('README.md'), 'sh').flatMap(callsIn);
const NEEDS_A_RUN = ['diff', 'undo', 'resume', 'verify'];

test.each(README_CALLS.map((args) => [args.join(' '), args]))('the README: lapping %s', async (_, args) => {
  const box = committed({ ...fixing(), build: [GOOD] }, { files: { 'PLAN.md': '- [ ] Halve numbers\n' } });
  if (NEEDS_A_RUN.includes(args[0])) await box.lapping(args[0] === 'resume' ? ['--fixer', 'me'] : []);
  if (args[0] === 'resume') box.write({ 'half.js': FIXED });
  const { exitCode, stdout, stderr } = await box.spawn(args);
  // The scripted reviewer finds a bug, which a review leaves open.
  const expected = args[0] === 'review' && !args.includes('rules') ? [0, 10] : [0];
  expect(expected, `${stdout}\n${stderr}`).toContain(exitCode);
});

test("the library page's example", async () => {
  const box = committed({ ...fixing(), byRound: true });
  const [example] = codeBlocks(page('docs/library.md'), 'js');
  box.write({ '../example.mjs': example, '../node_modules/.keep': '' });
  symlinkSync(dirname(dirname(BIN)), box.path('../node_modules/lapping'));
  const { stdout } = await execa(process.execPath, ['../example.mjs'], {
    cwd: box.root,
    env: box.env,
    extendEnv: false,
  });
  expect(stdout.split('\n')).toEqual(['half.js:1 bug', 'A fix has landed.', 'pass']);
});

test('the picture shows what the demo prints now; `npm run demo:picture` draws it again', async () => {
  const { stdout } = await execa(process.execPath, [join(ROOT, 'scripts/demo/picture.mjs')]);
  const steady = (svg) => svg.trim().replace(/\b[0-9a-f]{7}\b|\(\d+s\)/g, '');
  expect(steady(readFileSync(join(ROOT, 'docs/demo.svg'), 'utf8'))).toBe(steady(stdout));
});
