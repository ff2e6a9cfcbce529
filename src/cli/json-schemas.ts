import { z } from 'zod';
import { settingsSchema } from '../config/settings.ts';
import { reportSchema } from '../model/report-schema.ts';
import type { SchemaName } from './tool-names.ts';

const SCHEMAS: Record<SchemaName, { title: string; schema: z.ZodType }> = {
  settings: { title: 'lapping settings', schema: settingsSchema },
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
