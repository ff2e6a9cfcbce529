import { describe, expect, test } from 'vitest';
import { judgeSignatures } from '../../src/gate/signatures.ts';
import { signatureChanges, signatureChangesIn } from '../support/signature-changes.ts';
import { versionsOf } from '../support/source-tree.ts';

const ONE = 'export function parse(text) {}';
const TWO = 'export function parse(text, options) {}';
const manifest = (fields) => JSON.stringify({ name: 'kit', ...fields });

describe('a TypeScript edit is no API change', () => {
  test.each([
    ['a body', 'export function f(a: T) { return 1 }', 'export function f(a: T) { return 2 }'],
    ['a private helper', 'export const a = 1', 'function helper() {}\nexport const a = 1'],
    ["a const's value", 'export const LIMIT = 1', 'export const LIMIT = compute(2)'],
    ['a parameter name', 'export function f(a: (b: T) => void) {}', 'export function f(x: (y: T) => void) {}'],
    ['function to arrow', 'export function f<T>(a: T): T {}', 'export const f = <T,>(a: T): T => a'],
    [
      'layout',
      "export type A = Box<{ a: 'x', b: B }> | C",
      'export type A =\n  | C // c\n  | Box<{\n  a: "x";\n  b: B;\n}>',
    ],
    ['interface to alias', 'export interface A extends B { a: T; b(): U }', 'export type A = B & { b(): U; a: T }'],
    ['async under a written type', 'export function f(): Promise<T> {}', 'export async function f(): Promise<T> {}'],
    ['keys picked from a typed parameter', 'export function f({ a }: O) {}', 'export function f({ a, b }: O) {}'],
    ['naming a default', 'export function f(a = 30) {}', 'const WAIT = 30\nexport function f(a = WAIT) {}'],
    ['an empty default', 'export function f(a?: O) {}', 'export function f(a: O = {}) {}'],
    ['private members', 'export class A {}', 'export class A { private a = 1; #b() {} _c() {} [own]() {} }'],
    ['an internal member', 'export class A {}', 'export class A {\n/** @internal */\nreset() {} }'],
    ['an empty constructor', 'export class A {}', 'export class A { constructor() { this.a = 1 } }'],
    ['method to bound field', 'export class A { m(a: T) {} }', 'export class A { public m = (a: T) => {} }'],
    ['field to accessors', 'export class A { a: T }', 'export class A { get a(): T {} set a(value: T) {} }'],
    ['an override', 'export class A extends Stream {}', 'export class A extends Stream { override end() {} }'],
    [
      'an inherited method',
      'class B { m(a) {} }\nexport class A extends B {}',
      'class B { m(a) {} }\nexport class A extends B { m(b) {} }',
    ],
    [
      'behind overloads',
      'export function f(a: A): A\nexport function f(a) {}',
      'export function f(a: A): A\nexport function f(...a) {}',
    ],
    ['an unused type', 'interface O { a: T }\nexport function f() {}', 'interface O { b: T }\nexport function f() {}'],
    ['inside a namespace', 'export namespace N { const a = 1 }', 'export namespace N { const b = 1 }'],
    ['how a function is chosen', 'export default ready ? (a) => a : null', 'export default ready && ((a) => a)'],
    [
      'a private type that computes',
      'type Pick<T> = T extends A ? B : C\nexport type R = Pick<X>',
      'type Pick<T> = [T] extends [A] ? B : C\nexport type R = Pick<X>',
    ],
    ['a callback', 'export const all = list.map((a) => a)', 'export const all = list.map((a, index) => index)'],
    ['a new wrapper', 'export const f = (a: T) => a', 'export const f = memoize((a: T) => a)'],
    ['an export list', 'export function f() {}', 'function inner() {}\nexport { inner as f }'],
    ['line ends and a BOM', 'export type A = `a\nb`\n', '\uFEFFexport type A = `a\r\nb`\r\n'],
  ])('%s', async (_, before, after) => expect(await signatureChangesIn('a.ts', before, after)).toEqual([]));
});

