import { describe, expect, test } from 'vitest';
import { judgeSignatures } from '../../src/gate/signatures.ts';
import { signatureChanges } from '../support/signature-changes.ts';
import { versionsOf } from '../support/source-tree.ts';

const MANIFEST = '[package]\nname = "shop"\nedition = "2021"\n';
const crate = (lib, files = {}) => ({ 'Cargo.toml': MANIFEST, 'src/lib.rs': lib, ...files });
const edit = (before, after) => signatureChanges(crate(before), { 'src/lib.rs': after });
const cart = (code) => `pub struct Cart; ${code}`;

describe('an edit that users cannot see', () => {
  test.each([
    ['a body and docs', 'pub fn f() {}', '/// Does it.\n#[inline]\npub fn f() -> () { g() }'],
    ['narrow visibility', '', 'fn a() {} pub(crate) fn b() {} mod m { pub(super) fn c() {} pub fn d() {} }'],
    ['test code', '', '#[cfg(test)] pub fn a() {} #[cfg(all(unix, test))] pub mod m {}'],
    ['an item hidden from the docs', '', '#[doc(hidden)] pub mod __private { pub fn f() {} }'],
    [
      'bindings',
      cart('impl Cart { pub fn f(self, a: u8) {} }'),
      cart('impl Cart { pub fn f(mut self, mut b: u8,) {} }'),
    ],
    ['where bounds stand', 'pub fn f<T: A + B>(a: T) {}', 'pub fn f<U>(a: U) where U: B, U: A {}'],
    ['an elided lifetime', "pub fn f<'a>(a: &'a str, b: B<'a>) {}", 'pub fn f(a: &str, b: B) {}'],
    [
      'an elided lifetime of an impl',
      cart("impl<'a> Add for &'a Cart { type Output = u8; }"),
      cart('impl Add for &Cart { type Output = u8; }'),
    ],
    ['a value', 'pub const A: &\'static str = "a";', 'pub const A: &str = "b";'],
    ['Self for the name', cart('impl Cart { pub fn new() -> Cart {} }'), cart('impl Cart { pub fn new() -> Self {} }')],
    [
      'how a type is imported',
      'pub fn f(a: std::vec::Vec<u8>) -> std::fmt::Result {}',
      'use core::fmt; pub fn f(a: Vec<u8>) -> fmt::Result {}',
    ],
    [
      'an alias of Result',
      'use std::io; pub fn f() -> Poll<io::Result<Vec<u8>>> {}',
      'use std::io; pub fn f() -> Poll<Result<Vec<u8>, io::Error>> {}',
    ],
    ['private fields', 'pub struct Cart(u8);', 'pub struct Cart { a: u8, pub(crate) b: u8 }'],
    [
      'a derive written out',
      '#[derive(Debug)] pub struct A<T>(T);',
      'use std::fmt; pub struct A<T>(T); impl<T: fmt::Debug> fmt::Debug for A<T> {}',
    ],
    [
      'what an implementation overrides',
      cart('impl Iterator for Cart {}'),
      cart('impl Iterator for Cart { fn count(self) {} }'),
    ],
    ['a destructor', cart(''), cart('impl Drop for Cart {}')],
    ['a private trait or argument', cart(''), cart('trait T {} struct B; impl T for Cart {} impl From<B> for Cart {}')],
    ['a type that never gets out', 'mod m { pub struct A; }', 'mod m { pub struct A; impl A { pub fn f() {} } }'],
    [
      'a move behind a re-export',
      cart('impl Cart { pub fn f() {} }'),
      'mod m { pub struct Cart; } pub use m::Cart; impl Cart { pub fn f() {} }',
    ],
    ['a macro for the crate alone', '', 'macro_rules! m { () => { pub fn f() {} } }'],
  ])('%s', async (_, before, after) => {
    expect(await edit(before, after)).toEqual([]);
  });
});

