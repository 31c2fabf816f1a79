import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { requirePerson } from '../../../src/runtime/base/consent.ts';
import { statePath } from '../../../src/runtime/base/paths.ts';
import { readProjectSettings, SETTINGS_FILE } from '../../../src/runtime/system/project/settings.ts';
import { isTrusted, trustSettings } from '../../../src/runtime/system/project/trust.ts';
import { sandbox } from '../../support/test-sandbox.ts';

const SAMPLE = readFileSync('tests/fixtures/project/project-v1.yaml', 'utf8');
const repository = { root: '/code/app', gitDir: '/code/app/.git', commonDir: '/code/app/.git' };

function reader() {
  const box = sandbox();
  expect(readProjectSettings(box.project)).toBeNull();
  return (content) => {
    box.write({ [SETTINGS_FILE]: content });
    return readProjectSettings(box.project);
  };
}

test('settings read the same however they were saved', () => {
  const read = reader();
  const settings = read(SAMPLE);
  expect(settings).toMatchObject({
    gate: 'npm test',
    setup: 'npm ci',
    limits: { parallel: 2, usd: 2.5 },
    serialGates: true,
  });
  expect(read(Buffer.from(`\uFEFF# Ours\n${SAMPLE}`.replaceAll('\n', '\r\n'), 'utf16le'))).toEqual(settings);
  expect(read('# nothing yet\n')).toMatchObject({ gate: null, copy: [], limits: {}, serialGates: false });
  expect(read('copy: .env\ngate: true\nsetup:')).toMatchObject({ copy: ['.env'], gate: 'true', setup: null });
});

test.each([
  ['gaet: npm test', /project.yaml:1:1: gaet: unknown key.*gate/],
  ['copy:\n  - .env\n  - ../keys', /project.yaml:3:5: copy\[1\]: is outside the repository/],
  ['limits: {parallel: 0}', /limits.parallel/],
  ['gate: "a \\e[2K b"', /gate: holds a control character/],
  ['gate: npm\u00a0test', /gate: holds a no-break space/],
  ['version: 2', /later omh/],
])('%j is refused with its place', (text, message) => expect(() => reader()(text)).toThrow(message));

test('trust holds for those settings in that repository, and only a person gives it', () => {
  const read = reader();
  const settings = read(SAMPLE);
  process.env.OMH_AGENT = '1';
  expect(() => trustSettings(repository, settings, requirePerson('trust them'))).toThrow(/Only a person/);
  expect(isTrusted(repository, settings)).toBe(false);
  delete process.env.OMH_AGENT;
  trustSettings(repository, settings, requirePerson('trust them'));
  expect(isTrusted(repository, read(`# A comment\n${SAMPLE}`))).toBe(true);
  expect(isTrusted(repository, read(SAMPLE.replace('npm ci', 'npm ci; ./other')))).toBe(false);
  expect(isTrusted(repository, read(SAMPLE.replace('2.5', '250')))).toBe(false);
  expect(isTrusted({ ...repository, commonDir: '/code/other/.git' }, settings)).toBe(false);
  writeFileSync(statePath('trust', readdirSync(statePath('trust'))[0]), '{damaged');
  expect(isTrusted(repository, settings)).toBe(false);
});

test('trust that version 1 recorded still holds', () => {
  const settings = reader()(SAMPLE);
  cpSync('tests/fixtures/project/trust-v1', statePath('trust'), { recursive: true });
  expect(isTrusted(repository, settings)).toBe(true);
});
