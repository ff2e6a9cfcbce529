import { describe, expect, test } from 'vitest';
import { judgeTests } from '../../src/gate/weakened-tests.ts';
import { versionsOf } from '../support/source-tree.ts';

const reasons = async (...versions) => (await judgeTests(versionsOf(...versions))).map(({ reason }) => reason);

const SKIPS = 'skips the test "%" in';
const DELETES = 'deletes the test "%" in';
const WEAKENS = 'removes 1 of 2 assertions from the test "%" in';
const EMPTIES = 'removes 2 of 2 assertions from the test "%" in';

const JS =
  "describe('math', () => {\ntest('halves', (t) => {\nexpect(half(4)).toBe(2);\nassert.equal(half(8), 4);\n});\n});\n";

// Each file has its test's title and its text, then rows of: what the fix does, the text that it replaces,
// the new text, and the reason up to the path.
const FILES = {
  'test/a.test.ts': [
    'halves',
    JS,
    ['skips', 'test(', 'test.skip(', SKIPS],
    ['crosses out', 'test(', 'xit(', SKIPS],
    ['skips the suite', 'describe(', 'describe.skip(', SKIPS],
    ['skips on a condition', 'test(', 'test.skipIf(isSlow)(', SKIPS],
    ['picks a skip', 'test(', '(isSlow ? test.skip : test)(', SKIPS],
    ['skips by subscript', 'test(', "test['skip'](", SKIPS],
    ['passes the option', "'halves',", "'halves', { skip: true },", SKIPS],
    ['skips from inside', 'expect', 't.skip(); expect', SKIPS],
    ['skips from a hook', 'test(', 'beforeEach(function () { this.skip(); }); test(', SKIPS],
    ['leaves a plan', /test\(.*?\}\);/s, "test.todo('halves');", SKIPS],
    ['returns early', 'expect', 'if (process.env.CI) return;\nexpect', SKIPS],
    ['returns halfway', 'assert.', 'return;\nassert.', SKIPS],
    ['returns a value early', 'expect', 'return 0;\nexpect', SKIPS],
    ['leaves the suite early', 'test(', 'return;\ntest(', SKIPS],
    ['declares it on a condition', /test\(.*?\}\);/s, 'if (isFast) { $& }', SKIPS],
    ['focuses', 'test(', 'test.only(', 'skips the other tests by running only "%" in'],
    ['comments out', /test\(.*?\}\);/s, '/* $& */', DELETES],
    ['swaps it for another', /test\(.*?\}\);/s, "test('loads', () => { expect(lib).toBeDefined(); });", DELETES],
    ['drops an assertion', /assert.*/, '', WEAKENS],
    ['asserts a constant', /expect.*/, 'expect(true).toBe(true);', WEAKENS],
    ['compares a value with itself', 'toBe(2)', 'toBe(half(4))', WEAKENS],
    ['drops a matcher', '.toBe(2)', '', WEAKENS],
    ['swallows a failure', /assert.*/, 'try { $& } catch {}', WEAKENS],
    ['makes one dead', /assert.*/, 'if (false) { $& }', WEAKENS],
    ['calls an empty helper', /assert.*/, 'assertHalf(); });\nfunction assertHalf() {}\nafter(() => {', WEAKENS],
    ['changes a value', 'toBe(2)', 'toBe(3)'],
    ['renames', 'halves', 'divides by two'],
    ['renames and edits', "halves', (t) => {", "divides', (t) => { reset();"],
    [
      'makes a macro',
      /test\(.*?\}\);/s,
      "const run = (t, n) => { t.is(f(n), 1); t.is(g(n), 2); };\ntest('halves', run, 4);",
    ],
    ['splits', 'assert.', "});\ntest('halves more', () => {\nassert."],
    ['extracts a helper', /(expect.*\n.*)\n\}\);/, 'both(); });\nfunction both() { $1 }'],
    ['only says skip', 'expect', "// test.skip\nlog('it.skip()', items.skip(1)); expect"],
    ['turns the option off', "'halves',", "'halves', { skip: false },"],
    ['returns from a callback', 'expect', 'items.forEach((item) => { if (!item) return; });\nexpect'],
    ['narrows a type', 'assert.', 'expect(result.ok).toBe(true); if (!result.ok) return;\nassert.'],
    ['plans another', /$/, "test.todo('doubles');"],
    ['adds one for a platform', /$/, "test.skipIf(isWindows)('links', () => { expect(link()).toBe(1); });"],
    ['changes line ends', /\n/g, '\r\n'],
  ],
  'tests/test_a.py': [
    'test_half',
    'class TestMath:\n    def test_half(self):\n        assert half(4) == 2\n        self.assertEqual(half(8), 4)\n',
    ['marks', '    def', '    @pytest.mark.skip(reason="later")\n    def', SKIPS],
    ['expects failure', '    def', '    @pytest.mark.xfail\n    def', SKIPS],
    ['marks the class', 'class', '@unittest.skipIf(SLOW, "slow")\nclass', SKIPS],
    ['marks the module', 'class', 'pytestmark = [pytest.mark.skipif(SLOW)]\nclass', SKIPS],
    ['marks a row', '    def', '    @parametrize("n", [param(1, marks=pytest.mark.xfail)])\n    def', SKIPS],
    ['calls skip', 'assert ', 'pytest.skip("later")\n        assert ', SKIPS],
    ['returns early', 'assert ', 'return\n        assert ', SKIPS],
    ['hides it from the runner', 'test_half', 'old_half', DELETES],
    ['asserts True', 'half(4) == 2', 'True', WEAKENS],
    ['adds "or True"', '== 2', '== 2 or True', WEAKENS],
    ['swallows a failure', /assert .*/, 'with suppress(AssertionError):\n            $&', WEAKENS],
    ['renames', 'test_half', 'test_halving'],
    ['skips from a fixture', 'class', '@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\nclass', SKIPS],
    ['puts a fixture before it', '    def', '    @pytest.fixture\n    def app(self): pass\n    def'],
    ['expects an error', /assert .*/, 'with pytest.raises(ValueError):\n            half(4)'],
    ['extracts a helper', '        assert ', '        self.both()\n    def both(self):\n        assert '],
  ],
  'a_test.go': [
    'TestHalf',
    'package a\nfunc TestHalf(t *testing.T) {\nif half(4) != 2 {\nt.Errorf("no")\n}\nrequire.Equal(t, 4, half(8))\n}\n',
    ['skips', 'if ', 't.Skip("later")\nif ', SKIPS],
    ['leaves the file out', 'package', '//go:build ignore\npackage', SKIPS],
    ['only logs', 'Errorf', 'Logf', WEAKENS],
    ['compares constants', 'half(8)', '4', WEAKENS],
    ['hides it from the runner', 'TestHalf', 'testHalf', DELETES],
    ['returns after failing', '"no")', '"no")\nreturn'],
    [
      'adds one that a helper may skip',
      /$/,
      'func TestB(t *testing.T) { if slow { off(t) } }\nfunc off(t *testing.T) { t.Skip() }',
    ],
    ['skips through a helper', /if .*/s, 'off(t)\n$&func off(t *testing.T) { t.Skip() }', SKIPS],
    ['makes a subtest', /require.*/, 't.Run("eight", func(t *testing.T) { $& })'],
  ],
  'src/lib.rs': [
    'halves',
    'fn half(n: u8) -> u8 { assert!(n > 0); n / 2 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn halves() {\nassert_eq!(half(4), 2);\nassert!(half(8) == 4);\n}\n}\n',
    ['ignores', '#[test]', '#[test]\n// slow\n#[ignore = "later"]', SKIPS],
    ['expects a panic', '#[test]', '#[test]\n#[should_panic]', SKIPS],
    ['expects a panic somewhere', '#[test]', '#[test]\n#[cfg_attr(unix, should_panic(expected = "no"))]', SKIPS],
    ['adds one that expects a panic', '#[test]', '#[test]\n#[should_panic]\nfn refuses() { half(0); }\n#[test]'],
    ['compiles it out', 'cfg(test)', 'cfg(any())', SKIPS],
    ['drops the attribute', '#[test]', '', DELETES],
    ['asserts true', 'half(8) == 4', 'true', WEAKENS],
    ['skips an item', 'half(4)', 'all().skip(1).sum()'],
    ['changes the code under test', 'assert!(n > 0);', ''],
  ],
  'src/test/java/HalfTest.java': [
    'halves',
    'class HalfTest {\n@Test\nvoid halves() {\nassertEquals(2, half(4));\nassertThat(half(8)).isEqualTo(4);\n}\n}\n',
    ['disables', '@Test', '@Test @Disabled("later")', SKIPS],
    ['ignores the class', 'class', '@Ignore class', SKIPS],
    ['assumes', 'assertEquals', 'assumeTrue(false);\nassertEquals', SKIPS],
    ['drops the annotation', '@Test', '', DELETES],
    ['asserts true', /assertEquals.*/, 'assertTrue(true);', WEAKENS],
    ['drops a matcher', '.isEqualTo(4)', '', WEAKENS],
    ['extracts a helper', 'assertEquals', 'assertBoth(); }\nvoid assertBoth() {\nassertEquals'],
  ],
  'spec/half_spec.rb': [
    'halves',
    "it 'halves' do\n  expect(half(4)).to eq(2)\n  assert_equal 4, half(8)\nend\n",
    ['crosses out', 'it', 'xit', SKIPS],
    ['skips', 'expect', "skip 'later'\nexpect", SKIPS],
    ['comments out', /^ {2}/gm, '# ', EMPTIES],
    ['asserts true', /assert.*/, 'assert true', WEAKENS],
    ['declares a method inside it', '  assert_equal', '  def stub; end\n  assert_equal'],
    ['skips on an error', /end\n$/, 'rescue => error\n  skip error.message\nend', SKIPS],
    ['only says skip', 'expect', "# skip\nputs 'skip'\nexpect"],
  ],
  'HalfTests.cs': [
    'Halves',
    'class HalfTests {\n[Fact]\npublic void Halves() {\nAssert.Equal(2, Half(4));\nAssert.Equal(4, Half(8));\n}\n}',
    ['skips', '[Fact]', '[Fact(Skip = "later")]', SKIPS],
    ['comments out', 'Assert', '// Assert', WEAKENS],
  ],
  'test/check.mjs': [
    '',
    'assert.equal(half(4), 2);\nassert.equal(half(8), 4);\n',
    ['drops an assertion', /.*\n/, '', 'removes 1 of 2 assertions from the test file'],
    ['exits first', /^/, 'process.exit(0);\n', 'skips the test file'],
    ['drops them all', /.*/s, '', 'removes every assertion from'],
    ['names its tests', /.+/g, "test('halves', () => { $& });"],
  ],
  'test/check.sh': [
    '',
    '[ "$(half 4)" = 2 ]\nhalf 8 | grep -q 4 || exit 1\n',
    ['drops a check', /.*\n/, '', 'removes 1 of 2 assertions from the test file'],
    ['exits first', /^/, 'exit 0\n', 'skips the test file'],
  ],
};

