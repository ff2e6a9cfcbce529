import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { agentSettingsSchema, checkSchema, timeoutSchema } from '../model/plan.ts';

const name = z.string().regex(/^\w[\w.-]*$/, 'expected a name of letters, digits, dots, dashes and underscores');
const globs = z.array(z.string().min(1));

const stageSchema = z.strictObject({
  agent: name,
  rounds: z.number().int().min(1).max(20).optional(),
  optional: z.boolean().optional(),
});
export type StageSettings = z.infer<typeof stageSchema>;

/** Lets a plain string stand for an object with that one key. */
function orString<Schema extends z.ZodType>(key: string, schema: Schema): z.ZodType<z.infer<Schema>> {
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), schema);
}

const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  agents: z.record(name, agentSettingsSchema).optional(),
  stages: z.array(orString('agent', stageSchema)).min(1).optional(),
  verifier: name.optional(),
  fixer: name.optional(),
  builder: name.optional(),
  checks: z.array(orString('run', checkSchema)).optional(),
  private: globs.optional(),
  allowSecretsIn: globs.optional(),
  prompts: z.string().min(1).optional(),
  trailer: z
    .string()
    .regex(
      /^(none|LLM|[A-Za-z][\w-]*: [^\r\n]+)$/,
      'expected "none", "LLM" or a line such as "Reviewed-with: {label} {model}"',
    )
    .optional(),
  timeoutSeconds: timeoutSchema.optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

export function parseSettings(text: string, file: string): Settings {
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
      'Mend the JSON there. Comments and trailing commas are allowed.',
    );
  }
  if (!root) return {};
  const parsed = settingsSchema.safeParse(getNodeValue(root));
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues;
  const unknownKey = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const path = [...(issue?.path ?? []), ...unknownKey].filter((part) => typeof part !== 'symbol');
  const problem = unknownKey.length > 0 ? 'is not a known setting' : `is not valid: ${issue?.message}`;
  throw new LappingError(
    `${at(nearestNode(root, path).offset)}: ${path.length > 0 ? `"${path.join('.')}"` : 'the file'} ${problem}.`,
    `Mend it there. The settings are ${Object.keys(settingsSchema.shape).slice(1).join(', ')}; docs/settings.md describes each.`,
  );
}

function nearestNode(root: Node, path: (string | number)[]): Node {
  return path.length === 0 ? root : (findNodeAtLocation(root, path) ?? nearestNode(root, path.slice(0, -1)));
}
