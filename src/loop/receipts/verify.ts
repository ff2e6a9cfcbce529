import { branchTips } from '../../git/branches.ts';
import { commonAncestor, listCommits } from '../../git/commit-list.ts';
import { fingerprintPairs } from '../../git/fingerprints.ts';
import { listNotes, notesTip, readNotes } from '../../git/notes.ts';
import type { Stretch } from '../../git/pushed.ts';
import { headCommit, type Repository } from '../../git/repository.ts';
import { heldReceipts } from '../../journal/held-receipts.ts';
import type { CommitCoverage, Coverage, Judgement, Leniency } from '../../model/coverage.ts';
import { isMerge, linesOfNote, type NoteLine, parseNoteLine } from '../../model/receipt.ts';
import { isPlainWord } from '../../model/shell-words.ts';
import { abbreviate, shortCommit } from '../../model/short-ids.ts';
import { unique } from '../../model/text.ts';
import { buildCoverage, isClosedByRun, reportCommit } from '../../report/coverage.ts';
import { judgeCommits } from '../../triage/receipts.ts';

/** Far more than lapping writes. What lies beyond reads as damaged. */
const MAX_NOTE_BYTES = 2 * 1024 * 1024;

const NO_COMMIT = '';

type Notes = Map<string, NoteLine[]>;

/** Checks commits against the receipts in the notes. It writes nothing, and calls no model. */
export async function verifyStretches(
  opened: Repository,
  range: string,
  stretches: readonly Stretch[],
  leniency: Leniency,
): Promise<Coverage> {
  // A replacement is not what gets pushed.
  const repository = { ...opened, git: opened.git.with({ GIT_NO_REPLACE_OBJECTS: '1' }) };
  const { git } = repository;
  const files = stretches.length > 0 ? await listNotes(git, await notesTip(git)) : [];
  const parse = async (chosen: typeof files): Promise<Notes> => {
    const notes = await readNotes(git, chosen, MAX_NOTE_BYTES);
    return new Map([...notes].map(([object, note]) => [object, parseNote(note)]));
  };
  const held = heldReceipts(repository.gitDir);
  const hasReceipts = files.length > 0 || held.length > 0;
  let allNotes: Notes | undefined;
  const reports = new Map<string, CommitCoverage>();
  for (const stretch of stretches) {
    const commits = await listCommits(repository, [stretch.tip, '--not', ...stretch.known]);
    const ids = new Set(commits.map(({ id }) => id));
    // Commits that stand as they were finished need only their own notes, and no file's content.
    const plain = commits.map((commit) => ({ ...commit, fingerprints: [] }));
    let judged = judgeCommits(plain, await parse(files.filter(({ object }) => ids.has(object))), leniency);
    if (hasReceipts && judged.some(({ gap }) => gap)) {
      allNotes ??= (await parse(files)).set(NO_COMMIT, held);
      const single = commits.filter((commit) => !isMerge(commit));
      const changes = await fingerprintPairs(git, single);
      const prints = new Map(single.map(({ id }, index) => [id, changes[index]?.fingerprints]));
      const known = commits.map((commit) => ({ ...commit, fingerprints: prints.get(commit.id) ?? [] }));
      judged = judgeCommits(known, allNotes, leniency);
    }
    const command = await closingCommand(repository, stretch, judged);
    for (const judgement of judged) {
      const { id } = judgement.commit;
      // One ref may take a commit along with its fix, and another without.
      if (reports.get(id)?.covered !== false) reports.set(id, reportCommit(judgement, command));
    }
  }
  return buildCoverage(range, [...reports.values()], { hasNotes: hasReceipts });
}

function parseNote(note: string): NoteLine[] {
  const lines = linesOfNote(note).map(parseNoteLine);
  return lines.length > 0 ? lines : ['damaged'];
}

async function closingCommand(
  repository: Repository,
  { tip, name }: Stretch,
  judged: readonly Judgement[],
): Promise<string | null> {
  const base = await baseForGaps(repository, judged);
  if (!base) return null;
  const finish = `lapping finish --range ${abbreviate(base)}..HEAD`;
  if ((await headCommit(repository)) === tip) return finish;
  if (isPlainWord(name) && (await branchTips(repository)).get(name) === tip) return `git checkout ${name} && ${finish}`;
  // On a detached HEAD, the commit of a fix would be left behind.
  return `git checkout -b finish-${shortCommit(tip)} ${abbreviate(tip)} && ${finish}`;
}

/** Where one run has to start to take in every gap. */
async function baseForGaps(repository: Repository, judged: readonly Judgement[]): Promise<string | null | undefined> {
  const first = judged.findIndex(isClosedByRun);
  if (first < 0) return undefined;
  // From any earlier commit, what a merge brought in would be reviewed too, and what it dropped would not show.
  const inRange = new Set(judged.map(({ commit }) => commit.id));
  const mergedIn = judged.slice(first).flatMap(({ commit }) => commit.parents.slice(1));
  const outside = mergedIn.findLast((parent) => !inRange.has(parent));
  if (outside) return outside;
  const gaps = judged.filter(isClosedByRun).map(({ commit }) => commit);
  const ids = new Set(gaps.map(({ id }) => id));
  const starts = unique(gaps.flatMap(({ parents: [parent] }) => (parent && !ids.has(parent) ? parent : [])));
  return starts.length > 1 ? commonAncestor(repository, starts) : starts[0];
}