describe('a TypeScript edit changes the API', () => {
  test.each([
    ['export function f(a: A) {}', 'export function f(a: B) {}', 'changes f'],
    ['export function f(a: A) {}', 'export function f(a?: A) {}', 'changes f'],
    ['export function f(a: A[]) {}', 'export function f(...a: A[]) {}', 'changes f'],
    ['export function f(a = 1) {}', 'export function f(a = 2) {}', 'changes f'],
    ['export function f(): A {}', 'export function f(): A | null {}', 'changes f'],
    ['export function f<T>() {}', 'export function f<T extends A>() {}', 'changes f'],
    ['export function f() {}', 'export async function f() {}', 'changes f'],
    ['export function f() {}', 'export function* f() {}', 'changes f'],
    [
      'export function f(a: A);\nexport function f(a) {}',
      'export function f(a: A);\nexport function f(a: B);\nexport function f(a) {}',
      'changes f',
    ],
    ['export const f = memo((a) => a)', 'export const f = memo((a, b) => a)', 'changes f'],
    ['function g(a) {}\nexport const f = memo(g)', 'function g() {}\nexport const f = memo(g)', 'changes f'],
    ['export const a: A = make()', 'export const a: B = make()', 'changes a'],
    ['export const a = 1', 'export const a = 1, { b: [c] } = d', 'adds c'],
    ['export default function run(a) {}', 'export default function run() {}', 'changes run'],
    ['export class A { m() {} }', 'export class A { private m() {} }', 'removes A.m'],
    ['export class A { m() {} }', 'export class A { protected m() {} }', 'changes A.m'],
    ['export class A { a: T }', 'export class A { get a(): T {} }', 'changes A.a'],
    ['export class A {}', 'export class A { static of() {} }', 'adds A.of'],
    ['export class A {}', 'export class A { private constructor() {} }', 'adds A.constructor'],
    ['export class A extends B {}', 'export class A extends C {}', 'changes A'],
    ['export class A { constructor(private a: T) {} }', 'export class A { constructor(readonly a: T) {} }', 'adds A.a'],
    [
      'class B { m() {} }\nexport class A extends B {}',
      'class B { m(a) {} }\nexport class A extends B {}',
      'changes B.m',
    ],
    ['class C { m() {} }\nexport default new C()', 'class C {}\nexport default new C()', 'removes C.m'],
    ['export interface O { a?: T }', 'export interface O { a: T }', 'changes O.a'],
    ['export interface F { (a: A): B }', 'export interface F { (a: A): C }', 'changes F.()'],
    [
      'export interface F {\n  (a: A): B\n  // or\n  <T>(a: T): B\n}',
      'export interface F {\n  (a: A): B\n  // or\n  <T>(a: T): T\n}',
      'changes F.()',
    ],
    [
      'interface B { a: A }\nexport interface O extends B {}',
      'interface B {}\nexport interface O extends B {}',
      'removes B.a',
    ],
    ["export type Mode = 'a'", "export type Mode = 'a' | 'b'", 'changes Mode'],
    ['export enum E { A = 1 }', 'export enum E { A = 2 }', 'changes E.A'],
    ['export const api = { get(a) {} } as const', 'export const api = { get() {} } as const', 'changes api.get'],
    ['export const codes = Object.freeze({ a: 1 })', 'export const codes = Object.freeze({})', 'removes codes.a'],
    ['export namespace N.M { export const a = 1 }', 'export namespace N.M { const a = 1 }', 'removes N.M.a'],
    ['declare global { interface W { a: A } }', 'declare global { interface W { a: B } }', 'changes global.W.a'],
    [
      'interface O { a: A }\nexport function f(o: O) {}',
      'interface O { a: A; b: B }\nexport function f(o: O) {}',
      'adds O.b',
    ],
    ['type O = A\nexport function f(o: O[]) {}', 'type O = B\nexport function f(o: O[]) {}', 'changes O'],
    ["export { a as b } from 'dep'", "export { c as b } from 'dep'", 'changes b'],
    ['type O = A\nexport function f(): O {}', 'type O = A extends B ? C : D\nexport function f(): O {}', 'changes O'],
    ["export * from 'dep'", 'export {}', 'removes * from dep'],
  ])('%s → %s', async (before, after, breach) =>
    expect(await signatureChangesIn('a.ts', before, after)).toEqual([breach]),
  );
});

