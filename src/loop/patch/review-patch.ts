import type { PatchFile } from '../../config/patch-file.ts';
import { renderContract } from '../../contract/render.ts';
import { netChange } from '../../diff/patch/net-change.ts';
import { readPatch } from '../../diff/patch/read-patch.ts';
import { sizeOf } from '../../diff/size.ts';
import type { Repository } from '../../git/repository.ts';
import { NOTHING_SET_ASIDE } from '../../model/change.ts';
import { type EventOf, JOURNAL_VERSION, type RunEvent } from '../../model/event.ts';
import { matchPaths } from '../../model/paths.ts';
import type { Plan } from '../../model/plan.ts';
import type { Report } from '../../model/report.ts';
import { forUnreviewedText, type RuleResults, type RuleSet } from '../../model/rule.ts';
import type { RunState } from '../../model/state.ts';
import { count, sha256 } from '../../model/text.ts';
import { buildReport } from '../../report/build-report.ts';
import { applyRules } from '../../rules/apply.ts';
import { maskWithin } from '../../rules/mask.ts';
import { scanSecrets } from '../../rules/secrets.ts';
import { reconcileHits } from '../../triage/rule-findings.ts';
import { fold, initialState } from '../fold/fold.ts';
import { secretsScanned } from '../steps/scan-secrets.ts';
import { decideVerdict } from '../verdict.ts';
import { type PatchText, type SortedPatch, sortPatch } from './sort-patch.ts';

/** No git object stands behind a patch. */
const NO_TREE = '';

export interface PatchReview {
  report: Report;
  state: RunState;
  /** Every file that was scanned, for a format that shows the code beside a finding. */
  texts: PatchText[];
}

export async function reviewPatch(
  { name, text }: PatchFile,
  plan: Plan,
  repository?: Repository,
): Promise<PatchReview> {
  const commits = readPatch(text, name);
  const sorted = await sortPatch(netChange(commits, name), plan, repository);
  const coverage = `${count(sorted.paths.length, 'file')}${commits.length > 1 ? ` of ${commits.length} commits` : ''} in ${name}`;
  const notes: string[] = [];
  // A shell's `$(...)` strips the last line end too, so this is no reason to refuse.
  if (text.startsWith('+', text.lastIndexOf('\n') + 1))
    notes.push('The patch stops in an added line that has no line end, so it may be cut off.');
  if (/^Merge: [0-9a-f]{7,} [0-9a-f]{7,}/m.test(text))
    notes.push('The patch names a merge, whose own changes `git log -p` leaves out. --range reads them.');
  return reviewSorted(sorted, plan, coverage, notes);
}

/** Runs the rules. Its events are folded in memory and never stored, so there is no run to name or resume. */
export async function reviewSorted(
  sorted: SortedPatch,
  plan: Plan,
  coverage: string,
  notes: readonly string[] = [],
): Promise<PatchReview> {
  const texts = [...sorted.files, ...sorted.unreviewedText];
  let state = initialState({ type: 'run-started', formatVersion: JOURNAL_VERSION, run: '', plan });
  const emit = (event: RunEvent): void => {
    state = fold(state, event);
  };

  emit(frozenEvent(sorted, coverage));
  if (plan.given) {
    const contract = await maskWithin(plan.given.contract);
    emit({ type: 'contract-settled', contract, source: plan.given.source, hash: sha256(renderContract(contract)) });
  }
  for (const note of notes) emit({ type: 'noted', note });
  const isAllowed = matchPaths(plan.allowSecretsIn, { anywhere: true });
  emit(secretsScanned(state, await scanSecrets(texts.filter(({ path }) => !isAllowed(path)))));
  if (plan.rules) {
    const results = await applyToPatch(sorted, plan.rules);
    emit({ type: 'rules-applied', ...reconcileHits(results, [], { isReview: true, canTriage: false }) });
  }
  emit({ type: 'run-stopped', ...decideVerdict(state) });
  return { report: { ...buildReport(state), run: null, coverage }, state, texts };
}

async function applyToPatch({ files, unreviewedText }: SortedPatch, rules: RuleSet): Promise<RuleResults> {
  const isRegular = ({ isLink }: PatchText): boolean => !isLink;
  const reviewed = await applyRules(files.filter(isRegular), rules);
  const others = await applyRules(unreviewedText.filter(isRegular), forUnreviewedText(rules));
  return { hits: [...reviewed.hits, ...others.hits], gaps: [...reviewed.gaps, ...others.gaps] };
}

function frozenEvent({ files, skipped, paths }: SortedPatch, coverage: string): EventOf<'frozen'> {
  const size = sizeOf(files);
  return {
    type: 'frozen',
    change: {
      mode: 'patch',
      base: null,
      baseName: '',
      commits: [],
      sketch: [],
      coverage,
      paths,
      skipped,
      files: files.map(({ path }) => path),
      isEmpty: paths.length === 0,
    },
    snapshot: {
      head: null,
      branch: null,
      headTree: NO_TREE,
      tree: NO_TREE,
      looseFixes: {},
      index: '',
      hooks: '',
      settings: '',
    },
    setAside: NOTHING_SET_ASIDE,
    tree: NO_TREE,
    unfixedTree: NO_TREE,
    isEdited: false,
    moves: [],
    sizes: { before: size, after: size },
  };
}
