import { rmSync } from 'node:fs';
import type { Person } from '../base/consent.ts';
import { digest } from '../base/digest.ts';
import { InputError } from '../base/errors.ts';
import { filesIn, guardPath, readRecord, removeOldFiles, writeRecord } from '../base/files/guard-records.ts';
import { quoteText } from '../base/text/quote.ts';
import { hasRole } from '../hermes/tools.ts';
import type { GuardedCall } from './call.ts';
import type { GuardName } from './catalog.ts';

const VALID_MS = 60 * 60_000;

/** A call that a guard stopped, and that a person may let through once. */
export interface Block {
  readonly id: string;
  readonly guard: GuardName;
  readonly call: string;
  readonly at: number;
  readonly allowed: boolean;
}

const blockPath = (id: string): string => guardPath('blocks', `${id}.json`);
const isRecent = (block: Block | null): block is Block => block !== null && Date.now() - block.at < VALID_MS;

/** The same for a retry of the call, even if the model changes its timeout. */
export function blockId(guard: GuardName, { name, args, commands, cwd }: GuardedCall): string {
  const what = hasRole(name, 'shell') ? commands : Object.entries(args).sort(([a], [b]) => (a < b ? -1 : 1));
  return digest(guard, name, what, cwd).slice(0, 8);
}

export function recordBlock(guard: GuardName, call: GuardedCall): Block {
  const summary = `${call.name} ${quoteText(String(call.args.command ?? call.args.path ?? JSON.stringify(call.args)))}`;
  const block = { id: blockId(guard, call), guard, call: summary, at: Date.now(), allowed: false };
  removeOldFiles(guardPath('blocks'));
  writeRecord(blockPath(block.id), block);
  return block;
}

/** Newest first. */
export function recentBlocks(): Block[] {
  return filesIn(guardPath('blocks'))
    .map((path) => readRecord<Block>(path))
    .filter(isRecent)
    .sort((a, b) => b.at - a.at);
}

/** Without an id, the latest block. */
export function allowOnce(id: string | undefined, _person: Person): Block {
  const block = recentBlocks().find((each) => id === undefined || each.id === id);
  if (!block) {
    const cause = `No call ${id ? `with the id ${id} ` : ''}was blocked in the last hour.`;
    throw new InputError(cause, '`omh guards` lists the recent blocks.');
  }
  const allowed = { ...block, at: Date.now(), allowed: true };
  writeRecord(blockPath(block.id), allowed);
  return allowed;
}

export function isAllowed(id: string): boolean {
  const block = readRecord<Block>(blockPath(id));
  return isRecent(block) && block.allowed;
}

export function spendOverride(id: string): void {
  rmSync(blockPath(id), { force: true });
}