describe('plain JavaScript and CommonJS', () => {
  test.each([
    ['exports.f = function (a) {}', 'module.exports = { f(b) {} }', []],
    ['export function f({ a, b }) {}', 'export function f({ b, a: mine }) {}', []],
    ['export function f({ a }) {}', 'export function f({ a, b }) {}', ['changes f']],
    ['module.exports = function run(a) {}', 'module.exports = function run() {}', ['changes module.exports']],
    ['module.exports = run\nfunction run(a) {}', 'module.exports = run\nfunction run() {}', ['changes run']],
    ['module.exports = class App { use(a) {} }', 'module.exports = class App {}', ['removes App.use']],
    ['exports.a = 1', 'exports.a = 1\nif (ready) module.exports.b = 2', ['adds b']],
    ['var app = (module.exports = {})\napp.use = (a) => a', 'var app = (module.exports = {})', ['removes use']],
    [
      'var app = exports = module.exports = {}\napp.use = (a) => a',
      'var app = exports = module.exports = {}',
      ['removes use'],
    ],
    ['const api = exports\napi.get = () => 1', 'const api = exports', ['removes get']],
    [
      'function A() {}\nA.prototype.m = function (a) {}\nexports.A = A',
      'function A() {}\nA.prototype.m = function () {}\nexports.A = A',
      ['changes A.m'],
    ],
    ['function A() {}\nexports.A = A', 'function A() {}\nA.prototype._m = function () {}\nexports.A = A', []],
    ["Object.defineProperty(exports, 'a', { get() {} })", '', ['removes a']],
    ['Object.assign(exports, { a, b })', 'Object.assign(exports, { a })', ['removes b']],
    ['(function () { exports.f = (a) => a })()', '(function () { exports.f = () => 1 })()', ['changes f']],
    [
      '(function (make) {})(function () { return { a } })',
      '(function (make) {})(function () { return {} })',
      ['removes a'],
    ],
    ['// @flow\nexport function f(a: A): B {}', '// @flow\nexport function f(a: A): C {}', ['changes f']],
  ])('%s → %s', async (before, after, breaches) =>
    expect(await signatureChangesIn('a.js', before, after)).toEqual(breaches),
  );
});

