import { z } from 'zod';
import { type Settings, settingsSchema } from '../config/settings.ts';
import { reportSchema } from '../model/report-schema.ts';
import type { SchemaName } from './tool-names.ts';

const SETTINGS_HELP: Record<keyof Settings, string> = {
  $schema: 'Where an editor finds this schema. `lapping schema settings` prints it.',
  agents: "By name: a program that serves as an agent, or a vendor CLI's model and variables.",
  stages: 'The reviewers, in order. By default the rules, then each vendor CLI that is installed.',
  verifier: 'The agent that checks each finding against the code and the contract.',
  fixer: 'The agent that makes the fixes, or "me" to pause for your own edits.',
  builder: 'The agent that writes the code in `lapping build`.',
  tester: "The agent that tries to break a plan's risky steps.",
  build: 'Rounds, scores, blockers and branches for `lapping build`.',
  setup: 'The command that prepares a fresh checkout for the checks of a build.',
  checks: "The project's own commands. A fix that turns one red is rolled back.",
  guarded: 'Globs for more schemas and formats that a fix must not change unasked.',
  private: 'Globs for files that no agent is given and no run commits.',
  rules: 'Rules to add and to turn off.',
  allowSecretsIn: 'Globs that the secret scan passes over.',
  prompts: 'A file of prompt sections, relative to this one.',
  trailer: '"none", "LLM", or a line with {label} and {model}.',
  receipts: 'false: write no receipts to the git notes.',
  timeoutSeconds: 'The longest that one agent call may take.',
  maxReviewBytes: 'The most diff that one review call is given. A larger change goes in parts.',
  reserve: 'The share of each usage window to keep for yourself, as in "20%".',
  budget: 'The calls, tokens or minutes at which a run pauses.',
};

const describedSettings = z.strictObject(
  Object.fromEntries(
    settingsSchema.keyof().options.map((key) => [key, settingsSchema.shape[key].describe(SETTINGS_HELP[key])]),
  ),
);

const SCHEMAS: Record<SchemaName, { title: string; schema: z.ZodType }> = {
  settings: { title: 'lapping settings', schema: describedSettings },
  report: { title: 'lapping report', schema: reportSchema },
};

/** Described as input, an object that is not strict allows further keys, as a later release's report may have. */
export function jsonSchema(name: SchemaName): object {
  const { title, schema } = SCHEMAS[name];
  const described = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', override: allowShorthand });
  return { ...described, title, ...(name === 'settings' && { allowComments: true, allowTrailingCommas: true }) };
}

/** zod describes only what a `preprocess` leads to. Each of ours lets a string stand for that. */
function allowShorthand({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: Record<string, unknown> }): void {
  if (!(zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform)) return;
  const { description, ...full } = jsonSchema;
  for (const key of Object.keys(full)) delete jsonSchema[key];
  jsonSchema.anyOf = [{ type: 'string', minLength: 1 }, full];
}