describe('an edit of the API', () => {
  test.each([
    ['pub fn f(a: u8) {}', 'pub fn f(a: u16) {}', 'changes f'],
    ['pub fn f(a: &A) {}', 'pub fn f(a: &mut A) {}', 'changes f'],
    ['pub fn f(a: &A) {}', "pub fn f(a: &'static A) {}", 'changes f'],
    ['pub fn f() -> std::io::Result<()> {}', 'pub fn f() -> std::fmt::Result {}', 'changes f'],
    ['pub fn f() {}', 'pub async fn f() {}', 'changes f'],
    ['pub fn f<T>() {}', 'pub fn f<T>() where T: Send {}', 'changes f'],
    ['pub fn f() {}', 'pub(crate) fn f() {}', 'removes f'],
    ['pub fn f() {}', '#[doc(hidden)] pub fn f() {}', 'removes f'],
    ['#[deprecated] #[doc(hidden)] pub fn f() {}', '', 'removes f'],
    ['', '#[cfg(not(test))] pub fn f() {}', 'adds f'],
    ['use std::sync::Mutex; pub fn f(a: Mutex) {}', 'use tokio::sync::Mutex; pub fn f(a: Mutex) {}', 'changes f'],
    ['mod m { pub fn f() {} }', 'pub mod m { pub fn f() {} }', 'adds m'],
    [cart('impl Cart { pub fn f(&self) {} }'), cart('impl Cart { pub fn f(&mut self) {} }'), 'changes Cart::f'],
    [
      'pub struct A<T>(T); impl<T> A<T> { pub fn f() {} }',
      'pub struct A<T>(T); impl<T: B> A<T> { pub fn f() {} }',
      'changes A::f',
    ],
    [cart(''), cart('impl From<u8> for Cart {}'), 'adds impl From<u8> for Cart'],
    [cart('impl A for Cart { type B = u8; }'), cart('impl A for Cart { type B = i8; }'), 'changes impl A for Cart'],
    ['pub trait T {}', 'pub trait T {} impl T for u8 {}', 'adds impl T for u8'],
    ['#[derive(Clone, Copy)] pub struct A;', '#[derive(Clone)] pub struct A;', 'removes impl Copy for A'],
    [
      cart(''),
      `#[cfg_attr(feature = "a", derive(serde::Serialize))] ${cart('')}`,
      'adds impl serde::Serialize for Cart',
    ],
    ['pub struct A { pub a: u8 }', 'pub struct A { pub a: u8, b: u8 }', 'changes A'],
    ['pub struct A(u8, pub u8);', 'pub struct A(u8, pub i8);', 'changes A::1'],
    ['pub struct A(u8);', "pub struct A<'a>(&'a u8);", 'changes A'],
    ['pub struct A<T = u8>(T);', 'pub struct A<T = i8>(T);', 'changes A'],
    ['pub enum E { A }', 'pub enum E { A, B }', 'adds E::B'],
    ['pub enum E { A { a: u8 } }', 'pub enum E { A { b: u8 } }', 'changes E::A'],
    ['pub enum E { A }', '#[non_exhaustive] pub enum E { A }', 'changes E'],
    ['pub trait T { fn f() {} }', 'pub trait T { fn f(); }', 'changes T::f'],
    ['pub trait T {}', 'pub trait T: Send {}', 'changes T'],
    ['pub type A = u8;', 'pub type A = i8;', 'changes A'],
    ['type A = u8; pub fn f(a: A) {}', 'type A = i8; pub fn f(a: A) {}', 'changes A'],
    ['pub static A: u8 = 1;', 'pub static A: i8 = 1;', 'changes A'],
    ['extern "C" { pub fn f(); }', 'extern "C" { pub fn f(a: u8); }', 'changes f'],
    ['', 'mod m { #[macro_export] macro_rules! a { () => {} } }', 'adds a!'],
    ['pub use other::{A, B};', 'pub use other::A;', 'removes B'],
    ['pub use other::a::*;', 'pub use other::b::*;', 'changes *'],
    [
      'mod m { pub struct A(pub u8); } pub fn f() -> m::A {}',
      'mod m { pub struct A(pub i8); } pub fn f() -> m::A {}',
      'changes A::0',
    ],
    ['', 'cfg_net! { cfg_unix! { pub fn f() {} } }', 'adds f'],
    [cart(''), cart('impl Cart { cfg_net! { pub fn f(&self) {} } }'), 'adds Cart::f'],
    ['', 'cfg_if::cfg_if! { if #[cfg(unix)] { fn f() {} } else { pub fn g() {} } }', 'adds g'],
    ['', 'lazy_static! { pub static ref A: u8 = 1; }', 'adds A'],
    ['bitflags! { pub struct F: u8 {} }', 'bitflags! { pub struct F: u8 { const A = 1; } }', 'adds F::A'],
  ])('%j to %j', async (before, after, change) => {
    expect(await edit(before, after)).toEqual([change]);
  });
});

