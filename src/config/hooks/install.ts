import { LappingError } from '../../model/error.ts';
import type { HookName, HookOutcome, HookPlace } from '../../model/hooks.ts';
import { planHuskyHook } from './husky.ts';
import { planLefthookHook } from './lefthook.ts';
import { findOwner, planPlainHook } from './plain.ts';
import type { HookPlan } from './plan.ts';
import { planPreCommitHook } from './pre-commit.ts';

const MANAGERS = [planHuskyHook, planLefthookHook, planPreCommitHook];

/** The manager that git runs now; else a folder of hooks in the working tree; else one that is only configured. */
function planHook(place: HookPlace, hook: HookName): HookPlan {
  const managed = MANAGERS.flatMap((plan) => plan(place, hook) ?? []);
  const hasOwnFolder = findOwner(place) === 'tree';
  return (
    managed.find(({ isInUse }) => isInUse) ?? (hasOwnFolder ? undefined : managed[0]) ?? planPlainHook(place, hook)
  );
}

export function hasHook(place: HookPlace, hook: HookName): boolean {
  try {
    return planHook(place, hook).draft() === undefined;
  } catch (error) {
    if (error instanceof LappingError) return false;
    throw error;
  }
}

/** Where no edit is safe it writes nothing, and gives the lines to add. */
export function installHook(place: HookPlace, hook: HookName): HookOutcome {
  const { manager, path, activation, lines, draft } = planHook(place, hook);
  const outcome = { hook, manager, path, activation };
  try {
    const edit = draft();
    if (!edit) return { ...outcome, status: 'unchanged', files: [] };
    return { ...outcome, status: 'added', files: edit.write(), removal: edit.removal, warning: edit.warning };
  } catch (error) {
    if (!(error instanceof LappingError)) throw error;
    return { ...outcome, status: 'manual', files: [], reason: error.message, lines };
  }
}