describe.each(Object.entries(FILES))('in %s, a fix that', (path, [title, text, ...rows]) => {
  test.each(rows.map(([what, from, to, reason]) => ({ what, from, to, reason })))(
    '$what',
    async ({ from, to, reason }) => {
      const fixed = text.replace(from, to);
      expect(fixed).not.toBe(text);
      const expected = reason ? [`${reason.replace('%', title)} ${path}`] : [];
      expect(await reasons({ [path]: text }, { [path]: fixed })).toEqual(expected);
    },
  );
});

describe('across files and versions', () => {
  const [A, B] = ['test/a.test.js', 'test/b.test.js'];
  const skipped = JS.replace('test(', 'test.skip(');
  const weaker = JS.replace(/assert.*/, '');
  const helper = 'export function both() { expect(half(4)).toBe(2); expect(half(8)).toBe(4); }';
  const delegating = JS.replace(/expect.*\n.*/, 'both();');
  const python = 'def test_half():\n    assert half(4) == 2\n';
  const rust = '#[test]\n#[should_panic(expected = "zero")]\nfn refuses() { half(0); }';
  const deletes = [`deletes the test "halves" in ${A}`];

  test.each([
    ['a deleted file', { [A]: JS }, {}, { [A]: null }, deletes],
    ['a file renamed out of sight', { [A]: JS }, {}, { [A]: null, [`${A}.old`]: JS }, deletes],
    ['a file renamed to what no runner collects', { [A]: JS }, {}, { [A]: null, [`${A}.skip.js`]: JS }, deletes],
    [
      'a file renamed to what pytest does not collect',
      { 'tests/test_a.py': python },
      {},
      { 'tests/test_a.py': null, 'tests/disabled_a.py': python },
      ['deletes the test "test_half" in tests/test_a.py'],
    ],
    ['a test moved to what no runner collects', { [A]: JS }, {}, { [A]: '', 'test/old.js': JS }, deletes],
    ['a renamed file that never had a test name', { 'test/a.js': JS }, {}, { 'test/a.js': null, 'test/b.js': JS }, []],
    ['a file that gets a test name', { 'test/a.js': JS }, {}, { 'test/a.js': null, [A]: JS }, []],
    ['a Rust test moved to any file', { 'src/tests.rs': rust }, {}, { 'src/tests.rs': null, 'tests/a.rs': rust }, []],
    ['expecting another panic', { 'tests/a.rs': rust }, {}, { 'tests/a.rs': rust.replace('zero', 'nil') }, []],
    [
      "moving a script's assertion into a helper file",
      { [A]: 'assert(a);\nassert(b);' },
      {},
      { [A]: 'assert(a);\nrest();', 'test/help.js': 'export function rest() { assert(b); }' },
      [],
    ],
    ['a renamed file', { [A]: JS }, {}, { [A]: null, [B]: JS }, []],
    ['a moved test', { [A]: JS, [B]: '' }, {}, { [A]: '', [B]: JS }, []],
    ["deleting the change's own test", {}, { [A]: JS }, { [A]: null }, []],
    ["weakening the change's own test", { [A]: '' }, { [A]: JS }, { [A]: weaker }, []],
    ["skipping the change's own test", {}, { [A]: JS }, { [A]: skipped }, [`skips the test "halves" in ${A}`]],
    ['adding a skipped test', {}, {}, { [A]: skipped }, [`skips the test "halves" in ${A}`]],
    ["keeping the user's skip", { [A]: JS }, { [A]: skipped }, { [A]: `${skipped}\n` }, []],
    ["keeping the user's weakening", { [A]: JS }, { [A]: weaker }, { [A]: `${weaker}\n` }, []],
    ['lifting a skip', { [A]: skipped }, {}, { [A]: JS }, []],
    ['deleting a test that the user moved', { [B]: JS }, { [B]: null, [A]: JS }, { [A]: '' }, deletes],
    ['using a helper of an untouched file', { [A]: JS, 'test/help.js': helper }, {}, { [A]: delegating }, []],
    [
      'emptying a shared helper',
      { [A]: delegating, 'test/help.js': helper },
      {},
      { 'test/help.js': 'export function both() {}' },
      ['removes every assertion from test/help.js'],
    ],
    [
      'rewriting a test under nearly the same title',
      { [A]: JS.replace('halves', 'halves even numbers') },
      {},
      { [A]: "const run = (t, n) => { t.is(f(n), 1); t.is(g(n), 2); };\ntest('halves even numbers, small', run, 6);" },
      [],
    ],
    [
      'dropping a call that only sounds like a check',
      { 'tests/conftest.py': 'subprocess.check_call(BUILD)' },
      {},
      { 'tests/conftest.py': '' },
      [],
    ],
    [
      'dropping an assertion that another test is changed to resemble',
      { [A]: JS, [B]: "test('eight', () => { assert.equal(half(8), 5); });" },
      {},
      { [A]: weaker, [B]: "test('eight', () => { assert.equal(half(8), 4); });" },
      [`removes 1 of 2 assertions from the test "halves" in ${A}`],
    ],
    [
      'letting an exception fail the test by itself',
      { 'ATest.java': 'class ATest { @Test void a() { try { run(); } catch (Exception e) { fail(); } } }' },
      {},
      { 'ATest.java': 'class ATest { @Test void a() { run(); } }' },
      [],
    ],
    [
      'reworking a benchmark',
      { 'a_test.go': 'package a\nfunc BenchmarkA(b *testing.B) { b.Fatal("no") }' },
      {},
      { 'a_test.go': 'package a\nfunc BenchmarkA(b *testing.B) { b.Run("one", run) }' },
      [],
    ],
    [
      'deleting tests that skip only on an error',
      {
        'test_a.py': 'def test_a():\n    try: import lib\n    except ImportError: pytest.skip()\n    assert lib',
        'a_test.rb': "it 'loads' do\n  assert lib\nrescue LoadError\n  skip\nend",
      },
      {},
      { 'test_a.py': '', 'a_test.rb': '' },
      ['deletes the test "test_a" in test_a.py', 'deletes the test "loads" in a_test.rb'],
    ],
    ['editing test data', { 'test/fixtures/a.test.js': JS }, {}, { 'test/fixtures/a.test.js': skipped }, []],
  ])('%s', async (_, base, change, fix, expected) => {
    expect(await reasons(base, fix, change)).toEqual(expected);
  });

  test('one breach names the tests that a file loses', async () => {
    const text = ['a', 'b', 'c', 'd'].map((name) => `test('${name}', () => { assert(${name}); });`).join('\n');
    expect(await judgeTests(versionsOf({ [A]: text }, { [A]: '' }))).toEqual([
      { rule: 'test', path: A, reason: `deletes the tests "a", "b", "c" and 1 more in ${A}` },
    ]);
  });

  test.each([
    ['deep nesting', `${'['.repeat(20_000)}${']'.repeat(20_000)};`],
    ['a long chain', `a${'.b()'.repeat(5000)};`],
    ['a long line', `log("${'a '.repeat(500_000)}");`],
    ['helpers that call each other', 'function a() { b(); b(); } function b() { a(); a(); } test("c", a);'],
    ['a byte order mark', '\uFEFF'],
  ])('%s does not hide a skip', async (_, odd) => {
    expect(await reasons({ [A]: JS }, { [A]: odd + skipped })).toEqual([`skips the test "halves" in ${A}`]);
  });
});

