import type { Readable, Writable } from 'node:stream';
import { describeError } from '../../base/errors.ts';
import { speakJsonLines } from '../../system/processes/json-lines.ts';

/** One JSON object a line, the same both ways. A request without an id wants no answer. */
interface Message {
  readonly id?: number | string;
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
  const handling = new Set<Promise<void>>();

  async function answer({ id, method = '', params }: Message): Promise<void> {
    try {
      const result = await handle(method, params);
      if (id !== undefined) lines.send({ id, result: result ?? null });
    } catch (error) {
      if (id !== undefined) lines.send({ id, error: describeError(error) });
    }
  }

  function receive(message: Message): boolean {
    if (message.method) {
      const work = answer(message).finally(() => handling.delete(work));
      handling.add(work);
    } else lines.settle(message.id, message.result, message.error);
    return true;
  }

  const lines = speakJsonLines(input, output, { receive, gone: () => new PeerGone('Hermes has ended.') });
  return {
    closed: lines.closed.then(async () => void (await Promise.all(handling))),
    request: (method, params) => lines.request((id) => ({ id, method, params })),
  };
}
