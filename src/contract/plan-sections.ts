const LONGEST_NAME = 80;

const NEVER_WORK = [
  'context|background|overview|summary|tl ?dr|introduction|intro|description|motivation|purpose|why|vision',
  'goals?|objectives?|problem( statement)?|concept|rationale|prerequisites?',
  'non ?goals?|(in |out of |not in )?scope|not doing|what (we re|we are) not doing|won t do|deferred|later|someday',
  'backlog|maybe|icebox|parking lot|cancell?ed|dropped',
  'future( work| ideas| improvements| enhancements| considerations)?|ideas|nice to haves?|follow ups?',
  'notes?|risks?|mitigations?|assumptions?|constraints?|considerations?|caveats?|limitations?|trade ?offs?',
  'questions?|open issues|unknowns|decisions?( log| made| needed)?|alternatives?( considered)?|principles|conventions',
  '(acceptance|success|exit|completion) (criteria|metrics)|acceptance|definition of done|done when|end state',
  'verification( checklist)?|(test|testing|verification|rollback) (plan|strategy)',
  'references?|see also|appendix( .*)?|glossary|legend|(table of )?contents|estimates?',
];
// These are mostly background, but may also name a part of the product, or the list of steps itself.
const SELDOM_WORK = [
  'architecture|design|(tech |technology )?stack|(file|folder|directory|project) (structure|layout)',
  'files( to (change|modify|create|touch)| changed| modified)?|affected files|dependencies|requirements?|user stories',
  'validation|edge cases|rollback|about|resources|links|changelog|history|timeline',
  'status|state|progress( log| tracking| tracker)?|(already )?(done|completed?|finished|shipped)',
];
const STEP_LISTS = [
  'steps|tasks|task (list|breakdown)|to ?dos?|checklist|phases|milestones|roadmap|(work|action) items',
  'plan|plan of work|implementation( order)?|work|changes|what to do',
];
const QUALIFIERS = [
  'the|key|main|open|known|current|desired|other|additional|general|executive|high level|critical|technical|design',
  'project|implementation|development|build|migration|execution|action|work',
  'next|remaining|proposed|detailed|concrete|step by step',
].join('|');

/** Only a whole name counts, so "Risks & open questions" is matched and "Add notes" is not. */
function matchNames(names: readonly string[]): (title: string) => boolean {
  const pattern = new RegExp(`^((${QUALIFIERS}) ){0,2}(${names.join('|')})$`);
  return (title) =>
    title.length <= LONGEST_NAME &&
    title
      .toLowerCase()
      .replace(/\(.*\)|(?<=^(non.?goals|out of scope))\b.*/, '')
      .split(/[&/,]| and /)
      .every((name) => pattern.test(name.replace(/\P{L}+/gu, ' ').trim()));
}

export const isNeverWork = matchNames(NEVER_WORK);
export const isAsideTitle = matchNames([...NEVER_WORK, ...SELDOM_WORK]);
/** "Implementation steps" says where the work is, and is none of it. */
export const isStepListTitle = matchNames(STEP_LISTS);
