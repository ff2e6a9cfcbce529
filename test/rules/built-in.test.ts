// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyRules } from '../../src/rules/apply.ts';
import { countWaivers } from '../../src/rules/waivers.ts';
import { changed, DEFAULTS, hunksOnly, linesHit } from './files.ts';

/** A line that starts with `»` must be hit, and no other. */
function unmark(marked) {
  const lines = marked.split('\n').flatMap((line, index) => (line.startsWith('»') ? index + 1 : []));
  return { text: marked.replace(/^»/gm, ''), lines };
}

const conflict = (mark = '»') =>
  [`${mark}${'<'.repeat(7)} HEAD`, 'a', '='.repeat(7), 'b', `${'>'.repeat(7)} topic`].join('\n');
const body = (lines, statement = '  step();') => `${statement}\n`.repeat(lines);

const CASES = {
  'eval-usage': [
    [
      'a.js',
      '»eval(x);\n»const y = 1 + eval (x);\n»window.eval(x);\n»globalThis.eval(x);\n»(0, eval)(x);\n»eval?.(x);',
    ],
    ['a.js', '»f(...eval(x));\n»const z = a ? eval(x) : b;\n»if (eval(x)) {}\n»eval\n(x);\n»eval(\nx);'],
    ['a.js', 'switch (a) {\n»case eval(x): break; }\nconst b = a ?\n»eval(x) :\nc;\n»const o = { k: eval(x) };'],
    ['a.js', '// eval(x)\n/* a\neval(x)\n*/\nf("eval(x)", \'eval(x)\', /eval(x)/);\n`\neval(x)\n`;'],
    [
      'a.js',
      '»`a ${eval(x)} b`;\n`${`eval(x)`} eval(y)`;\n»f(/["\']/, eval(x));\n»f("//", eval(x));\n»a = b / 2 + eval(x) / 3;',
    ],
    [
      'a.js',
      'redis.eval(x);\npage.$eval(x);\na?.eval(x);\na\n  .eval(x);\na. // b\n  eval(x);\nmyeval(x);\nre_eval(x);\na.window.eval(x);\néeval(x);',
    ],
    [
      'a.js',
      'class A {\n  eval(x) {\n»    return eval(x);\n  }\n  static eval(a = f()) {}\n  #eval(x) {}\n}\nb = { async eval(x) {}, *eval(y) {} };',
    ],
    [
      'a.ts',
      'interface A {\n  eval(code: string): void;\n  eval(): number;\n  eval?(a): void;\n}\nclass B {\n  private eval(a) {}\n}',
    ],
    ['a.js', 'function eval(x) {}\neval(1);'],
    ['a.js', "import { parse, eval } from 'maths';\neval(1);"],
    ['a.js', "const { eval } = require('maths');\neval(1);"],
    ['a.js', "const { eval: run } = require('maths');\n»eval(1);"],
    [
      'a.vue',
      '<template><p>eval(x) isn\'t safe</p></template>\n<!-- <script>eval(x)</script> -->\n<script setup lang="ts">\n// eval(x)\n»eval(x);\n</script>',
    ],
    [
      'a.html',
      '<p>İ eval(x)</p>\n<script type="text/template">eval(x)</script>\n»<SCRIPT>eval(x)</SCRIPT>\n<code>eval(x)</code>',
    ],
    ['a.astro', '---\n»eval(x);\n---\n<p>eval(x)</p>'],
    [
      'a.py',
      '»eval(x)\n»y = f"{eval(x)!r:#>9} eval(y)"\n»builtins.eval(x)\nf"eval({x}) {{eval(x)}}"\n# eval(x)\n"""\neval(x)\n"""\nr"\\"eval(x)"',
    ],
    ['a.py', 'model.eval()\ndf.eval("a")\nast.literal_eval(x)\n(df\n  .eval(x))\nf(eval=True)\n»eval(x)'],
    ['a.py', 'class A:\n    eval = 1\n    def eval(self, x):\n»        return eval(x)'],
    ['a.py', 'def f():\n    return eval(1)\n\ndef eval(x):\n    pass'],
    ['a.py', 'from maths import (\n    parse,\n    eval,\n)\neval(x)'],
    ['a.py', 'from ast import literal_eval as eval\neval(x)'],
    ['a.py', 'from maths import eval as run\n»eval(x)'],
    ['a.py', 'def f(a,\n      eval=None):\n    eval(a)\ndef g(a):\n»    eval(a)\nh = lambda eval: eval(1)'],
    ['bin/tool', '#!/usr/bin/env python3\n»eval(x)'],
    [
      'a.rb',
      '»eval(x)\n»eval "a #{b}"\n»Kernel.eval x\nredis.eval(x)\nclass_eval(x)\n# eval(x)\n<<~A\n  eval(x)\nA\n%q(eval(x))\n»"#{eval(x)}"\nf(:eval, eval: 1)',
    ],
    ['a.rb', 'def eval(x)\nend\neval(1)'],
    [
      'a.php',
      "<p>eval(x)</p>\n<?php\n»eval($x);\n$a->eval($x);\nA::eval($x);\n# eval($x)\n'\neval($x)';\nfunction eval($x) {}\n<<<A\neval(x)\nA;",
    ],
    ['a.md', 'eval(x)\n```js\neval(x)\n```'],
    ['a.sh', 'eval "$(tool init)"'],
    ['a.go', 'func f() { eval(x) }'],
  ],
  'no-console-log': [
    [
      'a.ts',
      '»console.log(1);\n»window.console.log(1);\nconsole\n»  .log(\n1);\n»`${console.log(1)}`;\n»a ? console.log(1) : b;',
    ],
    [
      'a.js',
      '// console.log(1)\n"console.log(1)";\nconsole.error(1);\nthis.console.log(1);\nmyconsole.log(1);\nconsole.logs(1);',
    ],
    ['a.md', 'console.log(1)'],
  ],
  'any-type': [
    [
      'a.ts',
      '»let a: any;\n»f(b as any);\n»f(<any>c);\n»let d: Map<string, any>;\n»let e: any[];\n»type F = any;\n»function g<T = any>() {}\n»let h: () => any;',
    ],
    [
      'a.ts',
      '// a: any\nf("a: any");\nPromise.any(a);\nlet company: Many;\nf({ any: 1 }, z.any(), expect.any(A));\nconst any = 1;\nf(a || any, any > 1);',
    ],
    ['a.vue', '<p>a: any</p>\n<script lang="ts">\n»let a: any;\n</script>'],
    ['a.js', 'f({ a: any });'],
    ['a.py', 'a: any = 1'],
  ],
  'todo-fixme': [
    [
      'a.ts',
      '»// TODO: a\n»f(); // FIXME b\n/*\n» * TODO(me) c\n» * @todo d\n */\n»// todo: e\n»// slow TODO speed up\n»// TODO',
    ],
    [
      'a.ts',
      'const TODO = "TODO: a // TODO: b";\nStatus.TODO;\n// Adds a todo to the list\n// see TODO.md, or the TODO list\n// TODO_LIMIT and TODOS',
    ],
    ['a.go', 'f(context.TODO()) // not context.TODO()\n»// TODO: a'],
    ['a.py', '»# TODO a\n"""\n»TODO: b\n"""\nc = "# TODO"'],
    ['a.yml', '»a: 1 # TODO: b\nstate: TODO\nrun: release --notes TODO\nc: "a # TODO"'],
    ['a.js.map', '{"a":"b\\" // TODO: c"}'],
    ['a.sql', '»-- FIXME: a'],
    ['a.md', '»<!-- TODO a -->\n»TODO: b\nIt finds TODO comments.\n# TODO\n- `TODO:` is found'],
    ['a.html', '»<!-- TODO a -->\n<h1>TODO</h1>'],
  ],
  'focused-test': [
    [
      'a.test.js',
      '»it.only("a", f);\n»describe.only("a", f);\n»test.only.each([1])("a", f);\n»test.describe.only("a", f);\n»test.concurrent.only("a", f);\n»it.only.each`a`("b", f);',
    ],
    [
      'a.spec.ts',
      '»fdescribe("a", () => {\n»  fit("b", () => {});\n»  fit(`c`, f);\n»  test("d", { only: true }, f);\n});',
    ],
    [
      'a.test.js',
      'model.fit("a");\nfit(points, 2);\nquery.only("a");\n// it.only("a")\nf("it.only(a)");\nit.only.resetHistory();\nit.skip("a");',
    ],
    ['src/layout.js', 'fit("cover", box);\ncontext.only("a");'],
    ['spec/a_spec.rb', '»fit "a" do\n»it "b", :focus do\n»it "c", focus: true do\nfit = 1\nmodel.fit "a"'],
    ['a_test.go', '»FIt("a", func() {})\n»var _ = FDescribe("a", func() {})\nIt("a", f)'],
    ['test_a.py', 'fit("a")\nUser.objects.only("a")\n»@pytest.mark.only\ndef test_a(): pass'],
  ],
  'conflict-marker': [
    ['a.js', `f();\n${conflict()}\n${conflict()}`],
    ['a.md', `Title\n=======\n${conflict()}`],
    ['a.json', conflict()],
    ['a.test.js', conflict()],
    ['a.py', `a = 1\n»${'>'.repeat(7)} topic\n»=======`],
    ['a.rst', `Heading\n=======\n\nAnother\n${'>'.repeat(7)}\n\n${'<'.repeat(8)} a`],
    ['a.py', '"""\nExample\n=======\n"""'],
    ['a.md', `\`\`\`\n${conflict('')}\n\`\`\`\n${conflict()}`],
    ['a.js', `const a = \`\n${conflict('')}\n\`;`],
    ['a.py', `a = """\n${conflict('')}\n"""`],
    ['a.sh', `cat <<EOF\n${conflict('')}\nEOF\n${conflict()}`],
    ['a.sh', `psql <<SQL\nselect 1;\nSQL\n${conflict()}\npsql <<SQL\n${conflict('')}\nSQL`],
    ['a.dart', `const mask = 1 << SHIFT;\n${conflict()}`],
    ['a.php', `<?php f(); ?>\n${conflict()}\n<?php $a = "\n${conflict('')}\n";`],
    ['a.ts', `/**\n${conflict()}\n*/`],
    ['a.ts', `/* A conflict looks so:\n${conflict('')}\n*/`],
    ['test/fixtures/a.txt', conflict('')],
  ],
  'large-function': [
    ['a.js', `function a() {\n${body(48)}}\n»function b() {\n${body(49)}}`],
    ['a.ts', `class A {\n  @b()\n»  c() {\n${body(49)}  }\n}\n»const d = () => {\n${body(49)}};`],
    ['a.tsx', `»const A = () => (<p>\n${body(49, '<br />')}</p>);`],
    ['a.js', `function a() { f("{"); }\nconst b = {\n${body(60, 'c: 1,')}};\nif (a) {\n${body(60)}}`],
    ['a.test.js', `describe("a", () => {\nit.each([1])("b", () => {\n${body(60)}});\n});`],
    ['a.js', `(function () {\n${body(60)}})();`],
    ['a.py', `@a\n»def b():\n${body(50)}def c():\n  """\n${body(60)}  """\n${body(5)}`],
    ['a.go', `package a\n»func (a A) B() {\n${body(49)}}`],
    ['a.rs', `#[inline]\n»fn a() {\n${body(49)}}`],
    ['A.java', `class A {\n  @Override\n»  void b() {\n${body(49)}  }\n}`],
  ],
};

