import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { eventSchema } from '../../src/model/event.ts';
import { fixing, RUN, uncommitted } from '../support/scenario.ts';
import { damagedOrNoise, reshaped, runs, unlessRefused } from './support.ts';

test("a real run's journal reads as its first events when cut, and as events or a refusal when damaged", async () => {
  const box = uncommitted(fixing());
  const { run } = await box.lapping(RUN);
  const directory = box.path(`.git/lapping/runs/${run}`);
  const file = join(directory, 'journal.jsonl');
  const whole = box.read(file, null);
  const read = (content) => {
    box.write({ [file]: content });
    return new Journal(run, directory).read();
  };
  const events = read(whole);
  expect(events.at(-1)).toMatchObject({ type: 'run-stopped', verdict: 'pass' });

  fc.assert(
    fc.property(fc.noBias(fc.nat(whole.length)), (length) => {
      const start = whole.subarray(0, length);
      expect(read(start)).toEqual(events.slice(0, start.toString().split('\n').length - 1));
    }),
    runs(100),
  );
  const withOtherShape = reshaped(events).map((all) =>
    [all]
      .flat()
      .map((event) => `${JSON.stringify(event)}\n`)
      .join(''),
  );
  fc.assert(
    fc.property(fc.oneof(damagedOrNoise(whole.toString()), withOtherShape, fc.uint8Array()), (content) => {
      for (const event of unlessRefused(() => read(content)) ?? [])
        expect(eventSchema.safeParse(event).success).toBe(true);
    }),
    runs(600),
  );
});
