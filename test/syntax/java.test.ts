import { describe, expect, test } from 'vitest';
import { signatureChanges } from '../support/signature-changes.ts';

const FOLDER = 'src/main/java/com/shop';
const CART = `${FOLDER}/Cart.java`;
const source = (code, name = 'com.shop') => `package ${name};\n\n${code}\n`;
const cart = (members) => `public class Cart { ${members} }`;
const edit = (before, after) => signatureChanges({ [CART]: source(before) }, { [CART]: source(after) });

describe('an edit that users cannot see', () => {
  test.each([
    ['a body and an initialiser', 'public int a = 1; public void f() {}', 'public int a = 2; public void f() { g(); }'],
    ['private and package members', '', 'private int a; void f() {} static class B { public void g() {} }'],
    ['how parameters are declared', 'public void f(int a[], A... b) {}', 'public void f(final int[] c, @B A... d) {}'],
    ['a lock and annotations', 'public List<A> f() {}', '@Deprecated synchronized public List<@B A> f() {}'],
    ['type parameter names', 'public <T> T f(T a) {}', 'public <U> U f(U a) {}'],
    ['a qualified name', 'public java.util.Map.Entry<A, B> a;', 'public Entry<A, B> a;'],
    ['the order of overloads', 'public void f() {} public void f(A a) {}', 'public void f(A a) {} public void f() {}'],
    ['unchecked exceptions', 'public void f() throws A, B {}', 'public void f() throws B, IllegalStateException, A {}'],
    ['the default constructor written out', '', 'public Cart() {}'],
    ['a new override', '', '@Override public void close() {} public String toString() {}'],
    ['an override removed', '@Override public void close() {}', ''],
    ['an override marked as one', 'public void close() {}', '@Override public void close() {}'],
    ['an override beside an overload', 'public void f() {}', 'public void f() {} @Override public void f(A a) {}'],
  ])('%s', async (_, before, after) => {
    expect(await edit(cart(before), cart(after))).toEqual([]);
  });

  test.each([
    ['a class that is not public', 'class Cart {}', 'class Cart { public void f() {} }'],
    ['protected in a final class', 'public final class Cart {}', 'public final class Cart { protected int a; }'],
    ['final where no user can subclass', cart('Cart() {}'), 'public final class Cart { Cart() {} }'],
    [
      'implied modifiers',
      'public interface I { public abstract void f(); public static final int A = 1; }',
      'public interface I { void f(); int A = 1; private void g() {} }',
    ],
    ['the order of interfaces', 'public class Cart implements A, B {}', 'public class Cart implements B, A {}'],
    ["an enum constant's arguments", 'public enum Size { S(1) }', 'public enum Size { S(2) { void f() {} }; }'],
    ["a record's own members", 'public record R(int a) {}', 'public record R(int a) { public R {} public int a() {} }'],
    [
      'a method moved to a hidden superclass',
      cart('public void f() {}'),
      'public class Cart extends B {} class B { public void f() {} }',
    ],
    [
      'a wildcard import',
      `import java.util.List; ${cart('public List a;')}`,
      `import java.util.*; ${cart('public List a;')}`,
    ],
  ])('%s', async (_, before, after) => {
    expect(await edit(before, after)).toEqual([]);
  });
});

describe('an edit of the API', () => {
  test.each([
    ['', 'protected void f() {}', 'adds Cart.f'],
    ['public void f() {}', 'void f() {}', 'removes Cart.f'],
    ['public void f() {}', 'protected void f() {}', 'changes Cart.f'],
    ['public void f() {}', 'public static void f() {}', 'changes Cart.f'],
    ['public void f() {}', 'public final void f() {}', 'changes Cart.f'],
    ['public void f() {}', 'public void f() throws IOException {}', 'changes Cart.f'],
    ['public void f() {}', 'public void f() {} public void f(int a) {}', 'changes Cart.f'],
    ['public void f(A[] a) {}', 'public void f(A... a) {}', 'changes Cart.f'],
    ['public <T> void f(T a) {}', 'public <T extends A> void f(T a) {}', 'changes Cart.f'],
    ['@Override public Cart f() {}', '@Override public Object f() {}', 'changes Cart.f'],
    ['public int a, b;', 'public int a, b[];', 'changes Cart.b'],
    ['public int a;', 'public final int a = 1;', 'changes Cart.a'],
    ['', 'public Cart(int a) {}', 'changes Cart.Cart'],
    ['public static class B {}', 'public static class B { public int a; }', 'adds Cart.B.a'],
    ['public static class B {}', 'public class B {}', 'changes Cart.B'],
  ])('%j to %j', async (before, after, change) => {
    expect(await edit(cart(before), cart(after))).toEqual([change]);
  });

  test.each([
    ['class Cart { public int a; }', cart('public int a;'), 'adds Cart'],
    [cart(''), 'public final class Cart {}', 'changes Cart'],
    [cart(''), 'public class Cart implements Closeable {}', 'changes Cart'],
    ['public interface I { default void f() {} }', 'public interface I { void f(); }', 'changes I.f'],
    ['public interface I {}', 'public interface I { class B {} }', 'adds I.B'],
    ['public sealed interface I permits A {}', 'public sealed interface I permits A, B {}', 'changes I'],
    ['public enum Size { S }', 'public enum Size { S, M }', 'adds Size.M'],
    ['public enum Size { S }', 'public enum Size { S; public void f() {} }', 'adds Size.f'],
    ['public record R(int a) {}', 'public record R(int b) {}', 'changes R'],
    ['public @interface N { int a() default 1; }', 'public @interface N { int a(); }', 'changes N.a'],
    ['@Retention(RUNTIME) public @interface N {}', '@Retention(SOURCE) public @interface N {}', 'changes N'],
    [`import javax.a.B; ${cart('public B a;')}`, `import jakarta.a.B; ${cart('public B a;')}`, 'changes Cart.a'],
  ])('%j to %j', async (before, after, change) => {
    expect(await edit(before, after)).toEqual([change]);
  });
});

