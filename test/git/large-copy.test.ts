import { expect, test } from 'vitest';
import { BEFORE, BUGGY, FIXED, fixing, GOAL, RUN, Scenario } from '../support/scenario.ts';

const MANY = Object.fromEntries(
  Array.from({ length: 2100 }, (_, index) => [`many/${index % 50}/${index}.txt`, 'same\n']),
);

function large(scripts) {
  const box = new Scenario({ 'half.js': BEFORE, ...MANY }).agents(scripts);
  box.write({ 'half.js': BUGGY });
  return box;
}

test('a change to a large copy is seen however it is made, also by the second of two reviewers', async () => {
  const changes = [
    `node -e 'const f = "many/7/7.txt", { atime, mtime } = fs.statSync(f); fs.writeFileSync(f, "SAME\\n"); fs.utimesSync(f, atime, mtime)'`,
    'rm many/7/7.txt',
    'echo new > many/7/new.txt',
    'mv many/7 many/seven',
    'chmod +x half.js',
    'mkdir many/7/.git',
    'echo SAME > many/7/7.txt; sleep 0.1; touch ../watermark; sleep 0.1; touch ../watermark-probe',
  ];
  const box = large({ one: {}, two: { review: changes.map((sh) => ({ sh })) } });
  for (const change of changes) {
    const { stages } = await box.lapping(['review', ...GOAL, '--no-cache']);
    expect(
      stages.slice(1).map(({ status }) => status),
      change,
    ).toEqual(['clean', 'mutated']);
  }
});

test('a large copy that is only touched is unchanged, and a fix in it lands', async () => {
  const box = large({ one: { review: [{ sh: 'touch many/7/7.txt' }] }, two: fixing() });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 5 });
  expect(box.read('half.js')).toBe(FIXED);
});
