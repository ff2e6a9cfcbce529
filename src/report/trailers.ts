import { openUnit } from '../model/build-state.ts';
import type { Credit } from '../model/finding.ts';
import { findingsWithIds, type RunState, uncommittedFindings } from '../model/state.ts';
import { plainLine, unique } from '../model/text.ts';

/** For the reviewers whose findings changed code that is not committed yet, in stage order. */
export function pendingTrailers(state: RunState): string[] {
  const { trailer: style, stages } = state.plan;
  if (style === 'none') return [];
  if (state.plan.build) return unique(buildCredits(state).map((credit) => plainLine(formatTrailer(credit, style))));
  const credits = uncommittedFindings(state).flatMap((finding) => finding.credits);
  const ordered = stages.flatMap(({ name }) => credits.filter(({ stage }) => stage === name));
  return unique(ordered.map((credit) => plainLine(formatTrailer(credit, style))));
}

/** The builder, and whoever raised a finding that its uncommitted work answers. */
function buildCredits(state: RunState): Credit[] {
  const unit = openUnit(state);
  if (!unit || unit.outcome === 'abandoned') return [];
  return state.fixes.flatMap(({ round: number, isCommitted }) => {
    const round = unit.rounds[number - 1];
    if (!round || isCommitted) return [];
    const ids = round.answers.flatMap(({ id, stance }) => (stance === 'declined' ? [] : id));
    const raisers = findingsWithIds(state, ids).flatMap(({ rule, credits }) => (rule ? [] : credits));
    return [round.builder, ...raisers];
  });
}

function formatTrailer({ label, model }: Credit, style: string | undefined): string {
  if (style === 'LLM') return 'Assisted-by: LLM';
  if (style === undefined) return `Assisted-by: ${label}${model === undefined ? '' : `:${model}`}`;
  return style.replace(/\{(label|model)\}/g, (_, name) => (name === 'label' ? label : (model ?? 'unknown')));
}

/** Git reads only the last paragraph as trailers, so ours join the user's own when the message ends in some. */
export function withTrailers(message: string, trailers: readonly string[]): string {
  const text = message.trim();
  const added = trailers.filter((trailer) => !text.split('\n').includes(trailer));
  if (added.length === 0) return `${text}\n`;
  const [, ...body] = text.split(/\n\s*\n/);
  const endsInTrailers = body
    .at(-1)
    ?.split('\n')
    .every((line) => /^[\w-]+: |^\s/.test(line));
  return `${text}${endsInTrailers ? '\n' : '\n\n'}${added.join('\n')}\n`;
}
