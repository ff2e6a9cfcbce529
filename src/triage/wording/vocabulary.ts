import { stem } from './stem.ts';

/** Words that say nothing about which bug is meant. */
export const FILLER: ReadonlySet<string> = new Set(
  wordsIn(`a an the is are was were be been being am of to in on at by for from with as it its this that these those
    and or but so if then than when where which while who whose what how why there here has have had having do does
    did done can could may might will would should must shall into onto via per also just still even very any some
    such they them their we you your our etc because since thus therefore however rather instead
    actually potentially potential possible possibly likely currently directly simply properly correctly consider
    please using use uses used through about either whether now seem seems appear appears maybe perhaps probably
    accidental accidentally entirely completely itself`),
);

/** Stems so loose that putting one for another changes nothing. */
export const VAGUE: ReadonlySet<string> = new Set(
  wordsIn(`bug issue problem fail wrong cause lead result make mean allow let need require ensure give go come run
    happen occur become contain include provide code function method handler variable value parameter field logic case
    behavior operation statement block approach implementation actual proper correct specific due silent`).map(stem),
);

/** Stems that turn up in findings of every kind, and so count for little. */
export const COMMON: ReadonlySet<string> = new Set([
  ...VAGUE,
  ...wordsIn(`not only all each every other another both same different one more most always already again once
    before after during between inside outside within out up down over under off back new old like error avoid prevent
    fix add remove change keep leave take get set put call caller return pass check handle exist present create read
    write access work try show accept object class type data line file path runtime condition branch flow pattern
    information user input output request response current original intend expect explicit immediate later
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
  ignore swallow discard suppress drop lose lost loss
  handle catch caught
  close release dispose free freed
  clear reset
  remove delete erase purge
  store save persist
  mutate modify mutation modification alter
  overwrite overwritten clobber replace
  initialize init initial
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
  hold held
  go goes
  show shown display
  await wait
  finish complete
  start begin
  stop halt terminate
  skip bypass
  reject refuse deny
  accept permit
  exclude exclusion
  convert conversion cast coerce coercion
  choose chosen select pick
  find found
  build built construct
  run ran execute
  call invoke invocation
  take taken took
  leave left
  give given
  see seen
  hide hidden mask
  grow growth accumulate
  assume assumption
  depend dependency dependent rely
  recurse recursion recursive
  inject injection
  concatenate interpolate
  different differ difference
  equal equality identical
  past beyond
  fast quick
  slow inefficient expensive costly
  weak insecure
  misleading confusing unclear
  invalid malformed
  small tiny`;

const THINGS = `
  parameter argument arg param
  function func
  variable var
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
  command shell
  lock mutex
  limit cap bound
  zero 0
  each every
  last final
  previous earlier prior
  later subsequent
  multiple several many
  whole entire
  index indices indexes
  average avg
  maximum max
  minimum min
  length len
  character char
  space whitespace
  buffer buf
  pointer ptr
  context ctx
  request req
  response respond reply
  connection conn
  certificate cert
  password passwd pwd
  dictionary dict
  boolean bool
  repository repo
  administrator admin
  asynchronous async
  millisecond ms
  tls ssl
  child children
  behavior behaviour`;

// Each line is a wording, then the phrases to read as it. "NaN" and "ReDoS" would otherwise split like identifiers.
const PHRASE_LINES = `
  regex: regular expression, regular expressions
  twice: two times, a second time, more than once
  cleanup: clean up, cleans up, cleaned up, cleaning up
  rollback: roll back, rolls back, rolled back
  timeout: time out, times out, timed out
  timezone: time zone, time zones
  hardcoded: hard coded, hard codes
  plaintext: plain text, clear text
  lookup: look up, looks up, looked up
  fallback: fall back, falls back, falling back
  float: floating point
  disabled: turned off, turns off, switched off
  omitted: left out, leaves out, leave out
  ignored: not preserve, not preserved, not respect, not respected, not honor, not honored, not taken into account
  not closed: left open, stays open, remains open
  missing: not exist, not present
  empty: no elements, no items, no entries, zero length
  exceeds: larger than, greater than, bigger than, longer than
  race: race condition, race conditions, data race
  null: null pointer, nil pointer, null reference
  leak: memory leak, resource leak
  overflow: integer overflow
  fencepost: off by one, one time too many, one time too few, once too often
  xss: cross site scripting
  authenticating: logging in, signing in
  nan: nan
  redos: redos`;

// Each line lists things that turn up in the same sentences, but of which a claim means only one.
const RIVAL_LINES = `
  authenticate authorize
  sql command xss log traversal ssrf csrf redirect
  overflow underflow division
  encrypt hash
  encode decode
  serialize deserialize
  read write
  request response
  first last
  start end
  upper lower
  minimum maximum`;

export const PHRASES: ReadonlyMap<string, string> = new Map(
  PHRASE_LINES.trim()
    .split(/\n */)
    .map((line) => line.split(/[:,] /))
    .flatMap(([word = '', ...phrases]) => phrases.map((phrase): [string, string] => [phrase, word])),
);

export const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...synonymsIn(FAULTS_AND_ACTIONS),
  ...synonymsIn(THINGS),
]);

/** Stems that say what goes wrong, and not what it goes wrong with. */
export const PREDICATES: ReadonlySet<string> = new Set(synonymsIn(FAULTS_AND_ACTIONS).map(([, meaning]) => meaning));

export const RIVALS: readonly (readonly string[])[] = RIVAL_LINES.trim()
  .split('\n')
  .map((line) => wordsIn(line).map((word) => SYNONYMS.get(stem(word)) ?? stem(word)));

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