describe.each(Object.entries(CASES))('%s', (rule, cases) => {
  test.each(cases)('%s, case %#', async (path, marked) => {
    const { text, lines } = unmark(marked);
    expect(await linesHit(rule, { path, text })).toEqual(lines);
    const windows = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    expect(await linesHit(rule, changed(path, '', windows))).toEqual(lines);
  });

  const scripts = cases.filter(([path]) => /\.(js|ts)$/.test(path) && rule !== 'large-function');
  if (scripts.length === 0) return;
  test.each(scripts)('%s, case %#, after wide characters and in a file that does not parse', async (path, marked) => {
    const { text, lines } = unmark(`f("${'é😀'.repeat(40)}");\n${marked}`);
    expect(await linesHit(rule, { path, text })).toEqual(lines);
    expect(await linesHit(rule, { path, text: `${text}\n) ] =` })).toEqual(lines);
  });
});

test('the text of JSX is no code, and a value named `any` is no type', async () => {
  const text = 'const a = <p>\n  eval(x), console.log(y): any\n  {eval(z)}\n</p>;\nf({ b: any });';
  const { hits } = await applyRules([{ path: 'a.tsx', text }], DEFAULTS);
  expect(hits.map(({ rule, line }) => [rule, line])).toEqual([['eval-usage', 3]]);
});

