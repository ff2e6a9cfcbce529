// A SCRIPTED stand-in for a vendor's CLI, for failures that the pinned CLIs cannot be made to show.
// It answers the adapter's set-up questions, then plays the streams and the exit code in its script.
import { readFileSync } from 'node:fs';

const [scriptFile, first] = process.argv.slice(2);
const { events = [], stderr = '', exit = 0 } = JSON.parse(readFileSync(scriptFile, 'utf8'));
const print = (value) => console.log(JSON.stringify(value));

const enclosing = Object.keys(process.env).find((name) =>
  /^(CLAUDECODE|CLAUDE_CODE_ENTRYPOINT|CODEX_SANDBOX\w*|CODEX_THREAD_ID|OPENCODE|OPENCODE_PID)$/.test(name),
);
if (enclosing) {
  console.error(`Cannot start inside another session (${enclosing})`);
  process.exitCode = 1;
} else if (first === 'debug') {
  print({
    permission: [{ permission: '*', pattern: '*', action: 'deny' }],
    tools: { glob: true, grep: true, read: true },
  });
} else if (first === 'export') {
  const step = { role: 'assistant', agent: 'lapping-review', providerID: 'scripted', modelID: 'm', variant: 'high' };
  print({ messages: [{ info: step }] });
} else if (first !== 'sandbox') {
  for (const event of events) print(event);
  console.error(stderr);
  process.exitCode = exit;
}
