import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OmhError } from '../../base/errors.ts';
import { runGate } from '../../evidence/gate.ts';
import type { Receipt } from '../../evidence/receipt.ts';
import { withWorkingTree } from '../../system/git/main-checkout.ts';
import type { Repository } from '../../system/git/repository.ts';
import { copyIndex } from '../../system/git/scratch-index.ts';
import { setAside } from '../../system/git/work.ts';
import type { Worktree } from '../../system/git/worktree.ts';
import { ownIndex, writeNotes } from '../../system/git/worktree-notes.ts';
import { readProjectSettings, SETTINGS_FILE } from '../../system/project/settings.ts';
import { isTrusted } from '../../system/project/trust.ts';
import { newLogPath, recordReceipt } from './passes.ts';

const DEFAULT_MINUTES = 60;

/** The gate that a project has configured, in the user's own checkout. */
export interface CheckoutGate {
  readonly repository: Repository;
  readonly command: string;
  readonly copy: readonly string[];
  readonly minutes: number;
  readonly trusted: boolean;
}

export function checkoutGate(repository: Repository): CheckoutGate | null {
  const settings = readProjectSettings(repository.root);
  if (!settings?.gate) return null;
  const { gate: command, copy, limits } = settings;
  const minutes = limits.minutes ?? DEFAULT_MINUTES;
  return { repository, command, copy, minutes, trusted: isTrusted(repository, settings) };
}

export const treeOnDisk = ({ repository, copy }: CheckoutGate): Promise<string> =>
  withWorkingTree(repository, copy, async (tree) => tree);

export function requireTrust({ trusted }: CheckoutGate): void {
  if (trusted) return;
  throw new OmhError(
    `The gate in ${SETTINGS_FILE} is new or has changed, and omh runs it only once the user trusts it.`,
    'The user can read it and agree with `omh trust`.',
  );
}

/** Runs the gate on the files where they are, with their installed packages, and keeps what it proved. */
export async function runCheckoutGate(gate: CheckoutGate): Promise<Receipt> {
  requireTrust(gate);
  const { repository, command, minutes } = gate;
  const worktree = { root: repository.root, gitDir: mkdtempSync(join(tmpdir(), 'omh-gate-')) };
  try {
    await standIn(gate, worktree);
    const receipt = await runGate({ command, worktree, logPath: newLogPath(), timeoutMs: minutes * 60_000 });
    // Unless files changed meanwhile, the tree afterwards differs by the gate's by-products alone.
    const after = receipt.changedDuring.length === 0 ? [await treeOnDisk(gate)] : [];
    recordReceipt(repository, receipt, [receipt.tree, ...after]);
    return receipt;
  } finally {
    rmSync(worktree.gitDir, { recursive: true, force: true });
  }
}

/** The gate runner keeps an index and notes in a worktree's git directory. A scratch one spares the user's. */
async function standIn({ repository, copy }: CheckoutGate, worktree: Worktree): Promise<void> {
  await withWorkingTree(repository, copy, async (_tree, index, head) => {
    const isBorn = /^[0-9a-f]+$/.test(head);
    writeFileSync(join(worktree.gitDir, 'HEAD'), isBorn ? `${head}\n` : readFileSync(join(repository.gitDir, 'HEAD')));
    writeFileSync(join(worktree.gitDir, 'commondir'), `${repository.commonDir}\n`);
    copyIndex(index, ownIndex(worktree));
    writeNotes(worktree, { version: 1, source: repository.root, start: head, tip: head, copied: [], setAside: {} });
  });
  await setAside(worktree);
}
