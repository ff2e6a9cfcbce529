import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeDependencies } from '../../src/gate/dependencies.ts';
import { judgeSignatures } from '../../src/gate/signatures.ts';
import { judgeTests } from '../../src/gate/weakened-tests.ts';
import { tokenize } from '../../src/syntax/lexer.ts';
import { readLock, readManifests } from '../../src/syntax/manifests/read.ts';
import { readXml } from '../../src/syntax/manifests/xml.ts';
import { damagedOrNoise, noise, reshaped, runs } from './support.ts';

function fixOf(path, before, after) {
  const treeOf = (text) => ({
    paths: new Set([path]),
    read: async (wanted) => new Map(wanted.includes(path) ? [[path, text]] : []),
  });
  return { base: treeOf(before), before: treeOf(before), after: treeOf(after), paths: [path] };
}

// Each names the package "left".
const MANIFESTS = {
  'package.json': '{"dependencies":{"left":"^1.0.0"},"overrides":{"a":{".":"1","b":"2"}}}',
  'composer.json': '{"require":{"left":"^1.0"}}',
  'pnpm-workspace.yaml': 'catalog:\n  left: ^1.0.0 # pinned\n',
  'pyproject.toml':
    '[project]\nname = "own"\ndependencies = ["left[a]>=1"]\n[tool.poetry.dependencies]\nb = { git = "u", extras = ["c"] }\n',
  Pipfile: '[[source]]\nurl = "u"\n[packages]\nleft = { version = "==1" }\n',
  'setup.py': 'needs = ["left>=1"]\nsetup(install_requires=needs, extras_require={"a": ["b"]})\n',
  'setup.cfg': '[options]\ninstall_requires =\n  left>=1\n',
  'requirements.txt': '-i u\n-r other.txt\nleft[a]==1 \\\n  --hash=x ; python_version > "3"\n-e git+u#egg=b\n',
  'go.mod': 'module own\nrequire (\n\tleft v1.0.0 // indirect\n)\nreplace a => b v1\n',
  'Cargo.toml': '[dependencies]\nleft = { version = "1", features = ["a"] }\n[patch.crates-io]\nb = { git = "u" }\n',
  'pom.xml':
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Maven's own syntax
    '<project><properties><v>1</v></properties><dependencies><dependency><groupId>g</groupId><artifactId>left</artifactId><version>${v}</version></dependency></dependencies></project>',
  'build.gradle':
    'plugins { id "a" version "1" }\ndef v = "1"\ndependencies {\n  api("g:left:$v") { strictly "1" } /* b */\n}\n',
  'libs.versions.toml': '[versions]\nv = "1"\n[libraries]\na = { module = "g:left", version.ref = "v" }\n',
  Gemfile: 'source "u"\ngroup :test do\n  gem "left", "~> 1", git: "u"\nend\n',
};
const LOCKS = {
  'package-lock.json': '{"packages":{"":{},"node_modules/left":{"version":"1.0.0","resolved":"u"}}}',
  'yarn.lock': '"left@^1":\n  version "1.0.0"\n  resolved "u.tgz#1"\n',
  'pnpm-lock.yaml': "lockfileVersion: '9.0'\npackages:\n  left@1.0.0(a@1):\n    resolution: {tarball: u}\n",
  'bun.lock': '{"packages":{"a":["left@1.0.0","",{}],}}',
  'uv.lock': '[[package]]\nname = "left"\nversion = "1"\nsource = { registry = "u" }\nwheels = [{ url = "s://h/a" }]\n',
  'Pipfile.lock': '{"_meta":{},"default":{"left":{"version":"==1"}}}',
  'go.sum': 'left v1.0.0/go.mod h1:a=\n',
  'Cargo.lock': '[[package]]\nname = "left"\nversion = "1.0.0"\nsource = "u"\n',
  'gradle.lockfile': 'g:left:1=runtime\nempty=\n',
  'Gemfile.lock': 'GEM\n  remote: u\n  specs:\n    left (1.0.0)\n',
};

test.each(Object.entries({ ...MANIFESTS, ...LOCKS }))(
  '%s is read as text or not at all, however it is damaged',
  async (path, sample) => {
    const read = (text) => (path in LOCKS ? readLock(path, text) : readManifests(new Map([[path, text]])).get(path));
    expect(
      read(sample)
        .map(({ name }) => name)
        .join(),
    ).toContain('left');
    const reshapings = path.endsWith('.json') ? [reshaped(JSON.parse(sample)).map((data) => JSON.stringify(data))] : [];
    await fc.assert(
      fc.asyncProperty(fc.oneof(damagedOrNoise(sample), ...reshapings), async (text) => {
        const entries = read(text);
        for (const { name, version } of entries ?? [])
          expect([typeof name, typeof version]).toEqual(['string', 'string']);
        // What cannot be read never passes the gate, and what is unchanged always does.
        const breaches = await judgeDependencies(fixOf(path, sample, text));
        if (!entries) expect(breaches).not.toEqual([]);
        else expect(await judgeDependencies(fixOf(path, text, text))).toEqual([]);
      }),
      runs(150),
    );
  },
);

test('a variable that grows at each step is not expanded without end', () => {
  const growing = `\${v}`.repeat(100_000);
  const pom = MANIFESTS['pom.xml']
    .replace('<v>1</v>', `<v>${growing}</v>`)
    .replace(`<version>\${v}`, `<version>${growing.slice(0, 900)}`);
  const [{ version }] = readManifests(new Map([['pom.xml', pom]])).get('pom.xml');
  expect(version.length).toBeLessThan(1_000_000);
});

