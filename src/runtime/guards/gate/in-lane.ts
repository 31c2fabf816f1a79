import { sep } from 'node:path';
import { gateFeedback } from '../../evidence/feedback.ts';
import { runGate } from '../../evidence/gate.ts';
import { findPass, newLogPath } from '../../evidence/passes.ts';
import { judgeReceipt } from '../../evidence/receipt.ts';
import { treeOf } from '../../system/git/commits.ts';
import { readContent } from '../../system/git/work.ts';
import { openWorktree } from '../../system/git/worktree.ts';
import type { Guard } from '../judge.ts';
import { releasesIn } from './releases.ts';
import { editsFirst, GATE_LABEL, sendsOtherContent } from './unproven.ts';

export type LaneGate = Omit<Parameters<typeof runGate>[0], 'worktree' | 'logPath' | 'scope' | 'reuse'>;

/** A lane can wait, so its guard runs the gate itself when the lane tries to commit, push or deploy. */
export function laneGateGuard(root: string, gate: LaneGate): Guard {
  return {
    name: 'gate',
    async object(call) {
      const releases = await releasesIn(call, (folder) => (folder + sep).startsWith(root + sep));
      const worktree = releases.length > 0 ? openWorktree(root) : null;
      if (!worktree) return null;
      const early = releases.map(editsFirst).find(Boolean);
      if (early) return early;

      const untouched = await treeOf(worktree, worktree.start);
      const isProven = (tree: string): boolean => tree === untouched || findPass(root, gate.command, tree) !== null;
      if (!isProven((await readContent(worktree)).tree)) {
        const receipt = await runGate({ ...gate, worktree, scope: root, logPath: newLogPath() });
        const { kind, reason } = judgeReceipt(receipt);
        if (kind !== 'passed') {
          return `${GATE_LABEL} No ${releases[0]?.kind} until the gate passes.\n${gateFeedback(receipt, reason, 'your files')}`;
        }
      }
      const others = await Promise.all(releases.map((release) => sendsOtherContent(worktree, release, isProven)));
      return others.find(Boolean) ?? null;
    },
  };
}
