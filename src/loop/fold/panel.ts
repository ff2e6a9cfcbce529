import type { EventOf } from '../../model/event.ts';
import { lastRound, type RunState } from '../../model/state.ts';

// The part of the fold for runs that choose their reviewers: a panel, and `--quick`.

const IDLE = 'the change is small, and has no security or performance surface';

export function panelSeated({ stages, panel }: RunState, { tree, idle }: EventOf<'panel-seated'>): Partial<RunState> {
  return {
    panel: { ...panel, seatedFor: tree },
    stages: stages.map((stage) => {
      if (!stage.finder || (stage.skipped && stage.skipped !== IDLE)) return stage;
      const isIdle = idle.includes(stage.finder.lens);
      return { ...stage, skipped: isIdle ? IDLE : undefined, required: !isIdle };
    }),
  };
}

export function duplicatesMerged(
  { findings, panel }: RunState,
  { merges }: EventOf<'duplicates-merged'>,
): Partial<RunState> {
  const absorbed = new Set(merges.flatMap((merge) => merge.absorbed));
  const byId = new Map(merges.map(({ absorbed: _, ...merged }) => [merged.id, merged]));
  return {
    findings: findings.flatMap((finding) => (absorbed.has(finding.id) ? [] : { ...finding, ...byId.get(finding.id) })),
    panel: {
      ...panel,
      needsMerging: false,
      absorbed: [...panel.absorbed, ...findings.filter(({ id }) => absorbed.has(id))],
    },
  };
}

export function reviewerChosen(
  state: RunState,
  { stage: name, reason }: EventOf<'reviewer-chosen'>,
): Partial<RunState> {
  const note = `--quick: ${name} was chosen, as ${reason}.`;
  return {
    chosen: [...state.chosen, name],
    notes: [...state.notes.filter((other) => other !== note), note],
    stages: state.stages.map((stage) => {
      if (stage.name === name)
        return { ...stage, skipped: undefined, required: true, isSpare: false, shouldRetry: stage.rounds.length > 0 };
      if (stage.skipped) return stage;
      const failure = lastRound(stage)?.reason;
      const skipped = failure ? `${name} was tried in its place (${failure})` : '--quick has one reviewer';
      return { ...stage, skipped, required: false, isSpare: true };
    }),
  };
}
