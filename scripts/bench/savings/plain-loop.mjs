// The baseline: each frontier reviewer in turn, with a fix call after a round that has findings. It has no rules, cheap
// pass, cache or memory, and pays for no verifier either: its fixer declines what is not a defect.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXER, FRONTIER, STAGES } from './sample.mjs';

const stages = STAGES.filter(({ agent }) => FRONTIER.includes(agent));

/** `commandOf` gives an agent's command line. */
export function plainLoop({ home, run, git }, commandOf) {
  function ask(agent, role, findings = []) {
    const [diffPath, inputPath] = [join(home, 'change.diff'), join(home, 'input.json')];
    writeFileSync(diffPath, run(['git', 'diff', 'main']));
    writeFileSync(inputPath, JSON.stringify({ role, findings, diffPath }));
    return JSON.parse(run(commandOf(agent), { env: { LAPPING_INPUT: inputPath } }));
  }

  /** Whether it changed the code, which is the only reason for another round. */
  function playRound(agent) {
    const findings = ask(agent, 'review').findings.map((finding, index) => ({ id: `F${index + 1}`, ...finding }));
    if (findings.length === 0 || ask(FIXER, 'fix', findings).fixed.length === 0) return false;
    git('commit', '--quiet', '--all', '--message', 'Fix what the review found');
    return true;
  }

  return {
    review() {
      for (const { agent } of stages) ask(agent, 'review');
    },
    finish() {
      for (const { agent, rounds } of stages) {
        for (let round = 1; round <= rounds; round++) if (!playRound(agent)) break;
      }
    },
  };
}
