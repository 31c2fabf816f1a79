import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { OmhError } from '../../base/errors.ts';
import type { Variables } from './environment.ts';

/** Below the range that the system gives to outgoing connections, so a port stays free until its lane binds it. */
const FIRST = 20_000;
const LAST = 32_000;
const reserved = new Set<number>();

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

/** A port that nothing listens on and that no other lane of this process holds. */
export async function reservePort(): Promise<number> {
  for (let attempt = 0; attempt < 200; attempt++) {
    const port = randomInt(FIRST, LAST);
    if (reserved.has(port)) continue;
    reserved.add(port);
    if (await isFree(port)) return port;
    reserved.delete(port);
  }
  throw new OmhError(`No free port was found between ${FIRST} and ${LAST}.`, 'Allow omh to listen on 127.0.0.1.');
}

export function releasePort(port: number): void {
  reserved.delete(port);
}

export function portVariables(port: number): Variables {
  return { PORT: String(port), OMH_PORT: String(port) };
}
