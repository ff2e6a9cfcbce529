import { isBinary } from '../../diff/content.ts';
import { eachChangedLine } from '../../diff/hunks.ts';
import type { Repository } from '../../git/repository.ts';
import { Journal } from '../../journal/journal.ts';
import { listJournals } from '../../journal/runs.ts';
import { isRegularFile } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import type { Excerpt, ExcerptLine, Excerpts, Place } from '../../model/excerpt.ts';
import type { Finding } from '../../model/finding.ts';
import { isCredentialPath } from '../../model/path-kinds.ts';
import { SECRET_RULE } from '../../model/rule.ts';
import type { RunState } from '../../model/state.ts';
import { shorten, unique } from '../../model/text.ts';
import { isDistinctive } from '../../process/known-secrets.ts';
import { replaceSecretsWithin } from '../../rules/mask.ts';
import { assignedLiterals } from '../../rules/secret-literals.ts';
import { findSecrets } from '../../rules/secrets.ts';
import { FileLines } from '../../triage/file-lines.ts';
import { guardSecrets } from '../guard-secrets.ts';
import { Run } from '../run.ts';

const CONTEXT_LINES = 3;
const MAX_MARKED_LINES = 14;
const LONGEST_LINE = 240;
// A file is searched for secrets whole, so these bound the time that a page takes.
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_TOTAL_BYTES = 8 * MAX_FILE_BYTES;

const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY/;
const KEY_ENDS = /-----END [A-Z ]*PRIVATE KEY/;

/** A file's text, and the findings whose line numbers count in it. */
export interface ExcerptSource {
  path: string;
  text: string;
  findings: readonly Pick<Finding, 'id' | 'line' | 'endLine' | 'rule'>[];
  /** Lines to withhold, beyond those of its findings and those that look like a secret. */
  secretLines?: readonly number[];
}

/** Reads nothing. Give it all the files at once: what one shows to be a secret is masked in the others too. */
export async function excerptsFrom(sources: readonly ExcerptSource[]): Promise<Map<string, Excerpt>> {
  const masked = await replaceSecretsWithin(
    sources.map(({ text }) => text),
    // Line by line, so that the numbers hold after a secret of several lines.
    (secret) => secret.replace(/[^\n]+/g, '[secret]'),
  );
  const withheld = new Set<string>();
  for (const source of sources) for (const line of await linesToWithhold(source)) withheld.add(line.trim());
  withheld.delete('');
  // The mask leaves a short password alone where it is not assigned, lest it garble ordinary words.
  const passwords = unique([...withheld].flatMap((line) => assignedLiterals(line).map(({ value }) => value)));
  const shortPasswords = passwords.filter((password) => !isDistinctive(password));
  const isWithheld = (line = ''): boolean =>
    withheld.has(line.trim()) || shortPasswords.some((password) => line.includes(password));

  return new Map(
    sources.flatMap(({ path, text, findings }, index) => {
      if (isCredentialPath(path)) return [];
      const [original, shown] = [linesOf(text), linesOf(masked[index] ?? '')];
      const textAt = (number: number): string | null =>
        isWithheld(original[number - 1]) ? null : shorten(shown[number - 1] ?? '', LONGEST_LINE);
      return findings
        .filter(({ line }) => original[line - 1] !== undefined)
        .map(({ id, line, endLine = line }): [string, Excerpt] => {
          const lastMarked = Math.max(line, endLine);
          const first = Math.max(1, line - CONTEXT_LINES);
          const last = Math.min(lastMarked + CONTEXT_LINES, line + MAX_MARKED_LINES - 1, original.length);
          const numbers = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
          return [
            id,
            numbers.map((number) => ({
              number,
              text: textAt(number),
              isMarked: number >= line && number <= lastMarked,
            })),
          ];
        });
    }),
  );
}

/** For a patch, whose `text` is known only within its hunks. No line outside them is shown. */
export async function excerptsOfPatch(
  files: readonly { path: string; text: string; patch: string }[],
  findings: readonly (ExcerptSource['findings'][number] & { file: string })[],
): Promise<Excerpts> {
  const sources = files
    .map((file) => ({ ...file, findings: findings.filter((finding) => finding.file === file.path) }))
    .filter((source) => source.findings.length > 0 && source.text.length <= MAX_FILE_BYTES);
  const excerpts = await excerptsFrom(sources);
  for (const source of sources) {
    const hunks = [...source.patch.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))?/gm)];
    const isKnown = ({ number }: ExcerptLine): boolean =>
      hunks.some(([, start, length = 1]) => number >= Number(start) && number < Number(start) + Number(length));
    for (const { id } of source.findings) {
      const excerpt = excerpts.get(id);
      if (excerpt) excerpts.set(id, excerpt.filter(isKnown));
    }
  }
  return excerpts;
}

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Waived ones too: a waiver lets a run go on, and is no leave to publish the line. */
async function linesToWithhold({ path, text, findings, secretLines = [] }: ExcerptSource): Promise<string[]> {
  const lines = linesOf(text);
  const scanned = await findSecrets([{ path, text }], { honourWaivers: false });
  const reported = findings.filter(({ rule }) => rule === SECRET_RULE);
  let isInKey = false;
  const keyLines = lines.filter((line, index) => {
    // Code that merely names the marker has no key after it.
    const begins = KEY_BEGINS.test(line) && lines.slice(index, index + 200).some((later) => KEY_ENDS.test(later));
    const belongs = isInKey || begins;
    isInKey = belongs && !KEY_ENDS.test(line);
    return belongs;
  });
  return [
    ...[...scanned.map(({ line }) => line), ...secretLines].flatMap((line) => lines[line - 1] ?? []),
    ...reported.flatMap(({ line, endLine = line }) => lines.slice(line - 1, endLine)),
    ...keyLines,
  ];
}

