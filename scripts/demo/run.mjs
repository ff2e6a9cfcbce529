// A whole finishing pass through the real engine, with scripted agents in place of models.
import { fileURLToPath } from 'node:url';
import { startChange, withSandbox } from '../support/sandbox.mjs';
import { change, committed } from './sample.mjs';

const agent = [process.execPath, fileURLToPath(new URL('scripted-agent.mjs', import.meta.url))];
const settings = {
  agents: {
    'scripted-reviewer': { command: agent, label: 'Scripted reviewer', model: 'no-model' },
    'scripted-helper': { command: agent, label: 'Scripted helper', model: 'no-model' },
  },
  stages: ['rules', 'scripted-reviewer'],
  verifier: 'scripted-helper',
  fixer: 'scripted-helper',
};

withSandbox(settings, (sandbox) => {
  function show(...args) {
    console.log(`\n$ ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
    sandbox.run(args, { stdio: 'inherit' });
  }

  startChange(sandbox, committed, change, { message: 'Add the cart and its receipt', branch: 'discounts' });
  console.log('The agents in this demo are SCRIPTED: no model is called and no account is needed.');
  console.log('The engine, the gate and the git repository (a temporary one) are real.');
  show('git', 'diff');
  show('lapping', '--goal', 'Add discount codes to the cart total', '--yes');
  show('lapping', 'diff');
  show('lapping', 'follow-ups');
  show('git', 'log', '-1', '--stat', '--format=%B');
});
