import { realpathSync } from 'node:fs';
import { isAbsolute, posix, resolve } from 'node:path';
import { VENDORS } from '../agents/registry.ts';
import { Templates } from '../agents/templates.ts';
import { loadSettings } from '../config/load-settings.ts';
import { planPanel } from '../config/panel.ts';
import { planRules } from '../config/rules.ts';
import type { Settings } from '../config/settings.ts';
import { describeOrigin } from '../config/since-start.ts';
import { planStages, requireAgent } from '../config/stages.ts';
import { readUserFile } from '../config/user-files.ts';
import { parseContract } from '../contract/parse.ts';
import { isHiddenWhereItLies } from '../git/hidden-file.ts';
import type { Repository } from '../git/repository.ts';
import type { OthersWork } from '../loop/change/others-work.ts';
import type { Selection } from '../model/change.ts';
import { contractForGoal } from '../model/contract.ts';
import { LappingError } from '../model/error.ts';
import { relativeInside } from '../model/paths.ts';
import { BY_HAND, overAllowance, type Plan } from '../model/plan.ts';
import { chosenCacheDirectory, refuseTrackedCache } from './cache-directory.ts';
import type { ChangeOptions, ReviewOptions } from './options.ts';
import { type Session, startDirectory } from './session.ts';
import { spelledFrom } from './typed-path.ts';

const DEFAULT_TIMEOUT_SECONDS = 900;
/** About 65,000 tokens, which leaves a model room for the files around the diff. */
const DEFAULT_REVIEW_BYTES = 256 * 1024;
/** One review, and one of its fixes. */
const QUICK_CAP = 2;

/** As much of a session as a plan needs. */
interface Place {
  repository: Pick<Repository, 'root' | 'prefix' | 'commonDir'> & Partial<Pick<Repository, 'git'>>;
  host: Pick<Session['host'], 'asker'>;
}

/** Turns flags and settings into the plan that a run stores and keeps to. */
export async function createPlan(...request: Parameters<typeof planWithSettings>): Promise<Plan> {
  return (await planWithSettings(...request)).plan;
}

export async function planWithSettings(
  preset: Plan['preset'],
  options: ChangeOptions,
  paths: string[],
  { repository, host }: Place,
  work?: OthersWork,
): Promise<{ plan: Plan; settings: Settings }> {
  const directory = realpathSync(startDirectory(options));
  const [configFile, contractFile] = [options.config, options.contract].map(
    (file) => file && spelledFrom(repository.root, resolve(directory, file)),
  );
  const given = givenContract(options.goal, contractFile) ?? work?.given;
  const selection = { ...createSelection(options, paths, repository), ...work?.selection };
  const { asker } = host;
  const { settings, allowance, promptOverrides, files, authorsPrivate, notes } = await loadSettings({
    root: repository.root,
    repositoryId: repository.commonDir,
    configFile,
    trust: options.trust ?? false,
    rulesAlone: options.rulesAlone,
    askTrust: asker && ((powers) => asker.trust(powers)),
    standIns: work?.standIns,
  });
  const fixer = preset === 'build' ? undefined : (options.fixer ?? settings.fixer);
  if (fixer && fixer !== BY_HAND) requireAgent(settings, fixer, 'fixer', VENDORS);
  if (settings.verifier) requireAgent(settings, settings.verifier, 'verifier', VENDORS);
  for (const name of Object.keys(settings.agents ?? {})) requireAgent(settings, name, 'reviewer', VENDORS);
  // A mistake in the prompt file should show now, not after the first stage has been paid for.
  if (promptOverrides !== undefined) new Templates(promptOverrides);
  const inRepository = (candidates: (string | undefined)[]): string[] =>
    candidates.flatMap((file) => (file && relativeInside(repository.root, file)) || []);
  const { hasRulesStage, stages } = planStages(settings, options.stages, VENDORS);
  const { rules, allowSecretsIn } = planRules(settings);
  if (options.quick && stages.length === 0) throw needsModel('--quick');
  const cacheDirectory = stages.length > 0 ? chosenCacheDirectory(options.cacheDir, directory) : undefined;
  if (cacheDirectory && repository.git)
    await refuseTrackedCache({ ...repository, git: repository.git }, cacheDirectory);
  const isHidden = contractFile && (await isHiddenWhereItLies(contractFile, settings.private ?? []));

  const plan: Plan = {
    preset,
    selection,
    given: given && isHidden ? { ...given, isHidden } : given,
    hasRulesStage,
    rules: hasRulesStage && preset !== 'contract' ? rules : undefined,
    stages: options.quick ? stages.map((stage) => ({ ...stage, cap: QUICK_CAP })) : stages,
    maxReviewBytes: settings.maxReviewBytes ?? DEFAULT_REVIEW_BYTES,
    agents: settings.agents ?? {},
    tiers: Object.fromEntries(VENDORS.map(({ name, tier }) => [name, tier])),
    verifier: settings.verifier,
    fixer,
    checks: settings.checks ?? [],
    mayOfferCheck: preset === 'finish' && settings.checks === undefined,
    guarded: settings.guarded ?? [],
    private: settings.private ?? [],
    allowSecretsIn,
    steeringFiles: inRepository([...files, contractFile]),
    argumentFiles: inRepository([configFile, contractFile]),
    ...describeOrigin(repository.root, configFile, files, settings.agents),
    authorsPrivate,
    notes,
    promptOverrides,
    trailer: settings.trailer,
    timeoutSeconds: settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    onStretch: options.yes && options.onStretch !== 'widen' ? 'defer' : (options.onStretch ?? 'ask'),
    neverPrompt: options.yes ?? false,
    commit: options.commit ?? true,
    receipts: settings.receipts ?? true,
    message: options.message,
    ...overAllowance(allowance, options),
    quick: options.quick,
    cache: { directory: cacheDirectory, reads: options.cache ?? true, writes: true },
    keepWork: options.keepWork ?? false,
  };
  return { plan, settings };
}

