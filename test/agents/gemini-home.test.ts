import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEFORE, BUGGY, RUN, Scenario } from '../support/scenario.ts';

// A SCRIPTED stand-in, as the real CLI would take a Google login to Google. It refreshes the login as that one does.
const GEMINI = `#!/bin/sh
login="$GEMINI_CLI_HOME/.gemini/oauth_creds.json"
test "$(cat "$login")" = stored-login || exit 41
echo refreshed-login > "$login.tmp" && mv "$login.tmp" "$login"
printf '%s\\n' '{"type":"message","role":"assistant","content":"NO ACTIONABLE FINDINGS"}' '{"type":"result","status":"success"}'
`;

test("a Google login reaches Gemini CLI's own home, and no copy of it outlives the call", async () => {
  const box = new Scenario({ 'half.js': BEFORE });
  const login = join(box.home, '.gemini/oauth_creds.json');
  box.write({ 'half.js': BUGGY, [login]: 'stored-login' });
  box.write({ [join(box.bin, 'gemini')]: GEMINI }, 0o755);
  const report = await box.lapping([...RUN, '--keep-work'], { env: { LAPPING_NETWORK: 'open' } });
  expect(report.verdict).toBe('pass');
  expect(box.has(report.workDirectory)).toBe(true);
  expect(box.everythingWritten()).not.toMatch(/(stored|refreshed)-login/);
  expect(box.read(login)).toBe('stored-login');
});
