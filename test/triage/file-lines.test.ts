import { expect, test } from 'vitest';
import { FileLines } from '../../src/triage/file-lines.ts';

/** The owner and the guards of the line that holds HERE. */
function at(text) {
  const file = new FileLines(text);
  const position = file.texts.findIndex((line) => line.includes('HERE'));
  return { owner: file.ownerOf(position), guards: file.guardsOf(position, 1).length };
}

test.each([
  ['function a(user) {\n  HERE\n}', 'export async function a(user, more) {\n  if (x) {\n    HERE\n  }\n}'],
  [
    'function a() {\n  HERE\n}',
    'const a = async (\n  x,\n) => x;\nfunction a(\n  x,\n) {\n  list.map((x) => {\n    HERE\n  });\n}',
  ],
  [
    'const a = (x) => {\n  HERE\n};',
    'export const a = async (x: X): Promise<Y> => {\n  return {\n    b: HERE,\n  };\n};',
  ],
  ['def a(x):\n    HERE', 'async def a(x):\n    async with y:\n        HERE'],
  [
    'class A {\n  void a() {\n    HERE\n  }\n}',
    'class A {\n  public synchronized void a(int x,\n      int y) {\n    HERE\n  }\n}',
  ],
  ['class A {\n  void a() {\n    HERE\n  }\n}', 'class A\n{\n  void a()\n  {\n    HERE\n  }\n}'],
  ['func (s *S) a() {\n\tHERE\n}', 'func (self S) a(x int) {\n\tgo func() {\n\t\tHERE\n\t}()\n}'],
])('%j and %j are one function', (first, second) => {
  expect(at(second).owner).toBe(at(first).owner);
  expect(at(second.replaceAll(/\ba\b/g, 'b')).owner).not.toBe(at(first).owner);
});

test('methods of two types, and two routes, are told apart', () => {
  expect(at('func (s *S) a() {\n\tHERE\n}').owner).not.toBe(at('func (s *T) a() {\n\tHERE\n}').owner);
  expect(at("app.get('/a', (q) => {\n  HERE\n});").owner).not.toBe(at("app.get('/b', (q) => {\n  HERE\n});").owner);
});

test.each([
  ['function a(user) {\n  if (!user) return;\n  return {\n    name: user.HERE,\n  };\n}', 1],
  ["app.get('/', (user) => {\n  if (!user) return;\n  each(() => {\n    user.HERE;\n  });\n});", 1],
  ['function a(user) {\n  if (other) return;\n  return user.HERE;\n}', 0],
  ['function b(user) {\n  if (!user) return;\n}\nfunction a(user) {\n  return user.HERE;\n}', 0],
])('%j has %i guards', (text, guards) => {
  expect(at(text).guards).toBe(guards);
});