/** With no fix to read again, each stage has one round. */
export async function createReviewPlan(
  options: ReviewOptions,
  paths: string[],
  place: Place,
  work?: OthersWork,
): Promise<Plan> {
  const plan = await createPlan('review', options, paths, place, work);
  const { failOn, maxFindings, panel, suggest } = options;
  if ((panel || suggest) && plan.stages.length === 0) throw needsModel(panel ? '--panel' : '--suggest');
  return {
    ...plan,
    failOn,
    maxFindings,
    suggest,
    selection: { ...plan.selection, maxFiles: options.maxFiles },
    stages: panel ? planPanel(plan.stages) : plan.stages.map((stage) => ({ ...stage, cap: 1 })),
    fixer: suggest && plan.fixer !== BY_HAND ? plan.fixer : undefined,
    checks: [],
    neverPrompt: true,
    commit: false,
  };
}

function needsModel(flag: string): LappingError {
  return new LappingError(
    `${flag} needs a model, and the only stage is rules.`,
    'Name a reviewer too, as in `--stages rules,codex`.',
  );
}

function givenContract(goal: string | undefined, file: string | undefined): Plan['given'] {
  if (file !== undefined) return { contract: parseContract(readUserFile(file, 'contract'), file), source: 'file' };
  return goal === undefined ? undefined : { contract: contractForGoal(goal), source: 'goal' };
}

function createSelection(options: ChangeOptions, paths: string[], { root, prefix }: Place['repository']): Selection {
  const fromRoot = (path: string): string => {
    const inside = relativeInside(root, isAbsolute(path) ? spelledFrom(root, path) : posix.join(root, prefix, path));
    if (inside === undefined)
      throw new LappingError(`${path} lies outside the repository.`, `Name a path under ${root}.`);
    return inside || '.';
  };
  return {
    source: options.staged ? 'staged' : options.uncommitted ? 'uncommitted' : 'everything',
    base: options.base,
    range: options.range,
    paths: paths.map(fromRoot),
    // As in .gitignore, a bare name or glob matches at any depth.
    exclude: (options.exclude ?? []).map((glob) => (/\/./.test(glob) ? `/${fromRoot(glob)}` : glob)),
  };
}