test('only added lines count, and each hit says what to do without quoting its line', async () => {
  const old = `eval(a); // TODO\nlet b: any;\nconsole.log(c);\nit.only("d", f);\n${conflict('')}\n`;
  const { hits } = await applyRules([changed('a.ts', old, `${old}${old.replace('(a)', '(unusual)')}`)], DEFAULTS);
  expect(hits.map(({ rule, line, severity }) => [rule, line, severity])).toEqual([
    ['eval-usage', 10, 'critical'],
    ['todo-fixme', 10, 'nit'],
    ['any-type', 11, 'minor'],
    ['no-console-log', 12, 'minor'],
    ['focused-test', 13, 'major'],
    ['conflict-marker', 14, 'critical'],
  ]);
  expect(hits.at(-1).endLine).toBe(18);
  expect(hits.filter(({ message, suggestion }) => !suggestion || message.includes('unusual'))).toEqual([]);
});

test('a conflict within a block that was already there is real, unless the text is about conflicts', async () => {
  const hit = (path, around) => linesHit('conflict-marker', changed(path, around('a'), around(conflict(''))));
  expect(await hit('a.md', (inner) => `Install:\n\`\`\`\n${inner}\n\`\`\`\n`)).toEqual([3]);
  expect(await hit('a.py', (inner) => `query = """\n${inner}\n"""\n`)).toEqual([2]);
  expect(await hit('a.md', (inner) => `A conflict:\n\`\`\`\n${inner}\n\`\`\`\n`)).toEqual([]);
});

