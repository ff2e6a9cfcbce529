import { changedLines } from '../diff/hunks.ts';
import { isTestPath } from '../model/path-kinds.ts';
import { lintForSecrets } from './secretlint.ts';

export const SECRET_RULE = 'hardcoded-secret';
export const WAIVER_COMMENT = `lapping-allow ${SECRET_RULE}`;

export interface ScannedFile {
  path: string;
  /** The whole new file, since a key can span lines. */
  text: string;
  patch: string;
}

export interface Secret {
  path: string;
  line: number;
  /** What it looks like. Never the secret itself. */
  kind: string;
  lineText: string;
}

const SHAPES: [string, RegExp][] = [
  ['an AWS access key', /\b(?:AKIA|ASIA)(?![A-Z0-9]*EXAMPLE)[A-Z0-9]{16}\b/],
  ['a Stripe key', /\b[sr]k_live_[A-Za-z0-9]{20,}/],
];

const ASSIGNMENT =
  /(?:passw(?:or)?d|secret|api_?key|(?:access|secret|private)_?key|token)["']?\s*(?::\s*\w+\s*)?[:=]\s*["'`]([^"'`\s]{12,200})["'`]/i;
const PLACEHOLDER =
  /example|sample|dummy|fake|test|mock|change.?me|placeholder|redacted|your|xxx|\*\*\*|[<>{}$%]|^\w+:\/\/|^\.{0,2}\//i;

/** Likely secrets on added lines. With `honourWaivers` off, as for a fixer's lines, no comment excuses one. */
export async function findSecrets(
  files: readonly ScannedFile[],
  { honourWaivers }: { honourWaivers: boolean },
): Promise<Secret[]> {
  const secrets: Secret[] = [];
  for (const file of files) {
    const added = changedLines(file.patch).filter(({ kind }) => kind === 'added');
    if (added.length === 0) continue;
    const lines = file.text.split('\n');
    const kinds = new Map<number, string>();
    for (const { number, text } of added) {
      const kind = SHAPES.find(([, shape]) => shape.test(text))?.[0] ?? assignedSecret(file.path, text);
      if (kind) kinds.set(number, kind);
    }
    for (const { first, last, kind } of await lintForSecrets(
      file.path,
      honourWaivers ? file.text : file.text.replaceAll('secretlint-disable', ''),
    )) {
      const line = added.find(({ number }) => number >= first && number <= last)?.number;
      if (line !== undefined) kinds.set(line, kind);
    }
    for (const [line, kind] of kinds) {
      const [above = '', lineText = ''] = [lines[line - 2], lines[line - 1]];
      // A waiver on the line above counts only as a comment of its own, not as the tail of other code.
      const isWaived = lineText.includes(WAIVER_COMMENT) || above.replace(/^\W+/, '').startsWith(WAIVER_COMMENT);
      if (!(honourWaivers && isWaived)) secrets.push({ path: file.path, line, kind, lineText });
    }
  }
  return secrets;
}

/** Tests are full of made-up passwords, so there only the shapes of real keys count. */
function assignedSecret(path: string, line: string): string | undefined {
  const value = ASSIGNMENT.exec(line)?.[1];
  if (!value || isTestPath(path) || PLACEHOLDER.test(value)) return undefined;
  const looksRandom =
    /\d/.test(value) &&
    /[a-z]/i.test(value) &&
    new Set(value).size >= 8 &&
    !/^[a-z]+\d*([._-][a-z]*\d*)+$/i.test(value);
  return looksRandom ? 'a password or key written into the code' : undefined;
}
