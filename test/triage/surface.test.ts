import { expect, test } from 'vitest';
import { idleLenses } from '../../src/triage/surface.ts';

const change = (body, path = 'src/format.js') => ({
  path,
  patch: `diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n${body}\n`,
});

test.each([
  '-return a - b;\n+return a + b;',
  '+for (const item of items) total += item.price;',
  '+// Written by the author, for each of the executives',
  `${'+line\n'.repeat(49)}-line`,
])('a small plain change needs neither security nor performance: %s', (body) => {
  expect(idleLenses([change(body)])).toEqual(['security', 'performance']);
});

test.each([
  ['51 lines', [change(`${'+line\n'.repeat(50)}-line`)]],
  ['two files', [change('+a'), change('+b', 'other.js')]],
  ['a name in camel case', [change('+return checkPassword(a, b);')]],
  ['a removed guard', [change('-if (!user.isAdmin) throw new Error();')]],
  ['an edit inside a check', [change(' function authorize(user) {\n-  return a;\n+  return true;')]],
  ['a query', [change('+const rows = run(`SELECT * FROM t WHERE a = ` + a);')]],
  ['a command', [change('+execSync(line);')]],
  ['a telling path', [change('+return true;', 'src/auth/check.js')]],
  ['a workflow', [change('+  on: push', '.github/workflows/ci.yml')]],
  ['a dependency', [change('+"left-pad": "1"', 'package.json')]],
  ['a loop in a loop', [change(' for a in one:\n+    for b in two:', 'pairs.py')]],
  ['a search in a loop', [change(' for (const a of one) {\n+  if (two.includes(a)) n++;')]],
  ['a wait in a loop', [change(' for (const a of one) {\n+  await load(a);')]],
  ['a cache', [change('+const MAX_CACHED = 0;')]],
])('all four finders look at %s', (_, files) => {
  expect(idleLenses(files)).toEqual([]);
});
