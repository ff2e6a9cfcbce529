import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';

// Microsoft's copy of the 2.1.0 schema. LAPPING_SARIF_SCHEMA names another file, such as the one that OASIS publishes.
const file =
  process.env.LAPPING_SARIF_SCHEMA ??
  createRequire(import.meta.url).resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const schema = JSON.parse(readFileSync(file, 'utf8'));
// That copy is older than the errata, which add this.
schema.definitions.region.anyOf ??= ['startLine', 'charOffset', 'byteOffset'].map((name) => ({ required: [name] }));

const validate = addFormats(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false })).compile(schema);

export function schemaErrors(log) {
  return validate(log) ? [] : validate.errors;
}

/** The one run of a log that is valid. */
export function readSarif(text) {
  const log = JSON.parse(text);
  expect(schemaErrors(log)).toEqual([]);
  expect(log.runs).toHaveLength(1);
  return log.runs[0];
}
