import { stem } from './stem.ts';

/** Words that say nothing about which bug is meant. */
export const FILLER: ReadonlySet<string> = new Set(
  wordsIn(`a an the is are was were be been being am of to in on at by for from with as it its this that these those
    and or but so if then than when where which while who whose what how why there here has have had having do does
    did done can could may might will would should must shall into onto via per also just still even very any some
    such they them their we you your our etc because since thus therefore however rather instead
    actually potentially potential possible possibly likely currently directly simply properly correctly consider
    please using use uses used through about either whether now`),
);

/** Stems so loose that putting one for another changes nothing. */
export const VAGUE: ReadonlySet<string> = new Set(
  wordsIn(`bug issue problem fail wrong cause lead result make mean allow let need require ensure give go come run
    happen occur become contain include provide code function method handler variable value parameter field logic case
    behavior operation statement block approach implementation actual proper correct specific due`).map(stem),
);

/** Stems that turn up in findings of every kind, and so count for little. */
export const COMMON: ReadonlySet<string> = new Set([
  ...VAGUE,
  ...wordsIn(`not only all each every other another both same different one more most always already again once
    before after during between inside outside within out up down over under off back new old like error avoid prevent
    fix add remove change keep leave take get set put call caller return pass check handle exist present create read
    write access work try show accept object class type data line file path runtime condition branch flow pattern
    information user input output request response current original intend expect silent explicit immediate later
    true false critical major minor risk safe unsafe good bad way time`).map(stem),
]);

// Each line is one meaning; its first word stands for the rest.
const FAULTS_AND_ACTIONS = `
  not no never without nothing none neither nor missing lack omit absent absence forget forgot
  null nil undefined nullable nullptr npe nullish
  wrong incorrect erroneous mistaken improper
  fail failure break broken crash throw thrown raise panic abort
  error exception err
  check verify verification guard enforce
  validate validity
  sanitize escape quote
  ignore swallow discard suppress drop
  handle catch caught
  close release dispose free freed
  clear reset
  remove delete erase purge
  store save persist
  mutate modify mutation modification alter
  overwrite overwritten clobber replace
  initialize init
  concurrent simultaneous parallel concurrency
  compare comparison
  compute calculate
  duplicate dupe
  twice double
  large big huge
  forever infinite endless indefinitely
  invert reverse swap backwards flip opposite
  typo misspell misspelt spelling
  expose reveal disclose exposure
  permission authorization authorize privilege
  expire expiry expiration
  divide division divisor
  loop iterate iteration
  document doc documentation docstring
  stale outdated
  inconsistent mismatch inconsistency consistent consistency
  redundant unnecessary needless superfluous
  send sent transmit
  write written wrote
  keep kept retain
  lose lost loss
  hold held
  go goes
  show shown display`;

const THINGS = `
  parameter argument arg param
  function func
  field attribute prop property member
  list array slice
  element item entry
  directory folder dir
  database db
  config configuration
  environment env
  message msg
  secret credential
  integer int
  string str
  number numeric
  regex regexp
  temporary temp tmp
  log logger
  lock mutex
  limit cap bound
  zero 0
  behavior behaviour`;

export const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...synonymsIn(FAULTS_AND_ACTIONS),
  ...synonymsIn(THINGS),
]);

/** Stems that say what goes wrong, and not what it goes wrong with. */
export const PREDICATES: ReadonlySet<string> = new Set(synonymsIn(FAULTS_AND_ACTIONS).map(([, meaning]) => meaning));

function synonymsIn(lines: string): [string, string][] {
  return lines
    .trim()
    .split('\n')
    .map((line) => wordsIn(line).map(stem))
    .flatMap((stems) => stems.map((member): [string, string] => [member, stems[0] ?? member]));
}

function wordsIn(list: string): string[] {
  return list.trim().split(/\s+/);
}
