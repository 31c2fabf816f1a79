// Stands for the viewer that `hermes` is on a shared gateway. It runs no hook: it sends what is typed to the gateway,
// and notes for its terminal which conversation it shows, as Hermes does.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import WebSocket from 'ws';

const socket = new WebSocket(process.env.VIEWER_GATEWAY);
const waiting = new Map();
let shown;

const request = (method, params) =>
  new Promise((resolve) => {
    waiting.set(waiting.size + 1, resolve);
    socket.send(JSON.stringify({ jsonrpc: '2.0', id: waiting.size, method, params }));
  });

socket.on('message', (data) => {
  for (const { id, result, error, params } of String(data).trim().split('\n').map(JSON.parse)) {
    if (error) console.log(`Error: ${error.message}`);
    waiting.get(id)?.(result);
    if (params?.type === 'message.complete' && params.session_id === shown)
      console.log(params.payload.text.split('\n').at(-1));
  }
});

function adopt({ session_id }, stored) {
  shown = session_id;
  const tty = execFileSync('tty', { stdio: ['inherit'], encoding: 'utf8' }).trim();
  const folder = join(process.env.HOME, '.hermes', 'terminal-sessions');
  const path = join(folder, `tty${tty.replaceAll('/', '-')}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${path}.new`, JSON.stringify({ session_id: stored, cwd: process.cwd(), ts: Date.now() / 1000 }));
  renameSync(`${path}.new`, path);
  console.log(`Session: ${stored}`);
}

async function create() {
  const created = await request('session.create', { cwd: process.cwd() });
  adopt(created, created.stored_session_id);
}

await once(socket, 'open');
await create();
for await (const line of createInterface({ input: process.stdin })) {
  const [word, argument] = line.split(' ');
  if (word === '/new') await create();
  else if (word === '/resume') adopt(await request('session.resume', { session_id: argument }), argument);
  else if (word === '/compress')
    console.log(`Compression: ${(await request('session.compress', { session_id: shown }))?.summary.headline}`);
  else if (word === '/quit') process.exit(0);
  else if (word.startsWith('/'))
    console.log((await request('slash.exec', { session_id: shown, command: line.slice(1) })).output);
  else {
    const isBusy = async () =>
      (await request('session.active_list', {})).sessions.find(({ id }) => id === shown).status !== 'idle';
    while (await isBusy()) await new Promise((resolve) => setTimeout(resolve, 50));
    await request('prompt.submit', { session_id: shown, text: line });
  }
}
