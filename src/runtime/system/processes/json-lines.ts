import type { Readable, Writable } from 'node:stream';

export interface JsonLines {
  send(message: object): void;
  /** Sends the message that `build` makes for a new id, and waits until `settle` is called with that id. */
  request<Result>(build: (id: string) => object): Promise<Result>;
  settle(id: unknown, result: unknown, error?: string): void;
  /** Settles when the other end has hung up. */
  readonly closed: Promise<void>;
}

export interface LineHandlers<Message> {
  /** Returns false for a message that it does not know. */
  receive(message: Message): boolean;
  unknown?(line: string): void;
  /** What requests fail with once the other end has hung up. Without it they never settle. */
  gone?(): Error;
}

/** One JSON object a line, both ways. */
export function speakJsonLines<Message>(input: Readable, output: Writable, handlers: LineHandlers<Message>): JsonLines {
  const { receive, unknown, gone } = handlers;
  const waiting = new Map<unknown, { resolve(result: never): void; reject(error: Error): void }>();
  let lastId = 0;
  let partial = '';
  let isOpen = true;

  function read(line: string): void {
    try {
      if (!line.trim() || receive(JSON.parse(line))) return;
    } catch {
      // Not JSON, or a known name with a shape that has changed.
    }
    unknown?.(line);
  }

  // Not readline: it also breaks lines at U+2028, which JSON leaves unescaped.
  input.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) read(line);
  });
  output.on('error', () => {}); // The other end is gone; its input ends next.
  const hungUp = new Promise((resolve) => input.on('end', resolve).on('close', resolve).on('error', resolve));

  const send = (message: object): void => void output.write(`${JSON.stringify(message)}\n`);
  return {
    send,
    closed: hungUp.then(() => {
      read(partial);
      isOpen = false;
      if (gone) for (const request of waiting.values()) request.reject(gone());
    }),
    request: (build) =>
      new Promise((resolve, reject) => {
        if (!isOpen && gone) return reject(gone());
        const id = `omh-${++lastId}`;
        waiting.set(id, { resolve, reject });
        send(build(id));
      }),
    settle(id, result, error) {
      const request = waiting.get(id);
      waiting.delete(id);
      if (error === undefined) request?.resolve(result as never);
      else request?.reject(new Error(error));
    },
  };
}
