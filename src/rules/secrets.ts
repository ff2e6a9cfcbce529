import { changedLines } from '../diff/hunks.ts';
import { SECRET_RULE } from '../model/rule.ts';
import { docstringLines } from '../syntax/python/docstrings.ts';
import { describeSecret } from './describe-secret.ts';
import { hasOnlyStockAddresses } from './secret-shapes.ts';
import { lintForSecrets } from './secretlint.ts';
import { isWaivedAt, SECRETLINT_WAIVER, waiverComment } from './waivers.ts';

export const WAIVER_COMMENT = waiverComment(SECRET_RULE);

export interface ScannedFile {
  path: string;
  /** The whole new file, since a key can span lines. */
  text: string;
  /** Without one, every line counts as added. */
  patch?: string;
  /** Only the patch's hunks are known, and the other lines of `text` are blank. */
  isPartial?: boolean;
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
  return (await scanSecrets(files)).flatMap(({ isWaived, ...secret }) => (honourWaivers && isWaived ? [] : secret));
}

/** As `findSecrets`, with those that a comment excuses. */
export async function scanSecrets(files: readonly ScannedFile[]): Promise<(Secret & { isWaived: boolean })[]> {
  const secrets = [];
  for (const file of files) {
    const lines = file.text.split('\n');
    const added =
      file.patch === undefined
        ? lines.map((text, index) => ({ number: index + 1, text }))
        : changedLines(file.patch).filter(({ kind }) => kind === 'added');
    if (added.length === 0) continue;
    const kinds = new Map<number, string>();
    let documented: Set<number> | undefined;
    const isInDocstring = (line: number): boolean => {
      if (file.isPartial || !file.path.endsWith('.py')) return false;
      documented ??= docstringLines(file.text);
      return documented.has(line);
    };
    for (const { number, text } of added) {
      const around = { previous: lines[number - 2] ?? '', line: text, next: lines[number] ?? '' };
      const kind = describeSecret(file.path, around, () => isInDocstring(number));
      if (kind) kinds.set(number, kind);
    }
    const isAdded = new Set(added.map(({ number }) => number));
    const lint = async (text: string): Promise<[number, string][]> =>
      (await lintForSecrets(file.path, text)).flatMap(({ first, last, kind, isAddress }) => {
        let line = first;
        while (line <= last && !isAdded.has(line)) line++;
        return line > last || (isAddress && hasOnlyStockAddresses(lines[line - 1] ?? '')) ? [] : [[line, kind]];
      });
    // secretlint would count these as line ends, and git does not.
    const text = file.text.replace(/\r(?!\n)|[\u2028\u2029]/g, ' ');
    for (const [line, kind] of await lint(text)) kinds.set(line, kind);
    const unsilenced = text.includes(SECRETLINT_WAIVER) ? await lint(text.replaceAll(SECRETLINT_WAIVER, '')) : [];
    for (const [line, kind] of new Map([...kinds, ...unsilenced])) {
      const isWaived = !kinds.has(line) || isWaivedAt(lines, line, SECRET_RULE);
      secrets.push({ path: file.path, line, kind, lineText: lines[line - 1] ?? '', isWaived });
    }
  }
  return secrets;
}
