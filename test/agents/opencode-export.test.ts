import { expect, test } from 'vitest';
import { checkExport } from '../../src/agents/opencode/stream.ts';

const step = {
  role: 'assistant',
  agent: 'lapping-review',
  providerID: 'deepseek',
  modelID: 'deepseek-flash',
  variant: 'high',
};
const check = (...messages) =>
  checkExport(
    JSON.stringify({ messages: messages.map((info) => ({ info })) }),
    { model: { id: 'deepseek/deepseek-flash' } },
    { name: 'lapping-review' },
  );

test('only the steps after the last user message are this round', () => {
  expect(check({ role: 'user' }, { ...step, agent: 'build' }, { role: 'user' }, step, step)).toBeUndefined();
  expect(check({ role: 'user' }, step, { role: 'user' })).toMatchObject({ cause: 'unsafe' });
});

test.each([{ agent: 'build' }, { providerID: 'opencode' }, { modelID: 'other' }, { variant: undefined }])(
  'a step with %o fails the round',
  (difference) => {
    expect(check({ role: 'user' }, { ...step, ...difference }, step)).toMatchObject({ cause: 'unsafe' });
  },
);
