import { LappingError } from '../model/error.ts';
import { type Finding, type Move, outcomeOf, STRETCH_CHOICES, type StretchChoice } from '../model/finding.ts';
import { mayBeShownToModels } from '../model/rule.ts';
import { listSome } from '../model/text.ts';
import { describeDecider } from '../model/widening.ts';

const DECISION = /^([^=]+)=([a-z]+)(?::(.*))?$/s;

const REOPENED = 'reopened';

export function isReopened({ standing }: Finding): boolean {
  return standing.reason === REOPENED;
}

/** The user's answer about a fix that outgrows the contract. */
export function chooseForStretch({ id, standing }: Finding, choice: StretchChoice, decidedBy?: string): Move {
  const { reason, parked, breaches, failedCheck } = standing;
  const kept = { reason, parked, breaches, failedCheck, decidedBy };
  if (choice === 'defer') return { id, standing: { ...kept, status: 'deferred', heldBack: true, isUsersChoice: true } };
  return { id, standing: { ...kept, status: 'confirmed', alone: true, approach: choice } };
}

export function dismiss({ id }: Finding, reason: string, decidedBy?: string): Move {
  const by = decidedBy === undefined ? '' : ` by ${describeDecider(decidedBy)}`;
  return {
    id,
    standing: { status: 'rejected', reason: `dismissed${by}: ${reason.trim()}`, isUsersChoice: true, decidedBy },
  };
}

export function markFixed({ id, standing: { approach, reason, parked, decidedBy } }: Finding): Move {
  if (approach === 'stopgap')
    return {
      id,
      standing: {
        status: 'fixed',
        reason: `a stopgap; the full fix is a follow-up (${reason})`,
        approach,
        parked,
        decidedBy,
      },
    };
  if (approach !== 'widen') return { id, standing: { status: 'fixed', reason } };
  return {
    id,
    standing: { status: 'fixed', reason: `${describeDecider(decidedBy)} widened the contract: ${reason}`, decidedBy },
  };
}

/** Deferring without asking. A critical finding is never put off unless the user says so. */
export function deferUnasked(finding: Finding): Move {
  const { id, standing } = chooseForStretch(finding, 'defer');
  return {
    id,
    standing: { ...standing, status: finding.severity === 'critical' ? 'open' : 'deferred', isUsersChoice: undefined },
  };
}

/** Open, except that a failed stopgap goes back to being held back, where the user can still widen. */
export function unfixed(finding: Finding, reason: string): Move {
  if (finding.standing.approach !== 'stopgap') return { id: finding.id, standing: { status: 'open', reason } };
  return deferUnasked({
    ...finding,
    standing: { ...finding.standing, reason: `${finding.standing.reason}; no stopgap was found (${reason})` },
  });
}

/** Nothing says which finding an offending edit was for, so each is asked for again by itself. */
export function oneByOne(findings: readonly Finding[]): Move[] {
  return findings.map(({ id, standing }) => ({ id, standing: { ...standing, alone: true } }));
}

/** One `--decide ID=CHOICE`. */
export function parseDecision(
  argument: string,
  findings: readonly Finding[],
  canTriageRules = false,
  decidedBy?: string,
): Move {
  const [, id = '', choice = '', reason = ''] = DECISION.exec(argument) ?? [];
  const usage = `Write it as ID=CHOICE, where CHOICE is ${STRETCH_CHOICES.join(', ')}, dismiss:REASON or reopen.`;
  if (!choice) throw new LappingError(`"${argument}" is not a decision.`, usage);
  const finding = findings.find((candidate) => candidate.id === id.toUpperCase());
  if (!finding) {
    const ids = findings.map((candidate) => candidate.id);
    throw new LappingError(
      `This run has no finding ${id}.`,
      ids.length > 0 ? `Its findings are ${listSome(ids, 20)}.` : 'Resume it without --decide.',
    );
  }
  if (choice === 'dismiss') {
    if (!reason.trim())
      throw new LappingError(`Dismissing ${id} needs a reason.`, `Give one: --decide "${id}=dismiss:REASON".`);
    if (outcomeOf(finding) === 'fixed') {
      throw new LappingError(
        `${id} has been fixed, and dismissing it would not take the fix back.`,
        'See the fix with `lapping diff`, and edit it out by hand.',
      );
    }
    return dismiss(finding, reason, decidedBy);
  }
  if (choice === 'reopen') {
    const isVerified = !finding.rule || (canTriageRules && mayBeShownToModels(finding));
    return { id: finding.id, standing: { status: isVerified ? 'new' : 'open', reason: REOPENED } };
  }
  const stretchChoice = STRETCH_CHOICES.find((known) => known === choice);
  if (!stretchChoice) throw new LappingError(`"${choice}" is not a choice.`, usage);
  if (!isHeldBack(finding)) {
    throw new LappingError(
      `${id} has no fix that outgrows the contract, so "${choice}" does not apply.`,
      `Use ${id}=dismiss:REASON or ${id}=reopen.`,
    );
  }
  return chooseForStretch(finding, stretchChoice, decidedBy);
}

/** The choice, if this `--decide` answers the question that has the given id. */
export function answerTo(questionId: string | undefined, argument: string): StretchChoice | undefined {
  const [, id = '', choice] = DECISION.exec(argument) ?? [];
  return id.toUpperCase() === questionId ? STRETCH_CHOICES.find((known) => known === choice) : undefined;
}

function isHeldBack({ standing }: Finding): boolean {
  return standing.status === 'stretching' || standing.heldBack === true;
}
