import type { PipedProcess } from '../system/processes/executor.ts';
import { speakJsonLines } from '../system/processes/json-lines.ts';

const METHOD_NOT_FOUND = -32601;

interface RpcMessage {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: unknown;
  readonly result?: unknown;
  readonly error?: { readonly message: string };
}

export interface RpcHandlers {
  /** Returns false for a notification that it does not know. */
  notified(method: string, params: never): boolean;
  /** Returns null for a request that it does not know. That is refused, so the other end never hangs on it. */
  asked?(method: string, params: never): Promise<unknown> | null;
  unknown(line: string): void;
}

export interface Rpc {
  call<Result>(method: string, params: object): Promise<Result>;
  notify(method: string): void;
}

export function speakJsonRpc(child: PipedProcess, handlers: RpcHandlers): Rpc {
  function receive({ id, method, params, result, error }: RpcMessage): boolean {
    if (method === undefined) {
      lines.settle(id, result, error?.message);
      return id !== undefined;
    }
    if (id === undefined) return handlers.notified(method, params as never);
    const refuse = (): void =>
      lines.send({ jsonrpc: '2.0', id, error: { code: METHOD_NOT_FOUND, message: `omh has no ${method}.` } });
    const answer = handlers.asked?.(method, params as never);
    if (answer) answer.then((value) => lines.send({ jsonrpc: '2.0', id, result: value }), refuse);
    else refuse();
    return Boolean(answer);
  }

  const lines = speakJsonLines(child.stdout, child.stdin, { receive, unknown: handlers.unknown });
  return {
    call: (method, params) => lines.request((id) => ({ id, method, params })),
    notify: (method) => lines.send({ method }),
  };
}
