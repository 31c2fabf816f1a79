import { OmhError } from '../../base/errors.ts';
import { runGateInCheckout } from '../../evidence/gate.ts';
import { newLogPath, recordReceipt } from '../../evidence/passes.ts';
import type { Receipt } from '../../evidence/receipt.ts';
import { withWorkingTree } from '../../system/git/main-checkout.ts';
import type { Repository } from '../../system/git/repository.ts';
import { readProjectSettings, SETTINGS_FILE } from '../../system/project/settings.ts';
import { isTrusted } from '../../system/project/trust.ts';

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
  const { repository, command, copy, minutes } = gate;
  const scope = repository.commonDir;
  const receipt = await runGateInCheckout(repository, copy, {
    command,
    scope,
    logPath: newLogPath(),
    timeoutMs: minutes * 60_000,
  });
  // Unless files changed meanwhile, the tree afterwards differs by the gate's by-products alone.
  if (receipt.changedDuring.length === 0) recordReceipt(scope, receipt, [await treeOnDisk(gate)]);
  return receipt;
}
