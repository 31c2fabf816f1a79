import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { downloadModel, installModel, modelStatus } from '../../../src/runtime/knowledge/embeddings/install.ts';
import {
  checkoutModelFolder,
  MODEL_REVISION,
  VOCABULARY,
  WEIGHTS,
} from '../../../src/runtime/knowledge/embeddings/model-files.ts';
import { openLibrary } from '../../../src/runtime/knowledge/skills/library.ts';
import { sandbox } from '../../support/test-sandbox.ts';
import { POD_REQUEST } from '../skills/skill-files.ts';

/** A mirror of the hub on loopback, and an empty folder for the model. */
async function mirror(answer: (response: ServerResponse, file: Buffer) => unknown = (to, file) => to.end(file)) {
  const box = sandbox();
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    const [, path = ''] = url.split(`/Xenova/all-MiniLM-L6-v2/resolve/${MODEL_REVISION}/`);
    asked.push(path);
    answer(response, readFileSync(join(checkoutModelFolder(), path)));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  box.onDispose(() => server.close().closeAllConnections());
  const folder = join(box.root, 'model');
  const env = { HF_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, OMH_EMBEDDINGS: folder };
  for (const each of [box.env, process.env]) Object.assign(each, env);
  return { box, folder, asked };
}

test('only `omh embeddings fetch` downloads, and only what is missing', async () => {
  const { box, folder, asked } = await mirror();
  const [status, match] = await Promise.all([box.omh(['embeddings']), box.omh(['skills', 'match', POD_REQUEST])]);
  expect(status.stdout).toMatch(/by words alone.*\nRun `omh embeddings fetch`/);
  expect([match.stdout, match.stderr, asked]).toEqual([expect.stringContaining('omh-kubernetes'), '', []]);

  const fetched = await box.omh(['embeddings', 'fetch', '--json']);
  expect(JSON.parse(fetched.stdout)).toMatchObject({ state: 'ready', folder });
  await installModel();
  box.write({ [join(folder, VOCABULARY.path)]: 'cut short' });
  await downloadModel(folder);
  expect(asked).toEqual([VOCABULARY.path, WEIGHTS.path, VOCABULARY.path]);
});

test.each<[string, Parameters<typeof mirror>[0]]>([
  ['HTTP 404', (response) => response.writeHead(404).end()],
  ['SHA-256', (response, file) => response.end(file.reverse())],
  ['SHA-256', (response, file) => response.write(Buffer.concat([file, file]))],
  ['no answer', (response, file) => response.write(file.subarray(0, 100))],
])('a download that fails with "%s" says so and leaves nothing', async (cause, answer) => {
  const { folder } = await mirror(answer);
  await expect(installModel(cause === 'no answer' ? { silenceMs: 200 } : {})).rejects.toMatchObject({
    message: expect.stringContaining(cause),
    fix: expect.stringContaining('HF_ENDPOINT'),
  });
  expect(existsSync(folder) ? readdirSync(folder) : []).toEqual([]);
});

test('with other files in a chosen folder, matching goes by words and a fetch overwrites nothing', async () => {
  const { box, folder, asked } = await mirror();
  for (const { path, bytes } of [VOCABULARY, WEIGHTS])
    box.write({ [join(folder, path)]: Buffer.alloc(bytes, 'x\xff') });
  expect(openLibrary(box.project).match(POD_REQUEST)[0]?.name).toBe('omh-kubernetes');
  expect(modelStatus().state).toBe('damaged');
  await expect(installModel()).rejects.toThrow('holds other files');
  expect(asked).toEqual([]);
});
