import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/config/settings.ts';
import { building, HALVE } from '../build/support.ts';
import { BIN, Sandbox } from '../support/sandbox.ts';
import { fixing, GOAL, RUN, uncommitted } from '../support/scenario.ts';

const shipped = (name) => JSON.parse(readFileSync(join(BIN, `../schemas/${name}.schema.json`), 'utf8'));
const validator = (name) =>
  addFormats(new Ajv({ keywords: ['allowComments', 'allowTrailingCommas'] })).compile(shipped(name));

test.each(['settings', 'report'])('`lapping schema %s` prints the file that is shipped', async (name) => {
  expect(JSON.parse((await new Sandbox().spawn(['schema', name])).stdout)).toEqual(shipped(name));
});

test.each([
  [{}, true],
  [{ $schema: './lapping.schema.json', stages: ['rules', { agent: 'codex', rounds: 2 }] }, true],
  [{ checks: ['npm test', { run: 'make', paths: ['web/**'], when: 'final' }] }, true],
  [{ reserve: '20%', rules: { add: [{ id: 'no-debugger', pattern: 'debugger', files: '*.js' }] } }, true],
  [{ reserve: 0.2, build: { axes: ['qualité'], branchFor: 'always' } }, true],
  [{ stage: ['rules'] }, false],
  [{ stages: [] }, false],
  [{ stages: [3] }, false],
  [{ checks: [{ run: 'make', when: 'never' }] }, false],
  [{ agents: { mine: { command: 'node' } } }, false],
  [{ private: 'customers/**' }, false],
])('the settings schema agrees with lapping on %j', (settings, isValid) => {
  expect([validator('settings')(settings), settingsSchema.safeParse(settings).success]).toEqual([isValid, isValid]);
});

test('every setting is described, for an editor to show', () => {
  const { $schema, ...settings } = shipped('settings').properties;
  expect(Object.keys(settings).filter((key) => !settings[key].description)).toEqual([]);
});

test('the report schema takes real reports and keys of a later release, and refuses a wrong verdict', async () => {
  const isValid = validator('report');
  const reports = [
    await uncommitted(fixing()).lapping(RUN),
    await uncommitted({ ...fixing(), bug: fixing().review }).lapping(['review', '--panel', '--suggest', ...GOAL]),
    await building().lapping(HALVE),
    await uncommitted().lapping(['--base', 'nowhere']),
  ];
  expect(reports.map(({ verdict }) => verdict)).toEqual(['pass', 'findings', 'pass', 'error']);
  for (const report of reports) expect(isValid({ ...report, later: 1 }) || isValid.errors).toBe(true);
  expect(isValid({ ...reports[0], verdict: 'clean' })).toBe(false);
});
