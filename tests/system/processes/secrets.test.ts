import { expect, test } from 'vitest';
import { findSecrets, maskSecrets } from '../../../src/runtime/base/text/secrets.ts';

// Put together here, so that no scanner takes this file for a leak.
const random = 'q7Lm2Xv9Rt4Bn8Kc1Zp5Hd3Wf6Jy0Gs2Ae7U';

test.each([
  ['use ', `sk-ant-api03-${random}`, ' here'],
  ['(', `ghp_${random}`, ')'],
  ['', `AKIA${'Q7LM2XV9RT4BN8KC'}`, ''],
  ['', `xoxb-1234-${random}`, ''],
  ['jwt ', `eyJ${random}.eyJ${random}.${random}`, ''],
  ['Authorization: Bearer ', random, ''],
  ['postgres://app:', 'p@ss-word', '@db.example.com/app'],
  ['redis://:', 'hunter2', '@cache:6379'],
  ['export DB_PASSWORD=', 'swordfish', '; run'],
  ['AWS_SECRET_ACCESS_KEY = ', `${random}/x+y`, ''],
  ['{"apiKey": "', 'two words', '"}'],
  ['client_secret: ', 'abc123xyz', ''],
  ['the password is ', 'hunter22', ' for now'],
  ['GET /x?token=', 'abcd1234', '&page=2'],
  ['key:\n', '-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----', '\ndone'],
  ['cut off: ', '-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl', '\n# tests 3'],
])('masks the secret after %j', (before, secret, after) => {
  const masked = maskSecrets(before + secret + after);
  expect(masked).toBe(`${before}[masked]${after}`);
  expect(findSecrets(masked)).toEqual([]);
});

test.each([
  'Fixed in 5d1c0a7be3f94c62a8e07b19d4f6a3c58e2b7d90 with a risk-based-prioritisation-of-tasks',
  'sk-learn-compatible-estimators and task-123456789012345678',
  'max_tokens=4096, tokens: 120000',
  'password: string; const token = await readToken(); token = lexer.next()',
  'API_KEY=$OPENAI_API_KEY or api_key: "<your key>"',
  'The token is short-lived. Bearer authentication is used. Password: required',
  'https://example.com:8080/a@b and git@github.com:acme/app.git',
  'if (token === expected) PWD=/home/app',
  'SyntaxError: Unexpected token: "export"',
])('leaves %j alone', (text) => expect(maskSecrets(text)).toBe(text));

test('masks the values of secret variables, but not short values, paths or other variables', () => {
  const environment = { DEMO_KEY: 'correct horse', CI_TOKEN: 'yes', SSH_KEY: '/keys/id_rsa', EDITOR: 'nano --wait' };
  expect(maskSecrets('correct horse yes /keys/id_rsa nano --wait', environment)).toBe(
    '[masked] yes /keys/id_rsa nano --wait',
  );
});

test('megabytes of near misses finish, as they would not in quadratic time', () => {
  for (const unit of [
    'a',
    'sk-',
    'eyJ',
    'eyJaaaaaaaaa.',
    '://a:',
    'token',
    'token="',
    'token=a.',
    ' ',
    '-----BEGIN ',
    'Bearer ',
  ]) {
    expect(maskSecrets(`${unit.repeat(500_000 / unit.length)}\nend`)).toMatch(/\nend$/);
  }
});
