// The part of the model that follows each finding through the table of outcomes in docs/contract.md and docs/review.md.
import assert from 'node:assert/strict';
import { fixesIn } from './world.mjs';

const RANKS = { nit: 0, minor: 1, major: 2, critical: 3 };
const isSerious = (severity) => RANKS[severity] >= RANKS.major;
const graver = (first, second) => (RANKS[first] >= RANKS[second] ? first : second);

/** A story's `state` is what the last word on it was: `open`, `doubtful`, `confirmed`, `rejected` or `deferred`. */
export class FindingsModel {
  stories = new Map();
  raisings = [];
  /** Files that do not tell whose fixes they hold: one was undone, or an empty one went along with another. */
  unclearFiles = new Set();

  constructor(readonly scenario) {
    this.isReview = scenario.command === 'review';
    this.onStretch = scenario.onStretch;
  }

  story(id) {
    if (!this.stories.has(id)) this.stories.set(id, { state: 'open', choices: [], attempts: [] });
    return this.stories.get(id);
  }

  decided(decisions, yes) {
    if (yes && this.onStretch === 'ask') this.onStretch = 'defer';
    for (const { id, choice } of decisions) {
      const story = this.story(id);
      story.choices.push(choice);
      story.hasHelperFailed = false;
      story.state = { dismiss: 'rejected', reopen: 'open', defer: 'deferred' }[choice] ?? 'confirmed';
    }
  }

  /** The findings of a blocked round count, though its silence does not. */
  review({ act, claims, saw }) {
    for (const { file, severity } of act === 'answer' || act === 'blocked' ? claims : []) {
      this.raisings.push({ file, fixedThen: fixesIn(saw[file]) });
      const stories = [...this.stories.values()].filter((story) => story.file === file);
      for (const story of stories.filter(({ state }) => state !== 'rejected' && state !== 'deferred')) {
        // With several findings in a file, the model cannot tell which of them is meant.
        if (stories.length > 1) story.mayBeGraver = true;
        else story.severity = graver(story.severity, severity);
      }
    }
  }

  verify({ act, asked }) {
    for (const { id, file, severity, did } of asked) {
      const story = Object.assign(this.story(id), { file, severity, state: 'open', hasHelperFailed: act !== 'answer' });
      if (act !== 'answer' || !did) continue;
      // Doubt never lowers the stakes.
      if (did.verdict === 'confirmed' || !isSerious(severity)) story.severity = did.severity ?? severity;
      story.verifiedAs = story.severity;
      story.mayStretch ||= did.scope === 'stretching';
      if (did.verdict === 'refuted' || did.scope === 'not-actionable') story.state = 'rejected';
      else if (did.scope === 'out-of-scope') story.state = 'deferred';
      else story.state = did.verdict === 'uncertain' ? 'doubtful' : 'confirmed';
    }
  }

  fix({ act, asked, saw, write }) {
    assert(!this.isReview, 'a review calls no fixer');
    for (const { id, file, did } of asked) {
      const story = this.story(id);
      assert.equal(story.state, 'confirmed', 'only a confirmed finding reaches the fixer');
      story.hasHelperFailed = act !== 'answer';
      if (act !== 'answer') continue;
      story.attempts.push(did);
      if (did === 'undo' || (did === 'nothing' && file in write)) this.unclearFiles.add(file);
      story.mayStretch ||= did === 'outside' || this.unclearFiles.has(file) || fixesIn(saw[file]).length > 0;
    }
  }

  mayWiden(id) {
    return this.onStretch === 'widen' || this.story(id).choices.includes('widen');
  }

  mayAsk() {
    const isStretching = ({ state, mayStretch }) => state === 'confirmed' && mayStretch;
    return this.onStretch === 'ask' && [...this.stories.values()].some(isStretching);
  }

  hasHelperFailed() {
    return [...this.stories.values()].some((story) => story.hasHelperFailed);
  }

  /** `checkReport` has held each outcome to its story by now. */
  isAnyInTheWay({ findings }) {
    const open = findings.filter(({ outcome }) => outcome === 'open');
    return open.some(({ id }) => !this.isReview || RANKS[this.story(id).severity] >= RANKS[this.scenario.failOn]);
  }

  checkReport({ findings, stopped }, files) {
    for (const { file, fixedThen } of this.raisings) {
      const isAnswered = findings.some((finding) => finding.file === file && !fixedThen.includes(finding.id));
      assert(isAnswered, 'no claim is dropped, nor taken for one that had been fixed');
    }
    const inTree = fixesIn(...Object.values(files));
    for (const { id, file, outcome } of findings) {
      // A run that stopped early may have been about to look at it again.
      const allowed = [...this.outcomesOf(this.story(id)), ...(stopped ? ['open'] : [])];
      assert(allowed.includes(outcome), `${id} is ${outcome}, and can only be ${allowed.join(' or ')}`);
      if (!this.unclearFiles.has(file))
        assert.equal(outcome === 'fixed', inTree.includes(id), `${id} is fixed just when its fix is in the tree`);
      if (!stopped) assert(this.story(id).file || outcome === 'rejected', 'every finding is put to the verifier');
    }
  }

  outcomesOf({ state, severity, verifiedAs, mayBeGraver, mayStretch, attempts, choices, hasHelperFailed }) {
    if (state === 'rejected' || state === 'deferred') return [state];
    if (state === 'open' || this.isReview || hasHelperFailed) return ['open'];
    if (state === 'doubtful') return isSerious(severity) ? ['open'] : mayBeGraver ? ['open', 'deferred'] : ['deferred'];
    if (!mayStretch && attempts.at(-1) === 'good') return ['fixed'];
    const mayBePutOff = mayStretch && (this.onStretch === 'defer' || choices.includes('stopgap'));
    return [
      'open',
      ...(attempts.some((did) => did !== 'decline') ? ['fixed'] : []),
      ...(mayBePutOff && verifiedAs !== 'critical' ? ['deferred'] : []),
    ];
  }
}
