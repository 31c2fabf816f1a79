import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readAgentSettings, settingsPath } from '../../src/runtime/agents/settings.ts';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { sandbox } from '../support/test-sandbox.ts';

const VERSION_1 = readFileSync(packagePath('tests', 'fixtures', 'agents', 'settings-v1.json'), 'utf8');

function read(content: string | Uint8Array) {
  sandbox().write({ [settingsPath()]: content });
  return readAgentSettings();
}

test.each([
  ['as written', VERSION_1],
  ['with a BOM and CRLF', `\uFEFF${VERSION_1.replaceAll('\n', '\r\n')}`],
  ['in another letter case', VERSION_1.replace('"api"', '" API"')],
  ['as UTF-16', Buffer.from(`\uFEFF${VERSION_1}`, 'utf16le')],
])('version 1 opens %s', (_, content) => {
  expect(read(content)).toEqual({
    version: 1,
    hermes: { localShell: true },
    'claude-code': { billing: 'api', permissions: 'least', passEnv: ['DATABASE_URL'] },
    codex: { billing: 'subscription', permissions: 'bypass', passEnv: [] },
  });
});

test.each([
  ['{\n"codex": {"biling": "api"}}', /agents\.json:2:\d+: codex\.biling: unknown key.*billing/],
  ['{"codex": {"permissions": "all"}}', /codex\.permissions/],
  ['{"codex": {"passEnv": ["A=b"]}}', /passEnv\[0\]: is not the name of a variable/],
  ['{"version": 2}', /needs a later omh/],
  ['{"version": 1,}', /not valid JSON/],
])('%j is refused with its place', (content, message) => {
  expect(() => read(content)).toThrow(message);
});
