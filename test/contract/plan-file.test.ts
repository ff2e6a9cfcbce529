import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePlan, renderPlan, tickStep } from '../../src/contract/plan-file.ts';
import { decodeUserText } from '../../src/model/encoding.ts';
import { plainLine, plainText } from '../../src/model/text.ts';
import { damaged, noise, runs, unlessRefused } from '../fuzz/support.ts';

const parse = (text) => parsePlan(text, 'PLAN.md');
const listed = (text) => parse(text).map(({ title, isDone }) => (isDone ? `${title}!` : title));

// A "!" follows a step that is done.
const PLANS = [
  ['boxes', '- [ ] One\n* [x] Two\n+ [X] Six\n1. [ ] Ten\n-[] Odd\n[~] End', 'One Two! Six! Ten Odd End'],
  ['numbers', 'Intro\n- remark\n\n 9. One\n10) **Two**\n    1. sub', 'One Two'],
  ['numbers, some with boxes', '1. [x] One\n2. Two\n3. Six\n   - [x] sub', 'One! Two Six!'],
  ['a struck number', '~~1. One~~\n2. Two', 'One! Two'],
  ['bold numbers', '**1. One**\n- a\n\n**2.** Two', 'One Two'],
  ['bullets', '# Plan\n- One\n  - sub\n- [Two](x)\n* * *\n- Notes:\n  - no', 'One [Two](x)'],
  ['step headings', '# T\n## Step 1: One ##\n1. a\n## 🚀 STEP 2 - Two\n## Final checklist\n- [ ] no', 'One Two'],
  ['tasks over boxes', '### Task 1: One\n- [x] **Step 1: a**\n### Task 2: Two\n- [x] a\n- [ ] b', 'One! Two'],
  ['numbered headings', '## 1. Overview\n## 2. One\n- [ ] a\n## 3. Six\n### 3.1 Two', 'One Two'],
  ['chapters', '## 1. Storage\n## 2. Development checklist\n### API\n- [ ] One\n- [ ] Two', 'One Two'],
  ['headings with boxes', '## [x] One\n- [ ] a\n## 2. [ ] Two', 'One! Two'],
  ['phases', '### Phase 1 — One\n- a\n### Phase II: Testing\n1. b', 'One Testing'],
  ['phases over boxes', '## Phase 1\n- [ ] One\n## Phase 2: Two\nText.\n## Polish\n- [ ] Six', 'One Two Six'],
  ['phases over steps', '# Phase 1 ✅\n## Step 1: One\n# Phase 2\n## Step 1: Two', 'One! Two'],
  ['phases with criteria', '## Phase 1: One\n### Success criteria\n- [x] a\n## Phase 2: Two', 'One! Two'],
  ['groups', '## Backend\n- [ ] One\n## Frontend\n- Forms\n  - [ ] Two\n## Done\n- [x] Six', 'One Two Six!'],
  ['topics', '## Design\n- [ ] One\n## History\n1. no\n## Notes\n- [ ] no', 'One'],
  ['groups of numbers', '## Backend\n1. One\n## Frontend\n1. Two', 'One Two'],
  ['labels', '**Step 1:** One\nStep 2 needs it.\n\nStep 2. Two\n- [ ] a', 'One Two'],
  ['plain headings', '# Notes\n## Context\n## One\n- a\n### Sub\n## Two\n1. b\n## Risks & open questions', 'One Two'],
  ['underlined headings', 'Plan\n====\n\n1. One\n------\n- a\n\n2. Two\n------\n', 'One Two'],
  ['a section of steps', '## Storage today\n1. no\n## Implementation steps\n- One\n- Two\n## Cost', 'One Two'],
  ['asides', '## Non-goals (v1)\n- [ ] no\n## Work\n1. One\n## Acceptance Criteria\n- [ ] no', 'One'],
  ['aside labels', '**Files:**\n- a\n\n- [ ] One\n\nOut of scope:\n- [ ] no\n\nThen:\n- [ ] Two', 'One Two'],
  [
    'steps before a checklist',
    '# P\n## Steps\n1. One\n2. Two\n## Checklist\n- [ ] no\n## Manual QA\n- [ ] no',
    'One Two',
  ],
  ['numbers before a stray box', '1. One\n2. Two\n\n- [ ] Reviewed by Sam', 'One Two'],
  ['what is cancelled or parked', '- [ ] One\n- [-] Two\n## Backlog\n- [ ] no\n## Later / maybe\n- [ ] no', 'One Two!'],
  ['steps after a box', '- [x] Approved\n## Steps\n1. One\n2. Two', 'One Two'],
  ['boxes after a numbered remark', '# Bug\nTo reproduce:\n1. no\n2. no\n\nTODO:\n- [ ] One\n- [ ] Two', 'One Two'],
  ['a checklist after an outline', '## Plan\n- no\n- no\n## Checklist\n- [x] One\n- [ ] Two', 'One! Two'],
  ['a status line', '## Step 1: One\n**Status:** Complete\n## Step 2: Two\nStatus: not done', 'One! Two'],
  [
    'code, comments and front matter',
    '---\ntags:\n- [ ] no\n---\n<!--\n- [ ] no\n-->\n- [ ] One <!-- id -->\n````\n```\n## Step 1: no\n````\n- [ ] Two',
    'One Two',
  ],
];