describe('what the root reaches', () => {
  const changeIn = (path, files) =>
    signatureChanges({ ...files, [path]: 'pub fn f() {}' }, { [path]: 'pub fn f(a: u8) {}' });

  test.each([
    ['pub mod a;', 'src/a.rs', {}, 'a::f'],
    ['pub mod r#type;', 'src/type/mod.rs', {}, 'r#type::f'],
    ['pub mod a;', 'src/a/b.rs', { 'src/a.rs': 'pub mod b;' }, 'a::b::f'],
    ['pub mod a { pub mod b; }', 'src/a/b.rs', {}, 'a::b::f'],
    ['#[path = "../other/x.rs"] pub mod a;', 'other/x.rs', {}, 'a::f'],
    ['pub mod a;', 'src/x.rs', { 'src/a.rs': '#[cfg_attr(unix, path = "x.rs")] pub mod b;' }, 'a::b::f'],
    ['mod a; pub use a::f;', 'src/a.rs', {}, 'f'],
    ['mod f; pub use f::f;', 'src/f.rs', {}, 'f'],
    ['mod a; pub use self::{a::{f as g}};', 'src/a.rs', {}, 'g'],
    ['mod a; pub use crate::a::*;', 'src/a/b.rs', { 'src/a.rs': 'mod b; pub use b::*;' }, 'f'],
    ['mod a; pub mod p { pub use super::a::f; }', 'src/a.rs', {}, 'p::f'],
    ['mod a; pub use a::b::{self as c};', 'src/a/b.rs', { 'src/a.rs': 'pub mod b;' }, 'c::f'],
    ['#[doc(hidden)] pub mod a; pub use a::f;', 'src/a.rs', {}, 'f'],
    ['cfg_net! { pub mod a; }', 'src/a.rs', {}, 'a::f'],
    ['include!("a.rs");', 'src/a.rs', {}, 'f'],
  ])('%j exports %s', async (lib, path, files, name) => {
    expect(await changeIn(path, crate(lib, files))).toEqual([`changes ${name}`]);
  });

  test.each([
    ['mod a;', 'src/a.rs'],
    ['mod a; pub(crate) use a::*;', 'src/a.rs'],
    ['mod a; pub use a::other;', 'src/a.rs'],
    ['mod a; pub use a::*; pub fn f() {}', 'src/a.rs'],
    ['#[cfg(test)] pub mod a;', 'src/a.rs'],
    ['', 'src/bin/a.rs'],
    ['', 'examples/a.rs'],
    ['', 'benches/a.rs'],
    ['', 'build.rs'],
  ])('%j does not export %s', async (lib, path) => {
    expect(await changeIn(path, crate(lib))).toEqual([]);
  });

  test.each([
    ['a program', 'src/a.rs', { 'Cargo.toml': MANIFEST, 'src/main.rs': 'pub mod a;' }, []],
    ['a root set in the manifest', 'x.rs', { 'Cargo.toml': `${MANIFEST}[lib]\npath = "x.rs"` }, ['changes f']],
    [
      'a member of a workspace',
      'a/src/lib.rs',
      { 'Cargo.toml': '[workspace]', 'a/Cargo.toml': MANIFEST },
      ['changes f'],
    ],
    [
      'the 2015 edition',
      'src/a.rs',
      crate('mod a; pub mod p { pub use a::f; }', { 'Cargo.toml': '[package]' }),
      ['changes p::f'],
    ],
    ['a broken manifest', 'src/a.rs', crate('pub mod a;', { 'Cargo.toml': '[[[' }), ['changes a::f']],
    ['a root without a manifest', 'src/a.rs', { 'src/lib.rs': 'mod a;' }, []],
    ['a file without a root', 'src/a.rs', {}, ['changes f']],
  ])('%s', async (_, path, files, changes) => {
    expect(await changeIn(path, files)).toEqual(changes);
  });

  test('without a root, every plain pub counts', async () => {
    const fix = { 'a.rs': 'mod m { pub fn f() {} pub(crate) fn g() {} } impl Far { pub fn h() {} }' };
    expect(await signatureChanges({}, fix)).toEqual(['adds Far::h', 'adds m::f']);
  });

  test('a method in another file is reported once, however often its type is exported', async () => {
    const base = crate('pub mod a; pub use a::Cart; mod b;', { 'src/a.rs': cart(''), 'src/b.rs': '' });
    const fix = { 'src/b.rs': 'use super::*; impl Cart { pub fn f() {} }' };
    expect(await signatureChanges(base, fix)).toEqual(['adds Cart::f']);
  });

  test('a manifest changes the API only by moving the root', async () => {
    const base = crate('pub fn f() {}', { 'x.rs': '' });
    expect(await signatureChanges(base, { 'Cargo.toml': `${MANIFEST}version = "2.0.0"` })).toEqual([]);
    expect(await signatureChanges(base, { 'Cargo.toml': `${MANIFEST}[lib]\npath = "x.rs"` })).toEqual(['removes f']);
  });

  test("a fix may rework what the user's change touched, and nothing else", async () => {
    const version = (a, b) => ({ 'src/lib.rs': `pub fn a(_: ${a}) {} pub fn b(_: ${b}) {}` });
    expect(await signatureChanges(crate('', version('u8', 'u8')), version('i8', 'i8'), version('u16', 'u8'))).toEqual([
      'changes b',
    ]);
  });

  test('files are read a level at a time, and other crates not at all', async () => {
    const names = Array.from({ length: 50 }, (_, index) => `m${index}`);
    const modules = Object.fromEntries(names.map((name) => [`src/${name}.rs`, '']));
    const base = crate(names.map((name) => `mod ${name};`).join(''), { ...modules, 'other/src/lib.rs': '' });
    const versions = versionsOf(base, { 'src/m0.rs': 'fn f() {}' });
    const { read } = versions.after;
    const batches = [];
    versions.after.read = (paths) => {
      batches.push(paths);
      return read(paths);
    };
    await judgeSignatures(versions);
    expect(batches.map((paths) => paths.length).filter(Boolean)).toEqual([1, 1, 50]);
  });
});

