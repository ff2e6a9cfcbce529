export function timed(act) {
  const started = performance.now();
  const result = act();
  return { result, milliseconds: performance.now() - started };
}

export function median(values) {
  const sorted = values.toSorted((first, second) => first - second);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** The median milliseconds of each trial. They take turns, so that a busy spell slows them all. */
export function inTurns(turns, trials) {
  const rounds = Array.from({ length: turns }, () => Object.values(trials).map((trial) => trial()));
  return Object.fromEntries(
    Object.keys(trials).map((name, index) => [name, median(rounds.map((round) => round[index]))]),
  );
}

export function pause(milliseconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}
