import type { BuildEvent } from '../model/build-event.ts';
import type { RunState } from '../model/state.ts';
import { statusLine } from '../report/build/rounds.ts';

/** The lines that stay. A round has one, and only a refusal or a branch adds to it. */
export function describeBuildEvent(event: BuildEvent, state: RunState): string[] {
  const unit = state.build.units.at(-1);
  const round = unit?.rounds.at(-1);
  switch (event.type) {
    case 'build-announced':
      return event.lines;
    case 'unit-started':
      return event.step ? [`Step ${event.step.number}: ${event.title}`] : [];
    case 'briefed':
      return event.brief.restatement ? [`Restated: ${event.brief.restatement}`] : [];
    case 'grade-refused': {
      const { agent, model, reason } = event.refusal;
      return [`REFUSED by ${model ?? agent} (${reason})`];
    }
    case 'ruled':
      return unit && round ? [statusLine(state, unit, round, event.ruling)] : [];
    case 'switched':
      return event.move.was === null
        ? []
        : [`Back on ${event.move.to}${unit?.outcome === 'abandoned' ? '' : `, with ${event.move.from} merged`}`];
    case 'published': {
      const { remote, url, isMergedThere } = event.publication;
      return url ? [`${isMergedThere ? 'Merged' : 'Opened'} ${url}`] : remote ? [`Pushed to ${remote}`] : [];
    }
    default:
      return [];
  }
}
