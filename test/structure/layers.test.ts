import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SOURCE = fileURLToPath(new URL('../../src/', import.meta.url));

const BASE = ['process', 'diff', 'syntax', 'model'];
const DECIDING = ['contract', 'triage', 'gate', 'rules', 'quota', 'report'];
const ACTING = ['agents', 'git', 'checks', 'journal', 'config'];
const BELOW_THE_TOP = ['loop', ...DECIDING, ...ACTING, ...BASE];

/** The table in ARCHITECTURE.md. */
const MAY_USE = {
  'index.ts': ['library', ...BELOW_THE_TOP],
  library: ['cli', ...BELOW_THE_TOP],
  cli: ['mcp', ...BELOW_THE_TOP],
  mcp: BELOW_THE_TOP,
  loop: BELOW_THE_TOP,
  ...Object.fromEntries([...DECIDING, ...ACTING].map((folder) => [folder, BASE])),
  ...Object.fromEntries(BASE.map((folder) => [folder, ['model']])),
};

const REACHES_OUTSIDE = /^(node:(fs|child_process|net|https?|os)|execa|simple-git|tmp-promise)(\/|$)/;

const folderOf = (file) => file.split('/')[0];

/** Imports of types and lazy imports count too. */
function importsOf(file, text) {
  const names = [...text.matchAll(/(?:^(?:import|export)\b[^;'`]*?|\bimport\(\s*)'([^']+)'/gm)]
    .filter(([whole]) => /(\bfrom|import\(?)\s*'[^']+'$/.test(whole))
    .map(([, name]) => name);
  return names.map((name) => (name.startsWith('.') ? posix.join(posix.dirname(file), name) : name));
}

const graph = new Map(
  readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [file, importsOf(file, readFileSync(SOURCE + file, 'utf8'))]),
);
const edgesOf = (modules) => [...modules].flatMap(([file, imports]) => imports.map((name) => [file, name]));

function breaches(modules) {
  return edgesOf(modules).filter(
    ([file, name]) =>
      modules.has(name) && folderOf(file) !== folderOf(name) && !MAY_USE[folderOf(file)]?.includes(folderOf(name)),
  );
}

function findCycles(modules) {
  const [cycles, done] = [[], new Set()];
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    else if (!done.has(file) && modules.has(file)) {
      for (const name of modules.get(file)) visit(name, [...trail, file]);
      done.add(file);
    }
  };
  for (const file of modules.keys()) visit(file, []);
  return cycles;
}

test('each folder imports only from those that it may use', () => {
  expect(breaches(graph)).toEqual([]);
});

test('the folders that decide and render, and the model, touch no file and start no program', () => {
  const isPure = (file) => [...DECIDING, 'model'].includes(folderOf(file));
  expect(edgesOf(graph).filter(([file, name]) => isPure(file) && REACHES_OUTSIDE.test(name))).toEqual([]);
});

test('no import leads back to where it began', () => {
  expect(findCycles(graph)).toEqual([]);
});

test('these checks see every form of import', () => {
  const text = `import type {\n  A,\n} from '../git/a.ts';\nexport { b } from './b.ts';\nawait import('../loop/c.ts');\nexport const d = 'd';`;
  const modules = new Map([
    ['gate/x.ts', importsOf('gate/x.ts', text)],
    ['git/a.ts', []],
    ['gate/b.ts', ['gate/x.ts']],
    ['loop/c.ts', []],
  ]);
  expect(breaches(modules).map(([, name]) => name)).toEqual(['git/a.ts', 'loop/c.ts']);
  expect(findCycles(modules)).toEqual(['gate/x.ts > gate/b.ts > gate/x.ts']);
  expect(graph.get('cli/launch.ts')).toContain('process/package-root.ts');
});