/** The code beside each finding of a run, from the trees that it keeps. */
export async function readExcerpts(repository: Repository, state: RunState): Promise<Excerpts> {
  if (state.findings.length === 0) return new Map();
  const excerpts = await lookInto(repository, state, async (run) => {
    await guardSecrets(run);
    return excerptsFrom(await findSources(run));
  });
  return excerpts ?? new Map();
}

/** A line that a filter by the change's added lines lets through. */
export function findAddedLine(repository: Repository, state: RunState): Promise<Place | undefined> {
  return lookInto(repository, state, async (run) => {
    for (const { path, patch } of (await run.reviewable()).files)
      for (const { kind, number } of eachChangedLine(patch)) if (kind === 'added') return { file: path, line: number };
    return undefined;
  });
}

/** Undefined when the run or its objects are gone, which must not cost the report. */
async function lookInto<Result>(
  repository: Repository,
  state: RunState,
  read: (run: Run) => Promise<Result>,
): Promise<Result | undefined> {
  const journal = listJournals(repository.gitDir).find(({ run }) => run === state.run);
  if (!state.frozen || !(journal instanceof Journal)) return undefined;
  try {
    return await read(new Run(repository, journal, state, { signal: new AbortController().signal, observe: () => {} }));
  } catch (error) {
    if (error instanceof LappingError) return undefined;
    throw error;
  }
}

/** Each finding goes with the version of its file in which its line still has the hash that it had when it was raised. */
async function findSources(run: Run): Promise<ExcerptSource[]> {
  const { isPrivate, isExcluded } = run.reviewFilter();
  const findings = run.state.findings.filter(({ file, anchor }) => anchor && !isPrivate(file) && !isExcluded(file));
  const versions = await readVersions(run, unique(findings.map(({ file }) => file)));
  for (const finding of findings) {
    const { file, line, anchor, code, standing } = finding;
    const matching = versions.filter(({ path, lines }) => path === file && lines.hashes[line - 1] === anchor);
    // A fix can leave the line itself alone, so a fixed finding takes the earliest version.
    if (standing.status !== 'fixed') matching.reverse();
    const exact = matching.find(({ lines }) => code && lines.hashOf(line - 1 + code.offset, code.length) === code.hash);
    (exact ?? matching[0])?.findings.push(finding);
  }
  // A line that was reported as a secret is withheld wherever it has moved to.
  const secrets = new Set(findings.flatMap(({ rule, anchor }) => (rule === SECRET_RULE ? anchor : [])));
  return versions.map((version) => ({
    ...version,
    secretLines: version.lines.hashes.flatMap((hash, index) => (secrets.has(hash) ? index + 1 : [])),
  }));
}

interface Version {
  path: string;
  text: string;
  lines: FileLines;
  findings: Finding[];
}

/** Each file's different texts over the run, the earliest first. */
async function readVersions({ state, frozen, store }: Run, paths: readonly string[]): Promise<Version[]> {
  const reviewed = state.stages.flatMap(({ rounds }) => rounds.map(({ tree }) => tree));
  const blobs = new Map<string, { path: string; id: string }>();
  for (const tree of unique([frozen.unfixedTree, ...reviewed, frozen.tree])) {
    const entries = await store.entries(tree).catch(() => undefined);
    for (const path of paths) {
      const entry = entries?.get(path);
      if (entry && isRegularFile(entry)) blobs.set(`${entry.id} ${path}`, { path, id: entry.id });
    }
  }
  // A missing object has no size, and so does not fit.
  const sizes = await store.sizes([...blobs.values()].map(({ id }) => id));
  let room = MAX_TOTAL_BYTES;
  const fitting = [...blobs.values()].filter(({ id }) => {
    const size = sizes.get(id) ?? Number.NaN;
    const fits = size <= Math.min(room, MAX_FILE_BYTES);
    if (fits) room -= size;
    return fits;
  });
  const contents = await store.readMany(fitting.map(({ id }) => id));
  return fitting.flatMap(({ path, id }) => {
    const content = contents.get(id);
    if (!content || isBinary(content)) return [];
    const text = content.toString('utf8');
    return { path, text, lines: new FileLines(text), findings: [] };
  });
}
