import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { digest } from '../../base/digest.ts';
import { makePrivateDir } from '../../base/files/atomic-write.ts';
import { judgeReceipt, type Receipt } from '../../evidence/receipt.ts';
import type { Repository } from '../../system/git/repository.ts';
import { guardPath, readRecord, removeOldFiles, writeRecord } from '../records.ts';

const passPath = ({ commonDir }: Repository, command: string, tree: string): string =>
  guardPath('gates', `${digest(commonDir, command, tree)}.json`);

export function newLogPath(): string {
  makePrivateDir(guardPath('gates'));
  removeOldFiles(guardPath('gates'));
  return guardPath('gates', `${randomUUID()}.log`);
}

/** The receipt, if the latest run of this command on this tree passed. */
export function findPass(repository: Repository, command: string, tree: string): Receipt | null {
  return readRecord<{ receipt: Receipt }>(passPath(repository, command, tree))?.receipt ?? null;
}

/** Keeps a pass under each of the trees. Any other result takes an earlier pass away. */
export function recordReceipt(repository: Repository, receipt: Receipt, trees: readonly string[]): void {
  for (const path of trees.map((tree) => passPath(repository, receipt.command, tree))) {
    if (judgeReceipt(receipt).kind === 'passed') writeRecord(path, { receipt });
    else rmSync(path, { force: true });
  }
}