describe('parsePlan', () => {
  test.each(PLANS)('reads %s, with any line ends', (_, text, expected) => {
    for (const end of ['\n', '\r\n', '\r', '  \n']) expect(listed(text.replaceAll('\n', end)).join(' ')).toBe(expected);
  });

  test.each([
    ...['✅ Add it', 'Add it ✔️', '~~Add it~~', '**~~Add it~~** (done)', 'Add it (Done)', 'Add it DONE', 'DONE: Add it'],
    ...['Add it — done', 'Add it [COMPLETE]', 'Add it ✅ Done', 'Add it (done 2025-01-31)', 'Add it - **DONE**'],
  ])('takes "%s" as done', (text) => {
    for (const lead of ['1. ', '## Step 1: ']) expect(listed(lead + text)).toEqual(['Add it!']);
  });

  test.each([
    ...['Set the state to DONE', 'Add it (not done)', '~~Redis~~ Postgres cache', 'Complete the form'],
    ...['Edit __init__.py and `**/a/**`', 'Match a/**/b and c/**/d', '2FA login', '1.5 times faster', 'Task list view'],
  ])('leaves "%s" open and as it is', (text) => {
    expect(listed(`1. ${text}`)).toEqual([text]);
  });

  test('an open box outranks a mark, but not a strike', () => {
    expect(listed('- [ ] One ✅\n- [ ] ~~Two~~\n- [ ] Six\n  - [x] a')).toEqual(['One', 'Two!', 'Six']);
  });

  test('gives a step what follows it, and counts its twins', () => {
    const text =
      '- [ ] Test\n  - [ ] a\n    b\n\nRun:\n```\nmake\n```\n<!-- no -->\n\n**Later on**\n- [x] Test\n---\n## Notes\nno';
    expect(parse(text)).toEqual([
      { number: 1, title: 'Test', details: '- [ ] a\n  b\n\nRun:\n```\nmake\n```', twins: 0, isDone: false },
      { number: 2, title: 'Test', details: '', twins: 1, isDone: true },
    ]);
    expect(parse('## Step 1\nDo.\n### Notes\nCare.\n## Risks\nno')).toMatchObject([
      { title: 'Step 1', details: 'Do.\n### Notes\nCare.' },
    ]);
  });

  test.each(['', '# Plan\nProse.', '# Plan\n## Goal\n- a\n## Steps\n- [ ]', '```\n- [ ] a'])('refuses %j', (text) => {
    expect(() => parse(text)).toThrow('The plan PLAN.md has no steps.');
  });

  test('takes 500 steps and no more', () => {
    expect(parse('- [ ] a\n'.repeat(500))).toHaveLength(500);
    expect(() => parse('- [ ] a\n'.repeat(501))).toThrow('PLAN.md has 501 steps');
  });

  test('reads a megabyte of any one thing without stalling', () => {
    const pieces = [
      ' ',
      '#',
      ' #',
      '`',
      '**a ',
      ' __a ',
      '~~',
      '<!--',
      '✅',
      '[ ] ',
      '(',
      '-',
      '\n',
      '- a\n',
      '  - [ ] a\n',
    ];
    const stairs = Array.from({ length: 1400 }, (_, depth) => `${'\t'.repeat(depth)}- a\n`).join('');
    const texts = pieces.flatMap((piece) =>
      (piece.includes('\n') ? [''] : ['', '## Step 1: ']).map(
        (lead) => `${lead}${piece.repeat(2 ** 20 / piece.length)}x`,
      ),
    );
    for (const text of [...texts, stairs, `1. a\n${stairs}`]) {
      const before = process.cpuUsage();
      unlessRefused(() => parse(text));
      expect(process.cpuUsage(before).user / 1e6, text.slice(0, 20)).toBeLessThan(10);
    }
  });
});

const ENCODINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\uFEFF${text}`),
  'Latin-1': (text) => Buffer.from(text, 'latin1'),
  'UTF-16 LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
};

describe('tickStep', () => {
  const tickSecond = (content) => tickStep(content, parse(decodeUserText(content))[1]);

  test.each(Object.entries(ENCODINGS))('changes no other byte in %s', (name, encode) => {
    const boxes = (mark) => `- [ ] Café\r\n- [${mark}] Café\r\n  - [${mark}] é\n- [ ] Café`;
    expect(tickSecond(encode(boxes(' ')))).toEqual(encode(boxes('x')));
    const numbers = (mark) => `1. Café\r\n2. ${mark}Été\r\n3. End`;
    expect(tickSecond(encode(numbers('')))).toEqual(encode(numbers(name === 'Latin-1' ? '(done) ' : '✅ ')));
  });

  test.each([
    [
      '## Step 1: A\n## Step 2: B\n- [ ] c\n```\n- [ ] d\n```',
      '## Step 1: A\n## ✅ Step 2: B\n- [x] c\n```\n- [ ] d\n```',
    ],
    ['- ✅ A\n- ⬜ B', '- ✅ A\n- ✅ B'],
    ['#Step 1: A\n#Step 2: B', '#Step 1: A\n# ✅ Step 2: B'],
    ['- [] A\n- [] B', '- [] A\n- [x] B'],
    ['1. A\n2. B (done)', '1. A\n2. B (done)'],
  ])('marks the second step of %j', (before, after) => {
    expect(String(tickSecond(Buffer.from(before)))).toBe(after);
  });

  test('finds nothing when the step is gone', () => {
    expect(tickStep(Buffer.from('- [ ] A'), { title: 'A', twins: 1 })).toBeUndefined();
    expect(tickStep(Buffer.from('Prose.'), { title: 'A', twins: 0 })).toBeUndefined();
  });

  test('makes that step done, and changes no other nor any title', () => {
    const samples = PLANS.map(([, text]) => text);
    const line = fc.constantFrom('', '- ⬜ A', '1.2 A', '-----', ...samples.flatMap((text) => text.split('\n')));
    const shuffled = fc.array(line, { maxLength: 12 }).map((lines) => lines.join('\n'));
    const plan = fc.oneof(shuffled, damaged(shuffled), damaged(fc.constantFrom(...samples)));
    const read = (content) =>
      (unlessRefused(() => parse(decodeUserText(content))) ?? []).map(({ details: _, ...step }) => step);
    fc.assert(
      fc.property(plan, fc.constantFrom(...Object.values(ENCODINGS)), (text, encode) => {
        const steps = read(encode(text));
        for (const step of steps) {
          const expected = steps.map((each) => (each === step ? { ...each, isDone: true } : each));
          expect(read(tickStep(encode(text), step))).toEqual(expected);
        }
      }),
      runs(1000),
    );
  });
});

describe('renderPlan', () => {
  test('writes a list that a person would', () => {
    const steps = [
      { title: 'Add `parse`', details: 'In src.\n\n- fast' },
      { title: ' ', details: '' },
    ];
    expect(renderPlan('Read plans.', steps)).toBe(
      '# Plan\n\n## Goal\n\n> Read plans.\n\n## Steps\n\n- [ ] Add `parse`\n\n  In src.\n\n  - fast\n\n- [ ] Step 2\n',
    );
    expect(renderPlan(undefined, steps)).not.toContain('Goal');
  });

  test('reads back as the same open steps, whatever the text holds', () => {
    const words = [
      '- [x] ',
      '\n## Step 1: ',
      '1. ',
      '**',
      '__',
      '~~',
      '✅',
      ' DONE',
      '(done)',
      '&#65;',
      '\n---',
      'Notes',
    ];
    const text = noise([...words, '\nStatus: done', '\n```\n', '\n~~~\n', '\n<!--']);
    const steps = fc.array(fc.record({ title: text.filter(plainLine), details: text }), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(text, steps, (goal, drafted) => {
        expect(parse(renderPlan(goal, drafted))).toMatchObject(
          drafted.map(({ title, details }) => ({
            title: plainLine(title),
            details: plainText(details).trim(),
            isDone: false,
          })),
        );
      }),
      runs(500),
    );
  });
});
