import type { Consultant } from '../calls/consult.ts';
import type { Run } from '../run.ts';
import { abandonStep, takeWorkOutStep } from './abandon.ts';
import { announceStep } from './announce.ts';
import { askOwnerStep } from './ask-owner.ts';
import { briefStep, settleUnitStep } from './brief.ts';
import { buildStep } from './builder.ts';
import { closeAbandonedStep, closeUnitStep } from './close-unit.ts';
import { commitWorkStep } from './commit-work.ts';
import { acceptStep, approveBuildStep, recordStep } from './conclude.ts';
import { draftPlanStep, landPlanStep } from './draft-plan.ts';
import { gradeStep } from './grade.ts';
import { gateWorkStep, landWorkStep } from './land-work.ts';
import type { BuildStepKind } from './next.ts';
import { tryOldCodeStep } from './old-code.ts';
import { probeStep } from './probe.ts';
import { ruleStep } from './rule.ts';
import { describeStep, startUnitStep } from './units.ts';

type Performer = (run: Run, consultant: Consultant, step: string) => Promise<void>;

export const BUILD_STEPS: Record<BuildStepKind, Performer> = {
  announce: announceStep,
  'ask-owner': askOwnerStep,
  'draft-plan': draftPlanStep,
  'land-plan': landPlanStep,
  'start-unit': startUnitStep,
  describe: describeStep,
  brief: briefStep,
  'settle-unit': settleUnitStep,
  build: buildStep,
  'gate-work': gateWorkStep,
  'land-work': landWorkStep,
  'commit-work': commitWorkStep,
  'try-old-code': tryOldCodeStep,
  probe: probeStep,
  grade: gradeStep,
  rule: ruleStep,
  accept: acceptStep,
  record: recordStep,
  abandon: abandonStep,
  'take-work-out': takeWorkOutStep,
  'close-unit': closeUnitStep,
  'close-abandoned': closeAbandonedStep,
  'approve-build': approveBuildStep,
};
