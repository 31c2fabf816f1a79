import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { describeError } from '../../base/errors.ts';

/** One JSON object a line, the same both ways. A request without an id wants no answer. */
interface Message {
  readonly id?: number;
  readonly method?: string;
  readonly params?: unknown;
  readonly result?: unknown;
  readonly error?: string;
}

/** The other end hung up before it answered. */
export class PeerGone extends Error {}

export interface Peer {
  request(method: string, params: unknown): Promise<unknown>;
  /** Settles once the other end has hung up and its last request has been handled. */
  readonly closed: Promise<void>;
}

export function connectPeer(
  input: Readable,
  output: Writable,
  handle: (method: string, params: unknown) => unknown,
): Peer {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  const handling = new Set<Promise<void>>();
  let lastId = 0;
  let open = true;
  const send = (message: Message): void => void output.write(`${JSON.stringify(message)}\n`);

  async function answer({ id, method = '', params }: Message): Promise<void> {
    try {
      const result = await handle(method, params);
      if (id !== undefined) send({ id, result: result ?? null });
    } catch (error) {
      if (id !== undefined) send({ id, error: describeError(error) });
    }
  }

  function receive(line: string): void {
    const message = parse(line);
    if (message?.method) {
      const work = answer(message).finally(() => handling.delete(work));
      handling.add(work);
    } else if (message?.id !== undefined) {
      const request = waiting.get(message.id);
      waiting.delete(message.id);
      if (message.error === undefined) request?.resolve(message.result);
      else request?.reject(new Error(message.error));
    }
  }

  const lines = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }).on('line', receive);
  lines.on('error', () => lines.close());
  output.on('error', () => {}); // The other end is gone; its input ends next.
  const closed = new Promise((resolve) => lines.once('close', resolve)).then(async () => {
    open = false;
    for (const request of waiting.values()) request.reject(new PeerGone('Hermes has ended.'));
    await Promise.all(handling);
  });

  return {
    closed,
    request: (method, params) =>
      new Promise((resolve, reject) => {
        if (!open) return reject(new PeerGone('Hermes has ended.'));
        waiting.set(++lastId, { resolve, reject });
        send({ id: lastId, method, params });
      }),
  };
}

function parse(line: string): Message | null {
  try {
    return JSON.parse(line);
  } catch {
    return null; // Hermes was killed in the middle of a line.
  }
}
