// The real `next`, `fold`, verdict, report and resume planning, and the real review, verify and decide steps,
// over a SIMULATED repository, journal and model call.
import assert from 'node:assert/strict';
import { fold, initialState } from '../../../src/loop/fold/fold.ts';
import { next } from '../../../src/loop/next.ts';
import { planResume } from '../../../src/loop/resume.ts';
import { Halted } from '../../../src/loop/run.ts';
import { decideStep } from '../../../src/loop/steps/decide.ts';
import { reviewStep } from '../../../src/loop/steps/review.ts';
import { verifyStep } from '../../../src/loop/steps/verify.ts';
import { decideVerdict } from '../../../src/loop/verdict.ts';
import { LappingError } from '../../../src/model/error.ts';
import { eventSchema, JOURNAL_VERSION } from '../../../src/model/event.ts';
import { buildReport } from '../../../src/report/build-report.ts';
import { SimulatedRepository } from './simulated-repository.ts';
import { halted, returnCommittedFixes, SIMULATED_STEPS } from './simulated-steps.ts';
import { asArgument } from './user.ts';
import { editEntry, play, USERS_FILE } from './world.mjs';

/** Far more than any scenario needs. */
const MAX_STEPS = 2000;
const CAUSES = { garbage: 'malformed', crash: 'crashed', down: 'not-ready', limit: 'limit' };

const STEPS = {
  ...SIMULATED_STEPS,
  review: (run, step) => reviewStep(run, run.consultant, [step]),
  verify: (run, step) => verifyStep(run, run.consultant, step.id, step.findings),
  decide: (run, step) => decideStep(run, step.findings),
  stop(run) {
    returnCommittedFixes(run);
    run.emit({ type: 'run-stopped', ...decideVerdict(run.state) });
  },
};

/** What the steps take for a `Run`. */
class SimulatedRun {
  log = [];
  workDirectory = '/work';
  repository = { root: '/repository' };
  absentPaths = new Set();
  store = {
    entries: async (tree) => new Map(Object.entries(this.git.files(tree))),
    readTexts: async (tree, paths) => new Map(paths.map((path) => [path, this.git.files(tree)[path]])),
  };
  consultant = {
    workshop: { copy: { directory: '/work/copy' }, divide: async () => [] },
    cache: { shelf: { isRead: false, isWritten: false } },
    quota: { roomOf: async () => ({ level: 'unknown' }) },
    findCached: async () => undefined,
    consult: (question) => this.consult(question),
  };

  constructor(readonly scenario) {
    this.git = new SimulatedRepository(scenario.mode);
    const started = { type: 'run-started', formatVersion: JOURNAL_VERSION, run: 'simulated', plan: planFor(scenario) };
    this.events = [eventSchema.parse(started)];
    this.state = initialState(this.events[0]);
  }

  get frozen() {
    return this.state.frozen;
  }

  emit(event) {
    this.events.push(event);
    this.state = fold(this.state, event);
  }

  /** The schema refuses what no real step could record, and fills in the fields that have defaults. */
  simulate(event) {
    this.emit(eventSchema.parse(event));
  }

  note(note) {
    this.emit({ type: 'noted', note });
  }

  record(entry) {
    this.log.push(entry);
    return entry;
  }

  filter() {
    return { isPrivate: () => false };
  }

  agent(name) {
    return { name, label: name, resumes: false };
  }

  async consult(question) {
    const result = this.ask(question);
    return result.cause === 'malformed' || result.cause === 'crashed' ? this.ask(question) : result;
  }

  ask({ step, agent, stage, round, assignment: { role, findings }, parse }) {
    if (this.state.calls >= this.state.plan.maxCalls) throw halted('budget');
    this.simulate({ type: 'call-started', step, role, agent, stage, round });
    const files = this.git.files(this.frozen.tree);
    const { act, typing, write, answer } = this.record(
      play(this.scenario, this.log, { agent, role, round, findings }, files),
    );
    if (typing) this.git.disk[USERS_FILE] = this.record(editEntry(this.log, typing)).text;
    if (act === 'interrupt') throw halted('interrupted');
    if (act === 'mutate') return { kind: 'mutated', halt: halted('mutated').halt };
    if (CAUSES[act]) return { kind: 'failure', cause: CAUSES[act], reason: act };
    const { value } = parse(JSON.stringify(answer));
    return { kind: 'answer', value, write, deniedReads: act === 'blocked' ? ['change.diff'] : [], notes: [] };
  }
}

function planFor({ command, stages, checks, hasOwnHelper, onStretch, noCommit, failOn, maxCalls }) {
  const helper = hasOwnHelper ? 'helper' : undefined;
  const commands = checks.map(({ when, isDoneWhen }, index) => ({ run: `check ${index}`, when, isDoneWhen }));
  const doneWhen = commands.flatMap(({ run, when, isDoneWhen }) => (isDoneWhen ? `\`$ ${run}\` (when: ${when})` : []));
  return {
    // A review is given caps, checks and leave to commit too: its preset alone must keep it from using them.
    preset: command,
    failOn: command === 'review' ? failOn : undefined,
    selection: { source: 'everything', paths: [], exclude: [] },
    given: { contract: { goal: 'Widen the numbers', inScope: [], nonGoals: [], doneWhen }, source: 'file' },
    hasRulesStage: true,
    stages: stages.map(({ name, cap, need }) => ({
      ...{ name, cap, required: need === 'required' },
      skipped: need === 'missing' ? 'not installed' : undefined,
    })),
    checks: commands.flatMap(({ run, when, isDoneWhen }) => (isDoneWhen ? [] : { run, when })),
    ...{ agents: {}, tiers: {}, verifier: helper, fixer: helper, onStretch, commit: !noCommit, maxCalls },
    ...{ private: [], allowSecretsIn: [], steeringFiles: [], argumentFiles: [] },
    ...{ timeoutSeconds: 1, neverPrompt: true, keepWork: false },
  };
}

async function drive(run, stop) {
  let wasStopped = false;
  for (let count = 0; next(run.state).length > 0; count++) {
    assert(count < MAX_STEPS, 'the run ends');
    const isDue = count >= stop?.atStep;
    if (isDue && stop.isKill) return { wasStopped: true };
    try {
      if (isDue && !run.state.halt && !run.state.landing) {
        wasStopped = true;
        throw halted('interrupted');
      }
      for (const step of next(run.state)) await STEPS[step.kind](run, step);
    } catch (error) {
      if (!(error instanceof Halted)) throw error;
      run.emit({ type: 'halted', halt: error.halt });
    }
  }
  return { report: buildReport(run.state), wasStopped };
}

function resume(run, { decisions, skip, maxCalls, yes }) {
  const request = { decisions: decisions.map(asArgument), skip, maxCalls, onStretch: yes ? 'defer' : undefined };
  const resumed = planResume(run.state, request);
  returnCommittedFixes(run);
  run.emit(resumed);
}

/** The same face as `builtCli` has, and the run's events and state. */
export function simulation(scenario) {
  const run = new SimulatedRun(scenario);
  const { git } = run;
  return {
    log: () => run.log,
    record: (entry) => run.record(entry),
    edit: (text) => Object.assign(git.disk, { [USERS_FILE]: text }),
    look: () => ({ files: { ...git.disk }, headFiles: git.files(git.headTree), commits: git.commits }),
    async run(request) {
      try {
        if (!request.isFirst) resume(run, request);
      } catch (error) {
        if (error instanceof LappingError) return { isRefused: true };
        throw error;
      }
      return drive(run, request.stop);
    },
    events: () => run.events,
    state: () => run.state,
  };
}