describe('entry points', () => {
  test.each([
    ['exports as a string', { exports: './lib/api.js' }, 'lib/api.js'],
    ['conditions', { exports: { node: { import: './api.mjs' }, default: './other.js' } }, 'api.mjs'],
    ['a subpath', { exports: { './extra': './lib/extra.js' } }, 'lib/extra.js'],
    ['a pattern', { exports: { './parts/*': './lib/parts/*.js' } }, 'lib/parts/deep/a.js'],
    ['a built pattern', { exports: { './*': './dist/parts/*.js' } }, 'src/parts/a.ts'],
    ['main as a folder', { main: 'lib' }, 'lib/index.js'],
    ['browser', { browser: 'web.js' }, 'web.js'],
    ['types', { types: 'types/api.d.ts' }, 'types/api.d.ts'],
    ['the default index', {}, 'index.js'],
    ['a built file', { main: 'dist/cjs/api.js' }, 'src/api.ts'],
    ['a bundle named for the package', { module: 'dist/kit.esm.js' }, 'src/index.tsx'],
  ])('%s', async (_, fields, entry) => {
    const base = { 'package.json': manifest(fields), [entry]: ONE, 'src/inner.ts': 'export const a = 1' };
    expect(await signatureChanges(base, { [entry]: TWO, 'src/inner.ts': 'export const b = 1' })).toEqual([
      'changes parse',
    ]);
  });

  test.each([
    ['no manifest', {}, ['changes parse']],
    ['a manifest that names nothing', { 'package.json': manifest({}) }, ['changes parse']],
    ['a broken manifest', { 'package.json': '{"main": [[' }, ['changes parse']],
    ['an entry that leads nowhere', { 'package.json': manifest({ main: 'gone.js' }) }, ['changes parse']],
    ['a door left open', { 'package.json': manifest({ exports: { '.': './b.js', './*': './*' } }), 'b.js': '' }, []],
    ['a command alone', { 'package.json': manifest({ bin: 'lib/a.js' }) }, []],
    [
      'a closed folder',
      { 'package.json': manifest({ exports: { './*': './*.js', './lib/*': null } }), 'b.js': '' },
      [],
    ],
    [
      'a folder with a module type',
      { 'package.json': manifest({}), 'index.js': '', 'lib/package.json': '{"type":"module"}' },
      [],
    ],
    [
      'a package of a monorepo',
      { 'package.json': manifest({}), 'lib/package.json': manifest({}), 'lib/index.js': '' },
      [],
    ],
  ])('with %s', async (_, files, breaches) => {
    expect(await signatureChanges({ ...files, 'lib/a.js': ONE }, { 'lib/a.js': TWO })).toEqual(breaches);
  });

  test('tsconfig says where built files come from', async () => {
    const base = {
      'package.json': manifest({ main: 'target/api.js' }),
      'tsconfig.json': '{ // built\n"compilerOptions": { "outDir": "./target/", "rootDir": "code", } }',
      'code/api.ts': ONE,
      'code/inner.ts': '',
    };
    expect(await signatureChanges(base, { 'code/api.ts': TWO, 'code/inner.ts': 'export const a = 1' })).toEqual([
      'changes parse',
    ]);
  });

  test('a committed bundle gives way to its source', async () => {
    const base = { 'package.json': manifest({ main: 'dist/index.js' }), 'src/index.js': TWO, 'dist/index.js': ONE };
    expect(await signatureChanges(base, { 'dist/index.js': TWO })).toEqual([]);
  });

  test('opening a subpath is one change, and a version is none', async () => {
    const base = { 'package.json': manifest({ exports: { '.': './a.js' } }), 'a.js': '', 'b.js': ONE };
    const opened = manifest({ exports: { '.': './a.js', './b': './b.js' } });
    expect(await signatureChanges(base, { 'package.json': opened })).toEqual(['adds kit/b']);
    expect(await signatureChanges(base, { 'package.json': manifest({ exports: './a.js', version: '2.0.0' }) })).toEqual(
      [],
    );
  });

  test.each(['vite.config.ts', 'bench/run.js', 'site/.vitepress/theme.ts'])('%s is tooling, not API', async (path) => {
    const manifests = { 'package.json': '{}', 'bench/package.json': manifest({}), 'site/package.json': manifest({}) };
    expect(await signatureChanges({ ...manifests, [path]: ONE }, { [path]: TWO })).toEqual([]);
  });
});

