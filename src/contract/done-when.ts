import type { Contract } from '../model/contract.ts';
import { LappingError } from '../model/error.ts';
import { withForwardSlashes } from '../model/paths.ts';
import { type Check, checkSchema } from '../model/plan.ts';

const QUOTED_COMMAND = /`\$ ([^`]+)`(.*)/s;
const OPTION = /^(when|cwd|folder|paths?|time-?out(?:seconds)?)\s*[:=]\s*(.*)$/is;
const SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };

export function commandInItem(item: string): string | undefined {
  return QUOTED_COMMAND.exec(item)?.[1]?.trim() ?? /^\$ +(\S.*)$/.exec(item)?.[1];
}

/** The Done when items that are run as checks. */
export function checksIn(contract: Contract): Check[] {
  return contract.doneWhen.flatMap((item) => {
    const run = commandInItem(item);
    if (run === undefined) return [];
    const parsed = checkSchema.safeParse({ run, ...optionsIn(QUOTED_COMMAND.exec(item)?.[2] ?? '') });
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    throw new LappingError(
      `Under Done when, the option "${String(issue?.path[0])}" of \`${run}\` is not valid: ${issue?.message}.`,
      'Write options like this: `$ make e2e` (when: final, cwd: web, paths: web/** api/**, timeout: 20m).',
    );
  });
}

/** From brackets after the command. Anything else in them is prose. */
function optionsIn(rest: string): Record<string, unknown> {
  const options: Record<string, unknown> = {};
  const lastOpener = rest.lastIndexOf('(', /\w\W*$/.exec(rest)?.index);
  const inBrackets = /^\(([^()]*)\)\W*$/.exec(rest.slice(lastOpener))?.[1] ?? '';
  for (const part of inBrackets.replaceAll('`', '').split(/[,;]\s*(?=[\w-]+\s*[:=]|(?:final|each)\s*(?:[,;]|$))/i)) {
    const [, name = '', value = ''] = OPTION.exec(part.trim().replace(/^(final|each)$/i, 'when: $1')) ?? [];
    const key = name.toLowerCase();
    if (key === 'when') options.when = value.toLowerCase();
    else if (key === 'cwd' || key === 'folder') options.cwd = withForwardSlashes(value);
    else if (key.startsWith('path')) options.paths = value.split(/,?\s+/).map(withForwardSlashes);
    else if (key) options.timeoutSeconds = toSeconds(value);
  }
  return options;
}

function toSeconds(text: string): number {
  const [, amount, unit = ''] = /^([\d.]+) *(?:([smh])(?:ec|econd|in|inute|our)?s?)?$/i.exec(text) ?? [];
  return Number(amount) * (SECONDS[unit.toLowerCase()] ?? 1);
}
