import { describe, expect, test } from 'vitest';
import { signatureChanges, signatureChangesIn } from '../support/signature-changes.ts';

// `@1` and `@2` stand for the names of two parameters of one type.
const FUNCTIONS = [
  ['a.js', 'export function add(@1, @2) {}', 'add'],
  ['a.js', 'exports.add = (@1 = 0, @2 = 0) => 0;', 'add'],
  ['a.ts', 'export class Sum { protected add(@1: number, @2: number) {} }', 'Sum.add'],
  ['a.ts', 'export class Sum { constructor(@1: number, @2: number) {} }', 'Sum.constructor'],
  ['a.ts', 'export interface Sum { add: (@1: number, @2: number) => void }', 'Sum.add'],
  ['a.ts', 'export type Add = (@1: number, @2: number) => void;', 'Add'],
  ['a.go', 'package a\nfunc Add(@1, @2 int) {}', 'Add'],
  ['a.go', 'package a\ntype Sum int\nfunc (s Sum) Add(@1 int, @2 int) {}', 'Sum.Add'],
  ['a.go', 'package a\ntype Sum interface { Add(@1, @2 int) }', 'Sum.Add'],
  ['a.go', 'package a\ntype Sum struct { Add func(@1, @2 int) }', 'Sum.Add'],
  ['a.go', 'package a\ntype Add func(@1, @2 int)', 'Add'],
  ['a.go', 'package a\nvar Add = func(@1, @2 int) {}', 'Add'],
  ['a.rs', 'pub fn add(mut @1: u8, @2: u8) {}', 'add'],
  ['a.rs', 'pub struct Sum; impl Sum { pub fn add(&self, @1: u8, @2: u8) {} }', 'Sum::add'],
  ['a.rs', 'pub trait Sum { fn add(@1: u8, @2: u8); }', 'Sum::add'],
  ['Sum.java', 'public class Sum { public void add(int @1, final int @2) {} public void add() {} }', 'Sum.add'],
  ['Sum.java', 'public class Sum { public Sum(int @1, int @2) {} }', 'Sum.Sum'],
];

describe.each(FUNCTIONS)('the parameters in %s, %j,', (path, code, name) => {
  const named = (first, second) => code.replace('@1', first).replace('@2', second);
  const renaming = (...names) => signatureChangesIn(path, named('a', 'b'), named(...names));

  test('may be renamed', async () => {
    expect(await renaming('x', 'y')).toEqual([]);
    expect(await renaming('a', 'y')).toEqual([]);
  });

  test('may not change places', async () => {
    expect(await renaming('b', 'a')).toEqual([`changes ${name}`]);
    expect(await renaming('b', 'y')).toEqual([`changes ${name}`]);
  });
});

test('a blank is no name that could move', async () => {
  expect(await signatureChangesIn('a.go', 'package a\nfunc F(_, b int)', 'package a\nfunc F(a, _ int)')).toEqual([]);
});

test('a fix may reorder parameters that the change had reordered', async () => {
  const taking = (names) => ({ 'a.js': `export function add(${names}) {}` });
  expect(await signatureChanges(taking('a, b'), taking('a, b'), taking('b, a'))).toEqual([]);
});

test('a swap shows beside a twin for another platform', async () => {
  const taking = (names) => `package a\nfunc Add(${names} int) {}`;
  const base = { 'a_linux.go': taking('a, b'), 'a_windows.go': taking('a, b') };
  expect(await signatureChanges(base, { 'a_linux.go': taking('b, a') })).toEqual(['changes Add']);
});

test.each('scala vue svelte dart ex lua hs zig kt rb cxx R ml clj sol'.split(' '))(
  '.%s source is unchecked',
  async (ending) => {
    expect(await signatureChangesIn(`lib/a.${ending}`, 'a', 'b')).toEqual([`unchecked lib/a.${ending}`]);
  },
);

test.each([
  'README.md',
  'LICENSE',
  'rows.csv',
  'ci.yml',
  'logo.svg',
  'go.mod',
  'mix.exs',
  'build.gradle.kts',
  'Package.swift',
  'test/a_test.dart',
])('%s has no signatures to leave unchecked', async (path) => {
  expect(await signatureChangesIn(path, 'a', 'b')).toEqual([]);
});