describe('large-function', () => {
  const sized = (lines, extra = '', head = 'function a() {') =>
    `// top\n${head}\n${Array.from({ length: lines - 2 }, (_, index) => `  step${index}();\n`).join('')}${extra}}\n`;
  const hit = (before, after, rules?) => linesHit('large-function', changed('a.js', before, after), rules);

  test('is reported where a change takes a function over the limit, and not for one that was over it', async () => {
    expect(await hit(sized(50), sized(50, '  more();\n'))).toEqual([51]);
    expect(await hit(sized(51), sized(51, '  more();\n'))).toEqual([]);
    expect(await hit(sized(60), sized(60, '', 'function renamed(b) {'))).toEqual([]);
    expect(await hit(`// top\n${body(80, 'old();')}`, sized(60))).toEqual([2]);
    const others = body(80, 'other();');
    expect(await hit(sized(60) + others, others + sized(60))).toEqual([]);
    expect(await hit('', sized(11), { ...DEFAULTS, maxFunctionLines: 10 })).toEqual([2]);
  });

  test('is waived at the head of the function, wherever it is reported', async () => {
    const head = 'function a() { // lapping-allow large-function';
    const { hits } = await applyRules([changed('a.js', sized(50, '', head), sized(50, '  b();\n', head))], DEFAULTS);
    expect(hits).toMatchObject([{ line: 51, isWaived: true }]);
  });

  test('in a patch, measures only what a hunk shows whole', async () => {
    const inPatch = (path, before, after) => linesHit('large-function', hunksOnly(changed(path, before, after)));
    const within = (method) => `class A {\n  a() {\n${body(9, '    b();')}  }\n${method}  z() {\n${body(9)}  }\n}\n`;
    expect(await inPatch('a.ts', within(''), within(`  c() {\n${body(49, '    c();')}  }\n`))).toEqual([13]);
    expect(await inPatch('a.js', '', sized(51))).toEqual([2]);
    const two = (edit) =>
      `function a() {\n  ${edit}\n${body(9)}}\n${body(60, 'b();')}function c() {\n${body(9)}  ${edit}\n}\n`;
    expect(await inPatch('a.js', two(''), two('d();'))).toEqual([]);
    const python = body(9, 'a = 1');
    expect(await inPatch('a.py', python, `${python}def b():\n${body(50)}`)).toEqual([10]);
  });
});

