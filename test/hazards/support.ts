import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { finding, Scenario } from '../support/scenario.ts';

/** A reviewer that finds a fault in each of these files, and a fixer that gives each its own fix. */
export function fixingEach(fixes) {
  const entries = Object.entries(fixes).map(([file, fix], index) => ({ file, fix, claim: `fault ${index + 1}` }));
  return {
    review: [{ findings: entries.map(({ file, claim }) => finding(claim, { file })) }],
    fixes: Object.fromEntries(entries.map(({ claim, fix }) => [claim, fix])),
  };
}

/** The fix that turns the word `bug` into `fix`, and touches no other byte. */
export const mend = (path) => ({ replace: [[path, 'bug', 'fix']] });

export const mending = (...paths) => fixingEach(Object.fromEntries(paths.map((path) => [path, mend(path)])));

/** For a test in which a re-review would show nothing more. */
export const ONE_ROUND = { stages: [{ agent: 'one', rounds: 1 }] };

export const each = (paths, content) => Object.fromEntries(paths.map((path) => [path, content]));

/** What became of each finding, by file: `fixed`, or why not. */
export function fates(report) {
  return Object.fromEntries(
    report.findings.map(({ file, outcome, reason }) => [file, outcome === 'fixed' ? outcome : reason]),
  );
}

/** The exact bytes of a blob, as Latin-1. */
export function stored(box, path, revision = 'HEAD') {
  const options = { cwd: box.root, env: box.env, encoding: 'latin1' };
  return execFileSync('git', ['cat-file', 'blob', `${revision}:${path}`], options);
}

/** All that is the user's: each file's bytes and permissions, each link, the index and the refs. */
export function belongings(box) {
  const walk = (folder) =>
    readdirSync(box.path(folder)).flatMap((name) => {
      const path = join(folder, name);
      const stats = lstatSync(box.path(path));
      if (name === '.git') return [];
      if (stats.isDirectory()) return walk(path);
      const content = stats.isSymbolicLink() ? readlinkSync(box.path(path)) : readFileSync(box.path(path), 'latin1');
      return [[path, stats.mode, content]];
    });
  return {
    files: walk('.'),
    index: box.git('ls-files', '--stage', '-v'),
    refs: box.git('show-ref', '--head'),
  };
}

/** Runs lapping, which must exit 2 with these words, call no model and change nothing. */
export async function expectRefusal(box, args, words) {
  const [before, calls] = [belongings(box), box.calls().length];
  const { verdict, exitCode, error } = await box.lapping(args);
  expect([verdict, exitCode]).toEqual(['error', 2]);
  expect(`${error.message} ${error.suggestion}`).toMatch(words);
  expect([belongings(box), box.calls().length]).toEqual([before, calls]);
}

export function addSubmodule(box, path, files = { 'lib.js': 'lib\n' }) {
  const library = new Scenario(files);
  box.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.root, path);
  box.commit({}, 'Add the library');
}

export function configure(box, settings) {
  for (const [key, value] of Object.entries(settings)) box.git('config', key, value);
}

/** A scripted signer. It signs anything, and is as talkative as gpg when asked to verify. */
export function useScriptedSigner(box) {
  const signer = join(box.directory, 'sign');
  const script = `#!/bin/sh
cat > /dev/null
case "$*" in *--verify*) echo 'gpg: SCRIPTED VERIFICATION' >&2; exit 0 ;; esac
[ -e '${signer}.locked' ] && { echo 'scripted: the key is locked' >&2; exit 2; }
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\nSCRIPTED\\n-----END PGP SIGNATURE-----\\n'
`;
  box.write({ [signer]: script }, 0o755);
  configure(box, { 'gpg.program': signer, 'commit.gpgSign': 'true' });
}
