import { closeSync, existsSync, fstatSync, openSync, readSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { makePrivateDir } from '../base/files/atomic-write.ts';
import { plainText } from '../base/text/plain-text.ts';
import { maskSecrets } from '../base/text/secrets.ts';
import type { Receipt } from '../evidence/receipt.ts';
import { patchBetween } from '../system/git/changes.ts';
import { readContent } from '../system/git/work.ts';
import { openWorktree } from '../system/git/worktree.ts';
import { nodeFile, worktreePath } from './places.ts';
import type { StoredRun } from './store.ts';

const MAX_TRANSCRIPT_BYTES = 256 * 1024;

/** The end of what a lane has said and done, safe to print. */
export function readTranscript(run: StoredRun, node: string): string {
  const path = nodeFile(run.state, run.node(node), 'transcript.log');
  if (!existsSync(path)) return '';
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const end = Buffer.alloc(Math.min(size, MAX_TRANSCRIPT_BYTES));
    const length = readSync(file, end, 0, end.length, size - end.length);
    return new StringDecoder().write(end.subarray(0, length));
  } finally {
    closeSync(file);
  }
}

/** Calls back with `readTranscript`: at once, and whenever it has grown. Returns the way to stop. */
export function followTranscript(run: StoredRun, node: string, onText: (text: string) => void): () => void {
  const path = nodeFile(run.state, run.node(node), 'transcript.log');
  makePrivateDir(dirname(path));
  const watcher = watch(dirname(path), (_, name) => name === basename(path) && onText(readTranscript(run, node)));
  onText(readTranscript(run, node));
  return () => watcher.close();
}

/** A lane's patch so far, uncommitted files included; without a lane, that of the merged work. Safe to print. */
export async function readDiff(run: StoredRun, node?: string): Promise<string> {
  run.catchUp();
  const { spec, integration } = run.state;
  const each = node === undefined ? null : run.node(node);
  const live = each && each.stage !== 'succeeded' ? openWorktree(worktreePath(spec.id, each.key)) : null;
  const from = each ? each.start : spec.base;
  const to = live ? (await readContent(live)).tree : each ? each.work?.commit : integration?.commit;
  return from && to ? maskSecrets(plainText(await patchBetween(spec.repository, from, to))) : '';
}

/** A lane's own receipt, or else those of the merged work. */
export function readReceipts(run: StoredRun, node?: string): readonly Receipt[] {
  run.catchUp();
  const own = node === undefined ? null : run.node(node).verdict;
  return (own ?? run.state.integration)?.receipts ?? [];
}
