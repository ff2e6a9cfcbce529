import { lstatSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN } from '../support/sandbox.ts';
import { FAKE_TOKEN, FIXED, finding, RUN, uncommitted } from '../support/scenario.ts';

// Git fills these two with the modes that the files have in the repository. Their folders keep others out.
const FILLED_BY_GIT = /^tmp\/[^/]+\/(copy\/|measure|opencode\/)/;

function modesUnder(box, folder) {
  const paths = [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
  return paths.map((path) => [relative(box.directory, path), lstatSync(path).mode & 0o777]);
}

test.each(['000', '022'])(
  'under umask %s, in a shared repository, nothing of a run is open to others',
  async (umask) => {
    const box = uncommitted(
      {
        review: [{ findings: [finding('bug'), finding('far', { file: 'far.js' })] }],
        fixes: { bug: { write: { 'half.js': FIXED } }, far: { write: { 'far.js': 'new\n' } } },
      },
      {
        files: {
          'far.js': 'old\n',
          '.lapping.jsonc': JSON.stringify({
            checks: [`true ${FAKE_TOKEN}`],
            stages: [{ agent: 'opencode', optional: true }, 'one'],
            verifier: 'one',
            fixer: 'one',
          }),
        },
      },
    );
    // A scripted stand-in for OpenCode, which only has to be started for the cache to be made.
    box.write({ [join(box.bin, 'opencode')]: '#!/bin/sh\nexit 1\n' }, 0o755);
    box.git('config', 'core.sharedRepository', 'all');
    box.hook('pre-commit', 'umask > ../hook-umask');
    const args = [...RUN, '--trust', '--yes', '--keep-work', '--format', 'json'];
    const { stdout } = await execa(
      '/bin/sh',
      ['-c', `umask ${umask}; exec "$@"`, 'sh', process.execPath, BIN, ...args],
      {
        cwd: box.root,
        env: box.env,
        extendEnv: false,
      },
    );

    const folders = [JSON.parse(stdout).workDirectory, box.path('.git/lapping')];
    const modes = [...folders, join(box.home, '.cache'), join(box.home, '.local')].flatMap((path) =>
      modesUnder(box, path),
    );
    const paths = modes.map(([path]) => path).join('\n');
    for (const made of ['journal', 'objects/', '.patch', 'sealed', 'settled/', 'trusted/', 'opencode-config', 'copy/'])
      expect(paths).toContain(made);
    expect(modes.filter(([path, mode]) => mode & 0o077 && !FILLED_BY_GIT.test(path))).toEqual([]);
    // The user's own programs and repository are left to their own settings.
    expect(box.read('../hook-umask').trim()).toBe(`0${umask}`);
    const blob = box.git('rev-parse', 'HEAD:half.js');
    expect(lstatSync(box.path(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`)).mode & 0o004).toBe(0o004);
  },
);
