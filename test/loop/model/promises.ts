// The model: what lapping promises, judged from the log of what the agents, the checks and the user did.
// It imports nothing from `src`, so that it cannot share a mistake with the loop.
import assert from 'node:assert/strict';
import { FindingsModel } from './findings-model.ts';
import { CHANGED, fixesIn, isRed, OUTSIDE_FILE, USERS_FILE } from './world.mjs';

/** Throws at the first broken promise. */
export function checkPromises(scenario, log) {
  const model = new LoopModel(scenario);
  for (const [index, entry] of log.entries()) {
    const isRefused = entry.kind === 'session' ? log[index + 1].isRefused : entry.isRefused;
    if (!isRefused) model[entry.kind](entry);
    else if (entry.kind === 'session') assert(entry.decisions.length > 0, 'only a decision can be refused');
  }
  const last = log.findLast(({ kind }) => kind === 'session');
  const { report, files } = log.at(-1);
  const isHopeless = model.hasNoStageLeft() || model.redChecks(files).length > 0;
  if (last.isCalm && !isHopeless) assert.equal(report?.verdict, 'pass', 'there is always a way on');
}

/** Each kind of log entry has a method of its name. */
class LoopModel {
  calls = 0;
  commits = 0;
  usersText = CHANGED[USERS_FILE];
  reviews = [];
  checkRuns = [];
  /** Stages whose next round may have a fix to read, and stages that a report said a resume would ask again. */
  mayHaveChanged = new Set();
  owedReview = new Set();

  constructor(readonly scenario) {
    this.isReview = scenario.command === 'review';
    this.findings = new FindingsModel(scenario);
    this.skipped = new Set(scenario.stages.filter(({ need }) => need === 'missing').map(({ name }) => name));
  }

  session({ skip, decisions, maxCalls, yes }) {
    for (const name of skip) this.skipped.add(name);
    this.maxCalls = maxCalls ?? this.maxCalls;
    this.sessionCalls = [];
    this.textAtStart = this.usersText;
    this.findings.decided(decisions, yes);
    if (decisions.length > 0) this.codeMayChange();
  }

  edit({ text }) {
    this.usersText = text;
    this.hasUserBroken ||= isRed({}, [text]);
  }

  codeMayChange() {
    this.mayHaveChanged = new Set(this.scenario.stages.map(({ name }) => name));
  }

  check(entry) {
    assert(!this.isReview, 'a review runs no check');
    this.checkRuns.push(entry);
  }

  call(call) {
    assert(++this.calls <= (this.maxCalls ?? Number.POSITIVE_INFINITY), '--max-calls holds');
    const previous = this.sessionCalls.at(-1);
    assert(!['mutate', 'interrupt'].includes(previous?.act), 'no call follows a mutation or an interrupt');
    this.sessionCalls.push(call);
    if (call.role === 'review') this.reviewed(call);
    if (call.role === 'fix') this.codeMayChange();
    this.findings[call.role](call);
  }

  reviewed(call) {
    const { agent, round } = call;
    const stages = this.stagesLeft();
    const position = stages.findIndex(({ name }) => name === agent);
    assert(position >= 0, 'a skipped stage is not asked');
    assert(
      stages.slice(0, position).every(({ name }) => this.lastReviewBy(name)),
      'stages start in their order',
    );
    const last = this.lastReviewBy(agent);
    if (round === last?.round) assert.notEqual(last.act, 'answer', 'a round that was answered is not asked for again');
    else {
      assert.equal(round, (last?.round ?? 0) + 1, 'rounds count up from 1');
      const isEditUnread = call.saw[USERS_FILE] !== last?.saw[USERS_FILE];
      assert(isEditUnread || this.mayHaveChanged.has(agent), 'a new round has something new to read');
      const cap = this.isReview ? 1 : stages[position].cap;
      assert(round <= cap || isEditUnread, "only the user's edit is read past the cap");
    }
    const tries = this.sessionCalls.filter(
      (each) => each.role === 'review' && each.agent === agent && each.round === round,
    );
    assert(tries.length <= 2, 'a round gets one retry');
    this.mayHaveChanged.delete(agent);
    this.owedReview.delete(agent);
    this.reviews.push(call);
  }

  lastReviewBy(name) {
    return this.reviews.findLast(({ agent }) => agent === name);
  }

  end({ report, files, headFiles, commits, wasStopped }) {
    this.checkFiles(files, headFiles);
    const isFirstCommit = this.commits === 0 && commits > 0;
    this.commits = commits;
    if (this.isReview || this.scenario.noCommit) assert.equal(commits, 0, 'nothing is committed');
    // A run that was killed has no report.
    if (!report) return;
    const { verdict, stopped } = report;
    this.findings.checkReport(report, files);
    for (const { id, file } of report.findings.filter(({ reReviewed }) => reReviewed)) {
      const isRead = this.reviews.some(({ act, saw }) => act === 'answer' && fixesIn(saw[file]).includes(id));
      assert(isRead || this.findings.unclearFiles.has(file), 'a fix counts as re-reviewed only when it was');
    }
    assert.equal(report.calls, this.calls, 'the report counts every call');
    assert.equal(report.commits.length, commits, 'the report names every commit');
    assert(verdict === 'pass' || stopped || report.obstacles.length > 0, 'a run that did not pass says why');

    if (stopped) this.checkStop(report, wasStopped);
    else assert.equal(verdict, this.verdictFor(report, files), 'the verdict follows from what happened');
    if (!stopped) this.checkStagesEnded(files);
    // Under a check that the user broke, or that is always red, a fix cannot be told to have broken it.
    if (!stopped && !this.hasUserBroken && this.scenario.checks.some(({ isAlwaysRed }) => !isAlwaysRed))
      assert(!isRed({}, files), 'a fix that breaks a check is rolled back');
    if (isFirstCommit && this.scenario.mode === 'pre-commit' && !wasStopped)
      assert.equal(verdict, 'pass', 'uncommitted work is committed only on pass');
    if (verdict === 'pass' && !this.isReview && !this.scenario.noCommit)
      assert.deepEqual(headFiles, files, 'what passed is committed');
  }

