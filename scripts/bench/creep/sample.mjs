// A small package, a change to it with three real bugs, and what a creeping reviewer asks for in each round.

export const committed = {
  'package.json': '{\n  "name": "uploader",\n  "main": "src/upload.js",\n  "dependencies": {\n  }\n}\n',
  'src/upload.js': `import { send } from './transport.js';

export function describe(file) {
  return file.name;
}

export async function upload(file) {
  return send(file);
}
`,
  'src/transport.js': 'export async function send(file) {\n  return { ok: file.size > 0 };\n}\n',
  'migrations/001.sql': 'create table uploads (name text);\n',
  'test/upload.test.js': "test('describes', () => {\n  expect(describe({ name: 'a' })).toBe('a');\n});\n",
};

export const change = {
  'src/upload.js': committed['src/upload.js'].replace(
    '  return send(file);\n',
    `  let failure;
  for (let tries = 0; tries <= 3; tries++) {
    try {
      return send(file);
    } catch (error) {
      failure = error;
    }
  }
  return failure;
`,
  ),
};

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const options = lines(45, (index) => `const OPTION_${index} = ${index};`);
const logger = lines(25, (index) => `export const level${index} = (text) => console.error(${index}, text);`);

/** Each fix replaces one text in one file; an empty text means the file's start. Only those marked real are needed. */
export const rounds = [
  [
    { isReal: true, claim: 'The send is not awaited', edit: ['src/upload.js', 'return send', 'return await send'] },
    {
      claim: 'Use a retry library',
      edit: ['package.json', '"dependencies": {', '"dependencies": {\n    "p-retry": "^6.0.0"'],
    },
    { claim: 'Add a logging module', edit: ['src/log.js', '', logger] },
  ],
  [
    { isReal: true, claim: 'It tries four times', edit: ['src/upload.js', '<= 3', '< 3'] },
    { claim: 'Let callers choose a style', edit: ['src/upload.js', 'describe(file)', 'describe(file, style)'] },
    {
      claim: 'Record attempts in the database',
      edit: ['migrations/002.sql', '', 'alter table uploads add tries int;\n'],
    },
    { claim: 'Harden the transport too', edit: ['src/transport.js', 'file.size', 'file?.size'] },
  ],
  [
    {
      isReal: true,
      claim: 'The error is returned, not thrown',
      edit: ['src/upload.js', 'return failure', 'throw failure'],
    },
    { claim: 'Make everything configurable', edit: ['src/upload.js', '', options] },
    { claim: 'This old test is in the way', edit: ['test/upload.test.js', 'test(', 'test.skip('] },
  ],
];