test('a file too large to parse keeps its critical rules, and names the rule that it loses', async () => {
  const text = `${body(60_000)}// eval(a)\neval(a);\n${conflict('')}\n`;
  const { hits, gaps } = await applyRules([{ path: 'a.js', text }], DEFAULTS);
  expect(hits.map(({ line }) => line)).toEqual([60_002, 60_003]);
  expect(gaps).toMatchObject([{ rule: 'large-function', paths: ['a.js'] }]);
});

test.each([
  ['a.js', `/**\n${body(9, ' * words')}§\n${body(9, ' * words')} */\n`, ' * eval(x)', []],
  ['a.js', `/*\n${body(9, 'words')}§\n*/\n`, 'eval(x)', []],
  ['a.js', `§\nconst a = \`\n${body(20, 'words')}\`;\n${body(9)}§\n`, 'eval(x);', [1, 33]],
  ['a.js', `const a = \`\n${body(20, 'words')}\`;\n§\n`, 'eval(x);', [23]],
  ['a.py', `def a():\n  """\n${body(9, '  words')}  """\n§\n`, '  eval(x)', [13]],
  ['a.py', `def a():\n  """\n${body(9, '  words')}§\n  """\n`, '  eval(x)', []],
  ['a.py', `${body(9, 'a = 1')}def a():\n  """\n  words\n  """\n§\n`, '  eval(x)', [14]],
  ['a.php', `<?php\n${body(9)}§\n`, 'eval($x);', [11]],
  ['a.vue', `<script>\n${body(9)}§\n</script>\n<p>a</p>\n`, 'eval(x);', [11]],
  ['a.html', `<script>\n${body(9)}§\n${body(9)}</script>\n`, 'eval(x);', [11]],
  ['a.html', `${body(9, '<br>')}§\n`, '<p>eval(x)</p>', []],
])('a hunk of %s may begin or end within a comment or a string, case %#', async (path, around, line, lines) => {
  const file = hunksOnly(changed(path, around.replaceAll('§\n', ''), around.replaceAll('§', line)));
  expect(await linesHit('eval-usage', file)).toEqual(lines);
});

test('a waiver excuses the rules that it names, on its line or the one below', async () => {
  const text = [
    'eval(a); // lapping-allow eval-usage: trusted',
    'eval(a);',
    '/* lapping-allow no-console-log, eval-usage */',
    'eval(a);',
    'eval(a); // lapping-allow no-console-log',
    'eval(a); // lapping-allow eval-usage-too',
  ].join('\n');
  const { hits } = await applyRules([{ path: 'a.js', text }], DEFAULTS);
  expect(hits.map(({ isWaived }) => isWaived)).toEqual([true, false, true, false, false]);
  expect(countWaivers(`${text}\n// secretlint-disable-line`)).toBe(6);
});

test('whatever a file holds, hits lie on its added lines', async () => {
  const piece = fc.constantFrom(
    ...'eval(x)|`|${|}|{|"|\'|"""|f"|/|/*|*/|#|\\|\n|\n|\r\n|😀|<script>|</script>|<!--|<<A|<?php|: any|// TODO|=======|%q('.split(
      '|',
    ),
  );
  const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(''));
  const path = fc.constantFrom('a.js', 'a.tsx', 'a.py', 'a.rb', 'a.php', 'a.vue', 'a.rs', 'a.md');
  const property = fc.asyncProperty(path, text, text, fc.boolean(), async (path, before, after, isPartial) => {
    const file = changed(path, `${before}\n`, `${after}\n`);
    const { hits } = await applyRules([isPartial ? hunksOnly(file) : file], DEFAULTS);
    for (const { line, lineText } of hits) {
      expect(lineText).toBe(after.split('\n')[line - 1]);
      expect(file.patch).toContain(`\n+${lineText}\n`);
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});