describe('odd input', () => {
  test('a byte order mark and CRLF change nothing', async () => {
    expect(await edit('pub fn f(a: u8) {}', '\uFEFF// é\r\npub fn f(\r\n  a: u8,\r\n) {}\r\n')).toEqual([]);
  });

  test("an error in a body or in a macro's input hides nothing", async () => {
    expect(await edit('', 'fn f() { let = = 1; } odd! { mod m { pub pub => } } pub fn g() {}')).toEqual(['adds g']);
  });

  test('a brace left open makes the file unchecked', async () => {
    expect(await edit('fn f() {} pub fn g() {}', 'fn f() { pub fn g() {}')).toEqual(['unchecked src/lib.rs']);
  });

  test('a manifest that the fix breaks is unchecked', async () => {
    expect(await signatureChanges(crate('pub fn f() {}'), { 'Cargo.toml': 'lib = 1' })).toEqual([
      'unchecked Cargo.toml',
    ]);
  });

  test.each([
    ['a circle of globs', 'pub mod a { pub use crate::*; pub use super::b::*; } pub mod b { pub use super::a::*; }'],
    ['a circle of names', 'pub use self::a as b; pub use self::b as a;'],
    ['a file that is its own module', '#[path = "lib.rs"] mod again;'],
    ['deep modules', `${'mod m { '.repeat(500)}${'}'.repeat(500)}`],
    ['a deep type', `pub type A = ${'&'.repeat(12_000)}u8;`],
    ['a long chain of names', Array.from({ length: 5000 }, (_, n) => `pub use self::a${n + 1} as a${n};`).join('')],
  ])('%s ends', async (_, code) => {
    expect(await edit(code, `${code} pub fn f() {}`)).toContain('adds f');
  });
});
