import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { nearestTo } from '../model/nearest.ts';
import { withForwardSlashes } from '../model/paths.ts';
import { agentSettingsSchema, checkSchema, timeoutSchema } from '../model/plan.ts';
import { budgetSchema, reserveSchema } from './allowance.ts';
import { buildSettingsSchema } from './build-settings.ts';
import { addedRuleSchema, ruleSettingsSchema } from './rule-settings.ts';

const name = z.string().regex(/^\w[\w.-]*$/, 'expected a name of letters, digits, dots, dashes and underscores');
const globs = z.array(z.string().min(1).max(1000).transform(withForwardSlashes));

const stageSchema = z.strictObject({
  agent: name,
  rounds: z.number().int().min(1).max(20).optional(),
  optional: z.boolean().optional(),
});
export type StageSettings = z.infer<typeof stageSchema>;

const checkSettingsSchema = checkSchema.extend({
  paths: globs.optional(),
  cwd: z.string().transform(withForwardSlashes).optional(),
});

/** Lets a plain string stand for an object with that one key. */
function orString<Schema extends z.ZodType>(key: string, schema: Schema): z.ZodType<z.infer<Schema>> {
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), schema);
}

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  agents: z.record(name, agentSettingsSchema).optional(),
  stages: z.array(orString('agent', stageSchema)).min(1).optional(),
  verifier: name.optional(),
  fixer: name.optional(),
  builder: name.optional(),
  tester: name.optional(),
  build: buildSettingsSchema.optional(),
  setup: z.string().trim().min(1).optional(),
  checks: z.array(orString('run', checkSettingsSchema)).optional(),
  guarded: globs.optional(),
  private: globs.optional(),
  rules: ruleSettingsSchema.optional(),
  allowSecretsIn: globs.optional(),
  prompts: z.string().min(1).optional(),
  trailer: z
    .string()
    .regex(
      /^(none|LLM|[A-Za-z][\w-]*: [^\r\n]+)$/,
      'expected "none", "LLM" or a line such as "Reviewed-with: {label} {model}"',
    )
    .optional(),
  receipts: z.boolean().optional(),
  timeoutSeconds: timeoutSchema.optional(),
  maxReviewBytes: z.number().int().min(16_384).optional(),
  reserve: reserveSchema.optional(),
  budget: budgetSchema.optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

const NESTED_SCHEMAS: Record<string, z.ZodObject> = {
  agents: agentSettingsSchema,
  stages: stageSchema,
  checks: checkSchema,
  rules: ruleSettingsSchema,
  budget: budgetSchema,
  build: buildSettingsSchema,
  'rules.add': addedRuleSchema,
};

const MAX_TOKENS = 50_000;
// The parser recurses, and after a syntax error it can go deeper with every bracket that opens.
const MAX_BRACKETS = 1000;

function refuseIntricate(text: string, file: string): void {
  const scanner = createScanner(text, true);
  let [tokens, brackets] = [0, 0];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    if ('[{'.includes(text.charAt(scanner.getTokenOffset()))) brackets++;
    if (++tokens <= MAX_TOKENS && brackets <= MAX_BRACKETS) continue;
    throw new LappingError(
      `${file} holds more than the limit of ${brackets > MAX_BRACKETS ? `${MAX_BRACKETS} lists and objects` : `${MAX_TOKENS} JSON tokens`}.`,
      'Check that it is your settings file, and use globs in place of long lists.',
    );
  }
}

export function parseSettings(text: string, file: string): Settings {
  refuseIntricate(text, file);
  const at = (offset = 0): string => `${file}, line ${text.slice(0, offset).split('\n').length}`;
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [syntaxError] = errors;
  if (syntaxError) {
    const problem = printParseErrorCode(syntaxError.error)
      .replace(/(?<=.)[A-Z]/g, ' $&')
      .toLowerCase();
    throw new LappingError(
      `${at(syntaxError.offset)}: ${problem}.`,
      problem.includes('escape')
        ? 'In JSON a backslash is written twice, as in "\\\\.".'
        : 'Mend the JSON there. Comments and trailing commas are allowed.',
    );
  }
  if (!root) return {};
  const parsed = settingsSchema.safeParse(getNodeValue(root));
  if (parsed.success) return parsed.data;

  // A mistyped key also shows as a missing one, and is the cause of both.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const parents = (issue?.path ?? []).filter((part) => typeof part !== 'symbol');
  const unknown = issue?.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  if (unknown === undefined) {
    throw new LappingError(
      `${at(nearestNode(root, parents).offset)}: ${parents.length > 0 ? `"${parents.join('.')}"` : 'the file'} is not valid: ${issue?.message.replace(/(?<!\?)$/, '.')}`,
      'Mend it there; docs/settings.md describes each setting.',
    );
  }
  const path = [...parents, unknown];
  const schema = NESTED_SCHEMAS[parents.slice(0, 2).join('.')] ?? NESTED_SCHEMAS[String(parents[0])] ?? settingsSchema;
  const valid = Object.keys(schema.shape).filter((key) => key !== '$schema');
  // Beside a missing key, an unknown one most likely stands for it.
  const missing = issues.find(
    (other) =>
      other.code === 'invalid_type' &&
      other.path.slice(0, -1).join() === parents.join() &&
      !findNodeAtLocation(root, [...parents, String(other.path.at(-1))]),
  );
  const meant = missing?.path.at(-1)?.toString() ?? nearestTo(unknown, valid, { isForced: true });
  const node = nearestNode(root, path);
  throw new LappingError(
    `${at((node.parent ?? node).offset)}: "${path.join('.')}" is not a known setting. Did you mean "${meant}"?`,
    `Rename or remove it. The keys there are ${valid.join(', ')}; docs/settings.md describes each.`,
  );
}

function nearestNode(root: Node, path: (string | number)[]): Node {
  return path.length === 0 ? root : (findNodeAtLocation(root, path) ?? nearestNode(root, path.slice(0, -1)));
}
