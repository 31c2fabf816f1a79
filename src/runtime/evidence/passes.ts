import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { digest } from '../base/digest.ts';
import { makePrivateDir } from '../base/files/atomic-write.ts';
import { guardPath, readRecord, removeOldFiles, writeRecord } from '../base/files/guard-records.ts';
import { judgeReceipt, type Receipt } from './receipt.ts';

/** A pass counts only in its scope: a repository's common git directory, a lane's worktree or a run's folder. */
const passPath = (scope: string, command: string, tree: string): string =>
  guardPath('gates', `${digest(scope, command, tree)}.json`);

export function newLogPath(): string {
  makePrivateDir(guardPath('gates'));
  return guardPath('gates', `${randomUUID()}.log`);
}

/** The receipt, if the latest run of this command on this tree passed. */
export function findPass(scope: string, command: string, tree: string): Receipt | null {
  return readRecord<{ receipt: Receipt }>(passPath(scope, command, tree))?.receipt ?? null;
}

/** Keeps a pass under each of the trees. Any other result takes an earlier pass away. */
export function recordReceipt(scope: string, receipt: Receipt, trees: readonly string[] = [receipt.tree]): void {
  removeOldFiles(guardPath('gates'));
  for (const path of trees.map((tree) => passPath(scope, receipt.command, tree))) {
    if (judgeReceipt(receipt).kind === 'passed') writeRecord(path, { receipt });
    else rmSync(path, { force: true });
  }
}
