import { describe, expect, test } from 'vitest';
import { signatureChanges } from '../support/signature-changes.ts';

const source = (code) => `package shop\n\n${code}\n`;
const edit = (before, after) => signatureChanges({ 'shop.go': source(before) }, { 'shop.go': source(after) });

describe('an edit that users cannot see', () => {
  test.each([
    ['a body and a comment', 'func Sum() int { return 1 }', '// Sum adds.\nfunc Sum() int {\n\treturn 2\n}'],
    ['an unexported function', 'func sum() {}', 'func sum(a int) {}\nfunc _Other() {}'],
    ['parameter names and grouping', 'func Sum(a, b int) int', 'func Sum(x int, _ int,\n) (total int)'],
    ['names in a callback', 'func Each(f func(a, b int))', 'func Each(visit func(int, int))'],
    ['a receiver name', 'type Cart int\nfunc (c Cart) Sum() {}', 'type Cart int\nfunc (Cart) Sum() {}'],
    ['type parameter names', 'func Zip[A, B any](a A) B', 'func Zip[K any, V interface{}](a K) V'],
    ['a generic receiver', 'type Box[T any] int\nfunc (Box[T]) Get() T', 'type Box[U any] int\nfunc (Box[V]) Get() V'],
    ['a synonym', 'func Put(v interface{}, b []byte)', 'func Put(v any, b []uint8)'],
    ['an import alias', 'import "x.io/go-yaml/v2"\nvar N yaml.Node', 'import y "x.io/go-yaml/v2"\nvar N y.Node'],
    ['unexported fields and order', 'type Cart struct { A, B int }', 'type Cart struct {\nB int\nn int\nA int\n}'],
    ['a tag option', 'type Cart struct { A int `json:"a"` }', 'type Cart struct { A int `json:"a,omitempty"` }'],
    ['a value', 'const Limit = 1\nvar Name = "a"', 'const (\nLimit = 2\n)\nvar (\nName = "b"\n)'],
    ['where an error comes from', 'var ErrGone = errors.New("x")', 'var ErrGone error = io.EOF'],
    ['a method of a type that never gets out', 'type cart int', 'type cart int\nfunc (cart) Sum() {}'],
    [
      'a field moved to an embedded type',
      'type Cart struct { A int }',
      'type Cart struct { b }\ntype b struct { A int }',
    ],
    ['the order of a union', 'type Num interface { int | ~uint }', 'type Num interface { ~uint | int }'],
  ])('%s', async (_, before, after) => {
    expect(await edit(before, after)).toEqual([]);
  });
});

describe('an edit of the API', () => {
  test.each([
    ['func Sum(a int)', 'func Sum(a, b int)', 'changes Sum'],
    ['func Sum(a []int)', 'func Sum(a ...int)', 'changes Sum'],
    ['func Sum() int', 'func Sum() (int, error)', 'changes Sum'],
    ['func Sum(c chan int)', 'func Sum(c <-chan int)', 'changes Sum'],
    ['func Sum[T any](a T)', 'func Sum[T comparable](a T)', 'changes Sum'],
    ['func été()', 'func Été()', 'adds Été'],
    ['func Sum()', 'func sum()', 'removes Sum'],
    ['', 'type Cart struct { A int }\nfunc (Cart) Sum() {}', 'adds Cart'],
    ['type Cart int\nfunc (Cart) Sum()', 'type Cart int\nfunc (*Cart) Sum()', 'changes Cart.Sum'],
    ['type Cart struct { A int }', 'type Cart struct { A int64 }', 'changes Cart.A'],
    ['type Cart struct { A int `json:"a"` }', 'type Cart struct { A int `json:"b"` }', 'changes Cart.A'],
    ['type Cart struct { sync.Mutex }', 'type Cart struct { mu sync.Mutex }', 'removes Cart.Mutex'],
    ['type Cart struct { *b }\ntype b int', 'type Cart struct { *b }\ntype b int\nfunc (b) Sum()', 'adds Cart.Sum'],
    ['type Store interface { Get() }', 'type Store interface { Get(); io.Closer }', 'adds Store.Closer'],
    ['type Store interface { Get() }', 'type Store interface { Get(); seal() }', 'changes Store'],
    ['type Num interface { int }', 'type Num interface { uint }', 'changes Num'],
    ['type ID = string', 'type ID string', 'changes ID'],
    ['const (\nA Kind = iota\nB\n)', 'const (\nA Kind = iota\nB = 1\n)', 'changes B'],
    ['const Limit = 1', 'var Limit = 1', 'changes Limit'],
    ['var Hook = func(a int) {}', 'var Hook = func() {}', 'changes Hook'],
    ['var Default = Cart{}', 'var Default = &Cart{}', 'changes Default'],
    ['import "text/template"\nvar T template.T', 'import "html/template"\nvar T template.T', 'changes T'],
    ['type c int\nfunc New() *c\nfunc (c) Sum()', 'type c int\nfunc New() *c', 'removes c.Sum'],
  ])('%j to %j', async (before, after, change) => {
    expect(await edit(before, after)).toEqual([change]);
  });
});

