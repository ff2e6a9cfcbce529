import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listIfPresent } from '../../src/process/files.ts';
import { recordChild, withChildRecords } from '../../src/process/orphans.ts';
import { Sandbox } from '../support/sandbox.ts';

test('sessions that overlap each record their own children, whichever ends first', async () => {
  const box = new Sandbox();
  function open(name) {
    let end = () => {};
    const ending = new Promise((resolve) => {
      end = resolve;
    });
    const session = withChildRecords(join(box.tmp, name), async () => {
      await ending;
      return recordChild().env.LAPPING_PROCESS;
    });
    return async () => {
      end();
      const token = await session;
      expect(listIfPresent(join(box.tmp, name))).toEqual([token]);
    };
  }
  const [endFirst, endSecond] = [open('first'), open('second')];
  await endFirst();
  const endThird = open('third');
  await endSecond();
  await endThird();
  expect(recordChild().env).toEqual({});
});
