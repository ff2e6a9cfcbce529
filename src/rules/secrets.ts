import { changedLines } from '../diff/hunks.ts';
import { SECRET_RULE } from '../model/rule.ts';
import { describeSecret } from './secret-shapes.ts';
import { lintForSecrets } from './secretlint.ts';

export const WAIVER_COMMENT = `lapping-allow ${SECRET_RULE}`;

export interface ScannedFile {
  path: string;
  /** The whole new file, since a key can span lines. */
  text: string;
  /** Without one, every line counts as added. */
  patch?: string;
}

export interface Secret {
  path: string;
  line: number;
  /** What it looks like. Never the secret itself. */
  kind: string;
  lineText: string;
}

/** Likely secrets on added lines. With `honourWaivers` off, as for a fixer's lines, no comment excuses one. */
export async function findSecrets(
  files: readonly ScannedFile[],
  { honourWaivers }: { honourWaivers: boolean },
): Promise<Secret[]> {
  const secrets: Secret[] = [];
  for (const file of files) {
    const lines = file.text.split('\n');
    const added =
      file.patch === undefined
        ? lines.map((text, index) => ({ number: index + 1, text }))
        : changedLines(file.patch).filter(({ kind }) => kind === 'added');
    if (added.length === 0) continue;
    const kinds = new Map<number, string>();
    for (const { number, text } of added) {
      const kind = describeSecret(file.path, text, lines[number] ?? '');
      if (kind) kinds.set(number, kind);
    }
    // secretlint would count these as line ends, and git does not.
    const text = file.text.replace(/\r(?!\n)|[\u2028\u2029]/g, ' ');
    for (const { first, last, kind } of await lintForSecrets(
      file.path,
      honourWaivers ? text : text.replaceAll('secretlint-disable', ''),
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