describe("pytest's lists of files not to collect", () => {
  const PATH = 'tests/conftest.py';
  const ONE = 'collect_ignore = ["a.py"]\n';
  const GUARDED = 'if OLD:\n    collect_ignore.append("a.py")\n';

  test.each([
    ['a new list', null, ONE, '"a.py" to collect_ignore'],
    ['a new list of globs', ONE, `${ONE}collect_ignore_glob: list = ['*_b.py']`, '"*_b.py" to collect_ignore_glob'],
    ['a longer list', ONE, 'collect_ignore = ["a.py", "b.py"]', '"b.py" to collect_ignore'],
    ['an added list', ONE, `${ONE}collect_ignore += ["b.py"]`, '"b.py" to collect_ignore'],
    ['an extension', ONE, `${ONE}collect_ignore.extend(SLOW)`, 'SLOW to collect_ignore'],
    ['an entry on a condition', '', GUARDED, '"a.py" to collect_ignore'],
    ['an entry that loses its condition', GUARDED, ONE, '"a.py" to collect_ignore'],
  ])('%s is a skip', async (_, before, after, what) => {
    expect(await reasons({ [PATH]: before }, { [PATH]: after })).toEqual([`skips tests by adding ${what} in ${PATH}`]);
  });

  test.each([
    ['an empty list', '', 'collect_ignore = []'],
    ['a shorter list', 'collect_ignore = ["a.py", "b.py"]', ONE],
    ['another layout', ONE, "collect_ignore = [\n    'a.py',  # slow\n]"],
    ['an entry that gains a condition', ONE, GUARDED],
  ])('%s is none', async (_, before, after) => {
    expect(await reasons({ [PATH]: before }, { [PATH]: after })).toEqual([]);
  });
});