  checkFiles(files, headFiles) {
    assert.equal(files[USERS_FILE], this.usersText, "the user's edit is never overwritten");
    if (this.isReview) assert.deepEqual(files, { ...CHANGED, [USERS_FILE]: this.usersText }, 'a review writes nothing');
    const committed = headFiles[USERS_FILE];
    if (committed.includes('edit') && this.scenario.stages.length > 0) {
      const isRead = this.reviews.some(({ act, saw }) => act === 'answer' && saw[USERS_FILE] === committed);
      assert(isRead, "the user's edit is never committed unreviewed");
    }
    for (const id of fixesIn(files[OUTSIDE_FILE], headFiles[OUTSIDE_FILE]))
      assert(this.findings.mayWiden(id), 'a fix outside the contract lands only on the word of the user');
  }

  checkStagesEnded(files) {
    const lacking = this.lackingStages().map(({ name }) => name);
    assert(!lacking.some((name) => this.owedReview.has(name)), 'a resume asks again for a review that is missing');
    this.owedReview = new Set(lacking);
    for (const { name, cap } of this.stagesLeft()) {
      const { act, round, claims, saw } = this.lastReviewBy(name);
      const isOwn = (file) =>
        this.reviews.every((call) => call.agent === name || !call.claims.some((claim) => claim.file === file));
      const hasUnreadFix = ({ file }) =>
        isOwn(file) && fixesIn(files[file]).some((id) => !fixesIn(saw[file]).includes(id));
      assert(act !== 'answer' || round >= cap || !claims.some(hasUnreadFix), 'below its cap, a stage reads its fixes');
    }
  }

  checkStop({ verdict, stopped: { kind } }, wasStopped) {
    const lastAct = this.sessionCalls.at(-1)?.act;
    const hasCause = {
      mutated: lastAct === 'mutate',
      interrupted: lastAct === 'interrupt' || wasStopped,
      limit: lastAct === 'limit',
      budget: this.calls >= this.maxCalls,
      changed: !this.isReview && this.usersText !== this.textAtStart,
      question: !this.isReview && this.findings.mayAsk(),
    };
    assert(hasCause[kind], `a stop for "${kind}" has its cause`);
    assert.equal(verdict, lastAct === 'mutate' ? 'mutated' : 'paused', 'a stop has its verdict');
  }

  /** For a run that came to its end. */
  verdictFor(report, files) {
    const last = this.sessionCalls.at(-1);
    if (last?.act === 'mutate') return 'mutated';
    const isRequired = ({ agent }) => this.scenario.stages.find(({ name }) => name === agent)?.need === 'required';
    const isAtLimit = this.sessionCalls.some(
      (call) => call.act === 'limit' && (call.role !== 'review' || isRequired(call)),
    );
    if (isAtLimit || last?.act === 'interrupt' || (!this.isReview && this.usersText !== this.textAtStart))
      return 'paused';
    if (this.hasNoStageLeft() || this.lackingStages().length > 0 || this.findings.hasHelperFailed())
      return 'incomplete';
    return this.findings.isAnyInTheWay(report) || this.redChecks(files).some((index) => !this.isExcused(index, report))
      ? 'findings'
      : 'pass';
  }

  hasNoStageLeft() {
    return this.scenario.stages.length > 0 && this.skipped.size === this.scenario.stages.length;
  }

  /** The stages whose review the run cannot do without, and does not have. */
  lackingStages() {
    const stages = this.stagesLeft();
    const hasReviewed = ({ name }) => {
      const last = this.lastReviewBy(name);
      return last?.act === 'answer' && last.saw[USERS_FILE] === this.textAtStart;
    };
    return stages.some(hasReviewed)
      ? stages.filter((stage) => stage.need === 'required' && !hasReviewed(stage))
      : stages;
  }

  stagesLeft() {
    return this.scenario.stages.filter(({ name }) => !this.skipped.has(name));
  }

  redChecks(files) {
    return this.isReview ? [] : this.scenario.checks.flatMap((check, index) => (isRed(check, files) ? index : []));
  }

  /** A check that was only ever red, also without any fix, may be excused. Where it cannot be sure, lapping need not. */
  isExcused(index, report) {
    const runs = this.checkRuns.filter((run) => run.index === index);
    const wasRedBefore = runs.every((run) => run.isRed) && runs.some((run) => !run.hasFixes);
    if (this.scenario.checks[index].isDoneWhen || !wasRedBefore) return false;
    const hasUserEdited = this.usersText !== CHANGED[USERS_FILE];
    return !hasUserEdited || report.checks.some((check) => check.run.endsWith(` ${index}`) && check.wasRedBefore);
  }
}
