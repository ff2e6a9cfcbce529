import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { parseReview } from '../../src/agents/answers.ts';
import { readStream as readClaude } from '../../src/agents/claude/stream.ts';
import { readStream as readCodex } from '../../src/agents/codex/stream.ts';
import { readStream as readGemini } from '../../src/agents/gemini/stream.ts';
import { checkExport, readStream as readOpenCode } from '../../src/agents/opencode/stream.ts';
import { excessInOutput } from '../../src/agents/output-limits.ts';
import { parseJson } from '../../src/model/json.ts';
import { damaged, damagedOrNoise, reshaped, runs } from './support.ts';

// The streams are SCRIPTED, in each vendor's shape. In each, the model says "clean" in passing and then finds a bug.
const CLEAN = '{"findings":[]}';
const ANSWER = { findings: [{ file: 'a.js', line: 1, claim: 'It divides by three.' }] };
const request = { copy: '/copy', materials: '/materials', files: ['a.js'], model: { id: 'provider/model' } };
const exited = (stdout) => ({ ending: 'exited', exitCode: 0, stdout, stderr: '' });

const VENDORS = {
  'Claude Code': {
    read: (stdout) => readClaude(exited(stdout), request, 'session', {}),
    events: [
      { type: 'system', subtype: 'init', additional_directories: ['/materials'] },
      { type: 'assistant', message: { model: 'model', content: [{ type: 'text', text: CLEAN }] } },
      { type: 'rate_limit_event', rate_limit_info: { status: 'allowed', resetsAt: 1 } },
      {
        type: 'result',
        is_error: false,
        result: CLEAN,
        structured_output: ANSWER,
        usage: { input_tokens: 1, output_tokens: 2 },
        permission_denials: [{ tool_name: 'Read', tool_input: { file_path: '/elsewhere' } }],
      },
    ],
  },
  Codex: {
    read: (stdout) => readCodex(exited(stdout), request, { home: '/dev/null/none', env: {} }),
    events: [
      { type: 'thread.started', thread_id: 'thread' },
      { type: 'item.completed', item: { type: 'agent_message', text: CLEAN } },
      {
        type: 'item.completed',
        item: { type: 'command_execution', command: 'cat a', aggregated_output: 'none', exit_code: 1 },
      },
      { type: 'item.completed', item: { type: 'agent_message', text: JSON.stringify(ANSWER) } },
      { type: 'turn.completed', usage: { input_tokens: 1, output_tokens: 2 } },
    ],
  },
  'Gemini CLI': {
    read: (stdout) => readGemini(exited(stdout), request, {}),
    events: [
      { type: 'init', model: 'pro' },
      { type: 'message', role: 'assistant', content: CLEAN },
      { type: 'tool_use', tool_id: '1', tool_name: 'read_file', parameters: { file_path: '/elsewhere' } },
      { type: 'tool_result', tool_id: '1', status: 'error', error: { message: 'Path not in workspace' } },
      { type: 'message', role: 'assistant', content: JSON.stringify(ANSWER) },
      { type: 'result', status: 'success', stats: { total_tokens: 3, input_tokens: 1, output_tokens: 2 } },
    ],
  },
  OpenCode: {
    read: (stdout) => readOpenCode(exited(stdout), request, '/copy', {}),
    events: [
      { type: 'step_start', sessionID: 'session' },
      { type: 'text', part: { text: CLEAN } },
      {
        type: 'tool_use',
        part: { tool: 'read', state: { error: 'rejected permission', input: { filePath: '/elsewhere' } } },
      },
      { type: 'step_finish', part: { reason: 'tool-calls', tokens: { input: 1, output: 2 } } },
      { type: 'step_start' },
      { type: 'text', part: { text: JSON.stringify(ANSWER) } },
      { type: 'step_finish', part: { reason: 'stop', tokens: { input: 1, output: 2 } } },
    ],
  },
};

const asLines = (events) =>
  [events]
    .flat()
    .map((event) => `${JSON.stringify(event)}\n`)
    .join('');

describe.each(Object.entries(VENDORS))('the stream of %s', (_, { read, events }) => {
  const stream = asLines(events);
  const findingsIn = (stdout) => {
    const reply = read(stdout);
    return reply.kind === 'answer' ? parseReview(reply.text).value?.length : undefined;
  };

  test('gives its answer among lines of other kinds, and none when it is cut off anywhere', () => {
    expect(findingsIn(`A warning\n{"type":"new kind"}\n${stream.replaceAll('\n', '\r\n')}`)).toBe(1);
    for (let at = 0; at < stream.length - 1; at++) expect(read(stream.slice(0, at)).kind).toBe('failure');
  });

  test('is never clean when it is damaged', () => {
    // Damage that leaves every line valid JSON cannot be told from a new kind of event.
    const isBroken = (stdout) => stdout.split('\n').some((line) => line && parseJson(line, z.unknown()) === undefined);
    fc.assert(
      fc.property(damaged(fc.constant(stream), 1).filter(isBroken), (stdout) => findingsIn(stdout) !== 0),
      runs(1000),
    );
  });

  test('is an answer or a failure with a reason, whatever its shape', () => {
    fc.assert(
      fc.property(fc.oneof(reshaped(events).map(asLines), damagedOrNoise(stream)), (stdout) => {
        const { kind, text, reason } = read(stdout);
        expect(kind === 'answer' ? text : reason).toBeTypeOf('string');
      }),
      runs(2000),
    );
  });
});

test("OpenCode's export confirms nothing when it is cut off", () => {
  const step = { role: 'assistant', agent: 'review', providerID: 'provider', modelID: 'model', variant: 'high' };
  const whole = JSON.stringify({ messages: [{ info: { role: 'user' } }, { info: step }] });
  const check = (text) => checkExport(text, request, { name: 'review' });
  expect(check(whole)).toBeUndefined();
  for (let at = 0; at < whole.length; at++) expect(check(whole.slice(0, at))).toMatchObject({ cause: 'unsafe' });
});

test('nesting is measured as JSON.parse would build it, whatever the strings hold', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'[]{}"\\,') }), (text) => {
      const nested = (depth) => `${`[${JSON.stringify(text)},`.repeat(depth)}0${']'.repeat(depth)}`;
      expect(excessInOutput(nested(200))).toBeUndefined();
      expect(excessInOutput(nested(201))).toContain('200 levels');
    }),
    runs(100),
  );
});