describe('packages', () => {
  const sum = source('func Sum() {}');

  test.each([
    ['cmd/shop/main.go', 'package main\nfunc Sum() {}'],
    ['shop/internal/db/db.go', sum],
    ['vendor/x/x.go', sum],
    ['_tools/x.go', sum],
    ['shop_test.go', sum],
    ['gen.go', `//go:build ignore\n\n${sum}`],
  ])('%s cannot be imported', async (path, text) => {
    expect(await signatureChanges({}, { [path]: text })).toEqual([]);
  });

  test('a move shows only when it leaves the folder', async () => {
    expect(await signatureChanges({ 'a/a.go': sum }, { 'a/a.go': null, 'a/b.go': sum })).toEqual([]);
    expect(await signatureChanges({ 'a/a.go': sum }, { 'a/a.go': null, 'b/a.go': sum })).toEqual([
      'adds Sum',
      'removes Sum',
    ]);
  });

  test('a method is public when another file exports its type', async () => {
    const fix = { 'b.go': source('func (Cart) Sum() {}') };
    expect(await signatureChanges({ 'a.go': source('type Cart int') }, fix)).toEqual(['adds Cart.Sum']);
  });

  test('a twin for another platform shows only when it differs', async () => {
    const base = { 'a_linux.go': sum };
    expect(await signatureChanges(base, { 'a_windows.go': sum })).toEqual([]);
    expect(await signatureChanges(base, { 'a_windows.go': source('func Sum(a int) {}') })).toEqual(['changes Sum']);
  });

  test("a fix may rework what the user's change touched, and nothing else", async () => {
    const version = (a, b) => ({ 'a.go': source(`func A(${a}) {}\nfunc B(${b}) {}`) });
    expect(await signatureChanges(version('', ''), version('uint', 'uint'), version('int', ''))).toEqual(['changes B']);
  });
});

describe('odd input', () => {
  test('a byte order mark, CRLF and a missing last line end change nothing', async () => {
    const fix = { 'a.go': '\uFEFFpackage shop\r\n\r\ntype Cart struct {\r\n\tA int\r\n}' };
    expect(await signatureChanges({ 'a.go': source('type Cart struct { A int }') }, fix)).toEqual([]);
  });

  test('an error in a body hides nothing', async () => {
    expect(await edit('func A() {}', 'func A() { x := := 1 }\nfunc B() {}')).toEqual(['adds B']);
  });

  test('a brace left open makes the file unchecked', async () => {
    expect(await edit('func A() {}\nfunc B() {}', 'func A() { if x {\n}\nfunc B() {}')).toEqual(['unchecked shop.go']);
  });

  test('deep nesting and a circle of embedded types end', async () => {
    const code = (type) => `type A struct { *b }\ntype b struct { *b }\nvar Deep ${'[]'.repeat(12_000)}${type}`;
    expect(await edit(code('int'), code('uint'))).toEqual(['changes Deep']);
  });
});
