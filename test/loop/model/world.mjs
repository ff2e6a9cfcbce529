// The small world of the model-based tests: its files, its checks and its SCRIPTED agents.
// The simulation and the agent that the built CLI starts both play their turns from here, and log them alike.

/** Each of these files can have one bug, which reviewers always describe in the same words. */
export const BUGS = {
  'parse.c': 'A long header overflows the buffer',
  'lock.c': 'Two threads can deadlock',
  'date.c': 'Leap years are counted wrongly',
};
export const USERS_FILE = 'main.c';
export const OUTSIDE_FILE = 'other.c';

const filled = (names, text) => Object.fromEntries(names.map((name) => [name, `${text} ${name.slice(0, -2)};\n`]));
export const BASE = filled([...Object.keys(BUGS), USERS_FILE, OUTSIDE_FILE], 'int');
export const CHANGED = { ...BASE, ...filled([...Object.keys(BUGS), USERS_FILE], 'long') };

export function isRed(check, files) {
  return check.isAlwaysRed || Object.values(files).some((text) => text.includes('BROKEN'));
}

/** A fix signs its line, so the files tell whose fixes they hold. */
export function fixesIn(...texts) {
  return texts.flatMap((text) => text.match(/\bF\d+\b/g) ?? []);
}

export function checkEntry(scenario, index, files) {
  const hasFixes = fixesIn(...Object.values(files)).length > 0;
  return { kind: 'check', index, isRed: isRed(scenario.checks[index], files), hasFixes };
}

/** No two edits are alike. */
export function editEntry(log, edit) {
  return { kind: 'edit', text: `long edit${log.length};${edit === 'breaks' ? ' // BROKEN' : ''}\n` };
}

const CALM = {
  review: { act: 'answer', claims: [] },
  verify: { act: 'answer', each: [{ verdict: 'confirmed', scope: 'in-scope' }] },
  fix: { act: 'answer', each: ['good'] },
};

/** What an agent does in its next call. It goes round and round its list of turns. */
export function play(scenario, log, { agent, role, round, findings }, files) {
  const turns = role === 'review' ? scenario.stages.find(({ name }) => name === agent).turns : scenario[role];
  const played = log.filter((entry) => entry.role === role && (role !== 'review' || entry.agent === agent)).length;
  const { isCalm } = log.findLast(({ kind }) => kind === 'session');
  const { act, typing, claims, each } = isCalm ? CALM[role] : turns[played % turns.length];
  const call = { kind: 'call', agent, role, round, act, typing, saw: files, write: {} };
  if (role === 'review') return { ...call, claims, answer: { findings: claims.map(describe) } };

  const asked = findings.map(({ id, file, severity }, index) => ({
    id,
    file,
    severity,
    did: each[index % each.length],
  }));
  if (role === 'verify') {
    const verdicts = asked.flatMap(({ id, did }) => (did ? { id, reason: 'scripted', ...did } : []));
    return { ...call, asked, answer: { verdicts } };
  }
  const edited = { ...files };
  for (const finding of act === 'answer' ? asked : []) Object.assign(edited, fix(finding, edited));
  const idsWhere = (isDeclined) => asked.filter(({ did }) => (did === 'decline') === isDeclined).map(({ id }) => id);
  return {
    ...call,
    asked,
    write: Object.fromEntries(Object.entries(edited).filter(([name, text]) => text !== files[name])),
    answer: { fixed: idsWhere(false), declined: idsWhere(true).map((id) => ({ id, reason: 'scripted' })) },
  };
}

function describe({ file, severity }) {
  return { file, line: 1, severity, claim: BUGS[file] };
}

function fix({ id, file, did }, files) {
  const signed = (name, remark = '') => ({ [name]: `${files[name]}int ${id};${remark}\n` });
  if (did === 'good') return signed(file);
  if (did === 'breaks') return signed(file, ' // BROKEN');
  if (did === 'outside') return { ...signed(file), ...signed(OUTSIDE_FILE) };
  if (did === 'undo') return { [file]: files[file].replace(/int F\d+;.*\n$/, '') };
  return {};
}