describe('re-exports', () => {
  const project = (index) => ({ 'package.json': manifest({ main: 'dist/index.js' }), 'src/index.ts': index });

  test.each([
    ["export * from './a.js'", ['changes parse']],
    ["export type * from './a'", ['changes parse']],
    ["export { parse as read } from './a'", ['changes read']],
    ["import { parse } from './a'\nexport { parse }", ['changes parse']],
    ["import * as a from './a'\nexport const read = a.parse", ['changes read']],
    ["export * as tools from './a'", ['changes tools.parse']],
    ["export * from '@/a'", ['changes parse']],
    ["import a = require('./a')\nexport = a", ['changes parse']],
    ["module.exports = { ...require('./a') }", ['changes parse']],
    ["const { parse } = require('./a')\nexports.read = parse", ['changes read']],
    ["exports.read = require('./a').parse", ['changes read']],
    ["export * from './index'\nexport * from './a'\nexport * as self from './index'", ['changes parse']],
    ["import { parse } from './a'\nexport const run = () => parse()", []],
    ["export { other } from './a'", []],
  ])('%s', async (index, breaches) => {
    expect(await signatureChanges({ ...project(index), 'src/a.ts': ONE }, { 'src/a.ts': TWO })).toEqual(breaches);
  });

  test('moving a declaration behind the same name is no change', async () => {
    expect(await signatureChanges(project(ONE), { 'src/index.ts': "export * from './a.js'", 'src/a.ts': ONE })).toEqual(
      [],
    );
  });

  test("a star may become a list, though the file adds to another module's types", async () => {
    const base = { ...project("export * from './a'"), 'src/a.ts': `${ONE}\ndeclare module './b' { interface B {} }` };
    expect(await signatureChanges(base, { 'src/index.ts': "export { parse } from './a'" })).toEqual([]);
  });

  test('a star passes on new names, but not the default', async () => {
    const base = { ...project("export * from './a'"), 'src/a.ts': '' };
    expect(await signatureChanges(base, { 'src/a.ts': `${ONE}\nexport default 1` })).toEqual(['adds parse']);
  });

  test('the breach names the declaring file, once however many routes lead there', async () => {
    const base = {
      'package.json': manifest({ exports: { '.': './index.js', './a': './a.js' } }),
      'index.js': "export * from './a.js'",
      'a.js': ONE,
    };
    expect((await judgeSignatures(versionsOf(base, { 'a.js': TWO }))).breaches).toEqual([
      { rule: 'signature', path: 'a.js', reason: 'changes the public signature of parse in a.js' },
    ]);
  });

  test('of a source and its declarations, the breach names the one that changed', async () => {
    const base = { 'package.json': manifest({}), 'index.js': ONE, 'index.d.ts': 'export function parse(a: A): B' };
    const { breaches } = await judgeSignatures(versionsOf(base, { 'index.js': TWO }));
    expect(breaches.map(({ path }) => path)).toEqual(['index.js']);
  });

  test('a declaration file may catch up with the change, and no more', async () => {
    const declared = (more) => `declare function kit(): void\ndeclare namespace kit { ${more} }\nexport = kit`;
    const base = { 'package.json': manifest({}), 'index.js': ONE, 'index.d.ts': declared('function parse(a: A)') };
    const fix = { 'index.d.ts': declared('function parse(a: A, b: B); const extra: 1') };
    expect(await signatureChanges(base, fix, { 'index.js': TWO })).toEqual(['adds kit.extra']);
  });

  test('a signature that the change touched may take on a type that has no public name', async () => {
    const fix = { 'src/index.ts': 'interface O { a: A }\nexport function parse(text, options: O) {}' };
    expect(await signatureChanges(project(ONE), fix, { 'src/index.ts': TWO })).toEqual([]);
  });

  test('a wide barrel costs a read per level, and ordinary imports cost none', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `part${index}`);
    const parts = names.map((name) => [`src/${name}.ts`, `import './inner'\nexport const ${name} = 1`]);
    const index = names.map((name) => `export * from './${name}'`).join('\n');
    const versions = versionsOf(
      { ...project(index), ...Object.fromEntries(parts), 'src/inner.ts': '' },
      { 'src/inner.ts': ONE },
    );
    const reads = [];
    const after = { ...versions.after, read: (paths) => reads.push(paths) && versions.after.read(paths) };
    expect((await judgeSignatures({ ...versions, after })).breaches).toEqual([]);
    expect(reads).toHaveLength(3);
    expect(reads.flat()).not.toContain('src/inner.ts');
  });
});

describe('odd input', () => {
  test.each([
    ['an error inside a body', 'export function parse(text, options) { let = = 1 }', ['changes parse']],
    ['a forgotten brace', `function helper() {\n${ONE}\n`, ['unchecked a.js']],
    ['wreckage', 'export function parse(text {{{ class', ['unchecked a.js']],
    ['deep nesting', `${ONE}\nconst a = ${'{a:['.repeat(5000)}${']}'.repeat(5000)}`, []],
    [
      'a long chain of names',
      `${Array.from({ length: 9000 }, (_, at) => `const a${at} = a${at + 1}`).join('\n')}\n${ONE}\nexport { a0 }`,
      ['adds a0'],
    ],
    ['a huge file', `${ONE}${' '.repeat(2_000_000)}`, ['unchecked a.js']],
  ])('%s', async (_, after, ruling) => expect(await signatureChangesIn('a.js', ONE, after)).toEqual(ruling));
});

test.each([
  ['export function f() { return g(...arguments) }', 'export function f(...all) { return g(...all) }', []],
  ['export function f() {}', 'export function f() { return function () { return arguments } }', []],
  ['export function f() {}', 'export function f(...all) {}', ['changes f']],
])('a function that reads `arguments` takes a rest: %s → %s', async (before, after, ruling) => {
  expect(await signatureChangesIn('a.js', before, after)).toEqual(ruling);
});