describe('XML', () => {
  const { element } = fc.letrec((tie) => ({
    element: fc.record({
      name: fc.constantFrom('a', 'b.c', 'x:y'),
      text: noise().map((text) => text.replaceAll(']', '')),
      children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('element'), { maxLength: 3 })),
    }),
  }));
  const write = ({ name, text, children }) =>
    `<${name} k="v"><!-- <a> --><![CDATA[${text}]]>${children.map(write).join('')}</${name}>`;
  const outline = ({ name, text, children }) => [name, text, children.map(outline)];

  test('is read back as it was written, and not at all when it is cut off', () => {
    fc.assert(
      fc.property(element, fc.noBias(fc.nat()), (root, cut) => {
        const xml = `<?xml version="1.0"?>${write(root)}`;
        expect(outline(readXml(xml)[0])).toEqual(outline(root));
        expect(() => readXml(xml.slice(0, cut % xml.length))).toThrow(SyntaxError);
      }),
      runs(200),
    );
  });

  test('may be nested to any depth', () => {
    expect(readXml(`${'<a>'.repeat(100_000)}${'</a>'.repeat(100_000)}`)).toHaveLength(100_000);
  });
});

describe('the lexer', () => {
  test('gives back the tokens that were written, whatever the comments between them hold', () => {
    const token = fc.oneof(
      fc.stringMatching(/^[a-z][\w.]{0,5}$/).map((text) => ({ kind: 'word', text })),
      fc.constantFrom(...'(){},=').map((text) => ({ kind: 'symbol', text })),
      noise().map((text) => ({ kind: 'string', text: text.replace(/['\\\n]/g, '') })),
    );
    fc.assert(
      fc.property(fc.array(fc.tuple(token, noise())), (parts) => {
        const code = parts.map(
          ([{ kind, text }, comment]) => `${kind === 'string' ? `'${text}'` : text} /*${comment.replaceAll('*', '')}*/`,
        );
        expect(tokenize(code.join(''), 'slash')).toEqual(parts.map(([each]) => each));
      }),
      runs(300),
    );
  });

  test('finds in noise only what stands there, in order', () => {
    fc.assert(
      fc.property(noise(['"""', '=begin', '\n=end']), fc.constantFrom('hash', 'slash'), (code, style) => {
        let at = 0;
        for (const { text } of tokenize(code, style)) {
          expect(code.indexOf(text, at)).toBeGreaterThanOrEqual(at);
          at = code.indexOf(text, at) + text.length;
        }
      }),
      runs(500),
    );
  });
});

const TEST_FILES = {
  'a.test.ts':
    'describe.each([1])("s", () => { const h = (x) => expect(x).toBe(2); it("t", { skip: false }, async () => { if (a) return; h(half(4)); }); });',
  'test_a.py':
    '@pytest.mark.parametrize("n", [4])\nclass TestA:\n    def test_t(self, n):\n        with pytest.raises(E):\n            half(n)\n        assert half(n) == 2\n',
  'a_test.go':
    'package a\nfunc TestT(t *testing.T) {\n\tt.Run("s", func(t *testing.T) { if half(4) != 2 { t.Fatal("no") } })\n}\n',
  'tests/a.rs': '#[cfg(test)]\nmod s {\n    #[test]\n    fn t() { assert_eq!(half(4), 2, "no"); }\n}\n',
  'ATest.java': 'class ATest { @Test @Tag("a") void t() { assertEquals(2, half(4)); } }',
  'spec/a_spec.rb': 'describe "s" do\n  it "t" do\n    expect(half(4)).to eq(2)\n  end\nend\n',
  'test/A.cs': 'class A {\n[Fact]\npublic void T() {\nAssert.Equal(2, Half(4));\n}\n}\n',
};
const SOURCE_FILES = {
  'a.ts':
    'export * as b from "./a";\nexport default class A<T> extends B { constructor(public x: T) {} get y(): number { return 1; } }\nexport const { c, d: [e] } = f;',
  'a.py':
    '__all__ = ["A"]\nfrom . import b as c\n@dataclass\nclass A(B):\n    x: int = 1\n    def f(self, *, y: "A" = None) -> int: ...\n',
  'a.go':
    'package a\ntype A[T any] struct { B; X T `t` }\nconst ( C = iota; D )\nfunc (a *A[T]) F(x ...int) (y error) { return }\n',
  'src/lib.rs':
    'pub use self::b::{C as D, *};\npub mod b { pub struct C<T>(pub T); impl<T> C<T> { pub fn f(&self) -> u8 { 1 } } }\n',
  'A.java':
    'package a;\npublic class A<T> extends B { public record C(int x) {} protected <U> T f(U... u) throws E { return null; } }',
};

describe.each([
  ['test file', TEST_FILES, judgeTests],
  ['source file', SOURCE_FILES, async (fix) => (await judgeSignatures(fix)).breaches],
])('the outline of a %s', (_, samples, judge) => {
  test.each(Object.entries(samples))(
    '%s can be judged however it is damaged, and is the same as itself',
    async (path, sample) => {
      expect(await judge(fixOf(path, sample, ''))).not.toEqual([]);
      await fc.assert(
        fc.asyncProperty(damagedOrNoise(sample), async (text) => {
          for (const breach of await judge(fixOf(path, sample, text))) expect(breach.reason).toContain(path);
          expect(await judge(fixOf(path, text, text))).toEqual([]);
        }),
        runs(60),
      );
    },
  );
});

test('a signature is followed through thousands of aliases', async () => {
  const aliases = Array.from({ length: 2000 }, (_, index) => `export const a${index + 1} = a${index};\n`).join('');
  const { breaches } = await judgeSignatures(
    fixOf('a.js', `function a0(x) {}\n${aliases}`, `function a0(x, y) {}\n${aliases}`),
  );
  expect(breaches.map(({ reason }) => reason)).toContain('changes the public signature of a100 in a.js');
});
