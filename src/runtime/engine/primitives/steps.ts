import { listNames } from '../../base/text/words.ts';
import { judgeReceipt } from '../../evidence/receipt.ts';
import type { ExpanderInput, Expansion, NodeResult } from '../graph/expander.ts';
import type { ExpandNode, GraphNode, LaneNode } from '../graph/node.ts';

type Results = ExpanderInput['results'];

export const idsOf = (nodes: readonly GraphNode[]): string[] => nodes.map(({ id }) => id);

/** The lane, given the results of these nodes however they ended. */
export function fedBy(lane: LaneNode, needs: Iterable<string>): LaneNode {
  return { ...lane, needs: [...needs], requires: 0 };
}

/** The lane as one of several, of which one at most is kept. */
export function asRival(lane: LaneNode): LaneNode {
  return { ...lane, apart: true, optional: true };
}

/**
 * Adds the nodes, and after them a step that looks at how they ended and speaks for the whole. Their commands are
 * those of the primitive's outline, which was checked and accepted with the plan.
 */
export function andThen(nodes: readonly GraphNode[], next: Omit<ExpandNode, 'kind'>): Expansion {
  const step: ExpandNode = { kind: 'expand', internal: true, needs: idsOf(nodes), requires: 0, ...next };
  return { nodes: [...nodes, step], result: step.id, trusted: true };
}

/** Why a lane cannot be the one that is kept, or null. A gate that proves nothing is no pass. */
export function faultOf(result: NodeResult | undefined): string | null {
  if (result?.status !== 'succeeded') return result?.error ?? 'it did not run';
  const verdict = result.receipt && judgeReceipt(result.receipt);
  return verdict && verdict.kind !== 'passed' ? verdict.reason : null;
}

export function describeFaults(results: Results, ids: readonly string[]): string {
  return listNames(
    ids.map((id) => `${id} (${faultOf(results.get(id))})`),
    3,
  );
}

/** The winner's work joins the merge, and its output is the primitive's. */
export function crown(results: Results, winner: string, rivals: readonly string[]): Expansion {
  return { keep: [winner], drop: rivals.filter((id) => id !== winner), output: results.get(winner)?.output };
}

export interface Slots {
  /** For each slot, its lanes in order. The last one that ran speaks for it. */
  readonly slots: readonly (readonly string[])[];
  readonly optional?: readonly string[];
}

/** Hands on how each slot ended. It fails when one that matters failed, and when none succeeded. */
export function gather({ params, results }: ExpanderInput): Expansion {
  const { slots, optional = [] } = params as Slots;
  const value = slots.map((lanes) => {
    const id = lanes.find((lane) => results.get(lane)?.status !== 'succeeded') ?? lanes.at(-1) ?? '';
    const { status, output, error } = results.get(id) ?? {};
    return { id, status, output, error };
  });
  const failed = value.filter(({ status }) => status !== 'succeeded').map(({ id }) => id);
  const tolerated = failed.length < slots.length && failed.every((id) => optional.includes(id));
  if (failed.length === 0 || tolerated) return { value };
  return { value, fail: `${failed.length} of ${slots.length} failed: ${describeFaults(results, failed)}` };
}
