import { FILE_MODES } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import { PatchLines, REMAKE_PATCH } from './lines.ts';
import { insideRoot, NO_FILE, pathInPair, pathOfSides, readName } from './names.ts';
import { type PatchHunk, readHunks } from './read-hunks.ts';

const GIT_HEADER = 'diff --git ';
const EXTENDED_HEADER =
  /^((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.+)$/s;
const BINARY_NOTICE = /^Binary files (.+ and .+) differ$/;
const NOT_COMPARED =
  /^(Only in .+: |Common subdirectories: |File .+ is an? [a-z ]+ while file |(Files|Symbolic links) .+ differ$)/;
const EMPTY_BLOB = /^(e69d|473a)/;
const EPOCH = /\t(1970-01-01|1969-12-31) /;

/** What a patch does to one file. */
export interface FileSection {
  path: string;
  /** Where a renamed or copied file comes from. */
  source?: { path: string; isCopy: boolean };
  isNew: boolean;
  isDeleted: boolean;
  isBinary?: boolean;
  mode?: string;
  /** Abbreviated. They show whether two patches follow each other. */
  ids?: { before: string; after: string };
  hunks: PatchHunk[];
}

/** The files of each commit in a patch, a mail or a series. What cannot be read whole is refused, never passed over. */
export function readPatch(text: string, name: string): FileSection[][] {
  const lines = new PatchLines(text, name);
  const commits: FileSection[][] = [[]];
  let omission: LappingError | undefined;
  for (let line = lines.peekHeader(); line !== undefined; line = lines.peekHeader()) {
    const section = readSection(lines, line);
    if (section) {
      commits.at(-1)?.push({ ...section, path: insideRoot(section.path) });
      continue;
    }
    refuseUnreadable(lines, line);
    if (NOT_COMPARED.test(line))
      omission ??= lines.refusal(
        'diff names a file or folder here and leaves out its content',
        'Make it again with `diff -ruN`, or with `git diff --no-index`.',
      );
    if (/^(From|commit) [0-9a-f]{7}|^[0-9a-f]{7,64} /.test(line)) commits.push([]);
    lines.take();
  }
  // In a commit's message those words are prose.
  if (omission && commits.length === 1) throw omission;
  const found = commits.filter((sections) => sections.length > 0);
  if (found.length > 0 || text.trim() === '') return found;
  throw new LappingError(`${name} holds no unified diff.`, REMAKE_PATCH);
}

function refuseUnreadable(lines: PatchLines, line: string): void {
  if (/^(diff --(cc|combined) |@@@+ -|\* Unmerged path )/.test(line)) {
    throw lines.refusal(
      'this is the combined diff of a merge, which does not say what was added',
      'Compare with one parent, as `git diff HEAD` and `git show --first-parent` do.',
    );
  }
  if (/^Content-Transfer-Encoding: *(quoted-printable|base64)/i.test(line))
    throw lines.refusal(
      'this mail is encoded',
      'Decode it with `git mailinfo message patch <MAIL`, and review that patch.',
    );
  if (/^@@ -\d/.test(line)) throw lines.refusal('this hunk has no file header before it');
  if (line === '*'.repeat(15) && /^\*\*\* \d/.test(lines.peek(1) ?? ''))
    throw lines.refusal('this is a context diff, not a unified one');
  if (lines.peek(1) === undefined && /^(diff( -| ?$)|--- \S)/.test(line))
    throw lines.refusal("a file's header is not whole, so the patch is cut off");
}

function readSection(lines: PatchLines, line: string): FileSection | undefined {
  if (line.startsWith(GIT_HEADER)) return readGitSection(lines);
  if (isAtSides(lines)) return readPlainSection(lines);
  const binaries = BINARY_NOTICE.exec(line)?.[1];
  const submodule = /^Submodule (.+) [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}( \(.*\))?:?$/.exec(line)?.[1];
  const path = binaries === undefined ? submodule : pathOfBinaries(binaries);
  if (path === undefined) return undefined;
  lines.take();
  const kind = submodule ? { mode: FILE_MODES.submodule } : { isBinary: true };
  return { path, isNew: false, isDeleted: false, hunks: [], ...kind };
}

function pathOfBinaries(pair: string): string {
  const [old = '', ...rest] = pair.split(' and ');
  return pathInPair(pair, ' and ') ?? pathOfSides(readName(old), readName(rest.join(' and ')));
}

function isAtSides(lines: PatchLines): boolean {
  return lines.peek()?.startsWith('--- ') === true && lines.peek(1)?.startsWith('+++ ') === true;
}

function readPlainSection(lines: PatchLines): FileSection {
  const [old = '', now = ''] = [lines.take()?.slice(4), lines.take()?.slice(4)];
  const hunks = readHunks(lines);
  // `diff -N` dates a missing file to 1970, and so do some build systems a real one.
  const isAbsent = (side: string, sign: string): boolean =>
    readName(side) === NO_FILE ||
    (EPOCH.test(side) && hunks.every((hunk) => hunk.oldStart === 1 && hunk.lines.every((each) => each.sign === sign)));
  const path = pathOfSides(readName(old), readName(now));
  return { path, isNew: isAbsent(old, '+'), isDeleted: isAbsent(now, '-'), hunks };
}

function readGitSection(lines: PatchLines): FileSection {
  const pair = lines.take()?.slice(GIT_HEADER.length) ?? '';
  const headers = new Map<string, string>();
  for (
    let match = EXTENDED_HEADER.exec(lines.peekHeader() ?? '');
    match;
    match = EXTENDED_HEADER.exec(lines.peekHeader() ?? '')
  ) {
    headers.set(match[1] ?? '', match[2] ?? '');
    lines.take();
  }
  const [, before, after, sameMode] = /^([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?$/.exec(headers.get('index') ?? '') ?? [];
  const [from, to] = ['from', 'to'].map((end) => headers.get(`rename ${end}`) ?? headers.get(`copy ${end}`));
  const binaries = BINARY_NOTICE.exec(lines.peekHeader() ?? '')?.[1];
  const isBinary = binaries !== undefined || lines.peekHeader() === 'GIT binary patch';
  if (isBinary) lines.take();
  const plain = !isBinary && isAtSides(lines) ? readPlainSection(lines) : undefined;

  const isNew = headers.has('new file mode');
  const isDeleted = headers.has('deleted file mode');
  const needsNoHunk =
    after === undefined
      ? headers.has('new mode') || (to !== undefined && (headers.get('similarity index') ?? '100%') === '100%')
      : isDeleted || (isNew && EMPTY_BLOB.test(after));
  const path =
    to === undefined ? (pathInPair(pair) ?? plain?.path ?? (binaries && pathOfBinaries(binaries))) : readName(to);
  if (!path || !(plain || isBinary || needsNoHunk))
    throw lines.refusal("a file's header has no hunk after it, so the patch is cut off or damaged");
  return {
    path,
    source: from === undefined ? undefined : { path: insideRoot(readName(from)), isCopy: headers.has('copy from') },
    isNew: isNew || plain?.isNew === true,
    isDeleted: isDeleted || plain?.isDeleted === true,
    isBinary,
    mode: headers.get('new mode') ?? headers.get('new file mode') ?? headers.get('deleted file mode') ?? sameMode,
    ids: before === undefined || after === undefined ? undefined : { before, after },
    hunks: plain?.hunks ?? [],
  };
}