describe('packages and modules', () => {
  const MODULE = 'src/main/java/module-info.java';
  const added = (name) => ({ [`src/main/java/${name.replaceAll('.', '/')}/Cart.java`]: source(cart(''), name) });

  test.each([
    ['com.shop', undefined, ['adds Cart']],
    ['com.shop.internal.db', undefined, []],
    ['com.shop', 'exports com.shop;', ['adds Cart']],
    ['com.shop.db', 'exports com.shop;', []],
    ['com.shop', 'exports com.shop to friend;', []],
    ['com.shop.internal', 'exports com.shop.internal;', ['adds Cart']],
  ])('a class in %s, where the module says %j', async (name, directive, changes) => {
    const base = directive ? { [MODULE]: `module shop { ${directive} }` } : {};
    expect(await signatureChanges(base, added(name))).toEqual(changes);
  });

  test("a descriptor kept apart counts, and another project's does not", async () => {
    expect(await signatureChanges({ 'src/main/java9/module-info.java': 'module a {}' }, added('com.shop'))).toEqual([]);
    expect(await signatureChanges({ [`other/${MODULE}`]: 'module a {}' }, added('com.shop'))).toEqual(['adds Cart']);
  });

  test('an export is a change, and a requirement is not', async () => {
    const fix = { [MODULE]: 'module shop { requires java.sql; exports com.shop; }' };
    expect(await signatureChanges({ [MODULE]: 'module shop {}' }, fix)).toEqual(['adds com.shop']);
  });

  test('benchmarks have no API', async () => {
    expect(await signatureChanges({}, { 'src/jmh/java/Cart.java': source(cart('')) })).toEqual([]);
  });

  test('a public class hands on the members of a hidden superclass in another file', async () => {
    const path = `${FOLDER}/Base.java`;
    const base = {
      [CART]: source('public class Cart extends Base {}'),
      [path]: source('class Base { public int a; }'),
    };
    expect(await signatureChanges(base, { [path]: source('class Base {}') })).toEqual(['removes Cart.a']);
  });

  test("a fix may add to a class that the user's change introduced", async () => {
    expect(await signatureChanges({}, { [CART]: source(cart('public int a;')) }, added('com.shop'))).toEqual([]);
  });
});

describe('odd input', () => {
  test('a byte order mark and CRLF change nothing', async () => {
    const text = source(cart('\npublic int a;\n'));
    expect(await signatureChanges({ [CART]: text }, { [CART]: `\uFEFF${text.replaceAll('\n', '\r\n')}` })).toEqual([]);
  });

  test('an error in a body hides nothing', async () => {
    expect(await edit(cart(''), cart('void f() { int = = 1; } public int a;'))).toEqual(['adds Cart.a']);
  });

  test('a brace left open makes the file unchecked', async () => {
    expect(await edit(cart('public void g() {}'), cart('void f() { public void g() {}'))).toEqual([
      `unchecked ${CART}`,
    ]);
  });

  test('a broken descriptor is unchecked', async () => {
    const fix = { 'module-info.java': 'modul {{' };
    expect(await signatureChanges({ 'module-info.java': 'module a { exports b; }' }, fix)).toEqual([
      'unchecked module-info.java',
    ]);
  });

  test('deep nesting and a circle of superclasses end', async () => {
    const nested = `${'class N { '.repeat(500)}${'}'.repeat(500)}`;
    const code = (member) => `public class Cart extends A { ${nested} } class A extends A { ${member} }`;
    expect(await edit(code(''), code('public int a;'))).toEqual(['adds Cart.a']);
  });
});
