import { describeError, isDiskFull } from '../../base/errors.ts';
import { fallingCount } from '../../evidence/baseline.ts';
import type { Receipt } from '../../evidence/receipt.ts';
import { mayRunTests } from '../../evidence/runners/table.ts';
import { findWeakenedTests } from '../../evidence/weakened-tests.ts';
import { setBranch } from '../../system/git/refs.ts';
import { resolveCommit } from '../../system/git/repository.ts';
import { gateOf, isLane, writesOf } from '../graph/node.ts';
import { branchOf } from '../places.ts';
import type { Integration, RunEvent, Verdict } from '../state/events.ts';
import { failuresOf } from '../state/outcome.ts';
import { mergedLanes } from '../state/relations.ts';
import type { NodeState, RunState } from '../state/state.ts';
import { RUN_STREAM_PREFIX } from '../store.ts';
import { assignBlame } from './blame.ts';
import type { GateCall, Gates } from './gates.ts';
import type { Step } from './step.ts';

/** Merges the lanes that succeeded into the run's branch, and gates the result. */
export async function integrate(step: Step): Promise<Integration> {
  const { state, worktrees, gates, signal } = step;
  const lanes = mergedLanes(state);
  let merged = { commit: null as string | null, lanes: lanes.map(({ id }) => id), flags: [], blame: null, remarks: [] };
  try {
    const commit = await worktrees.merged(lanes);
    if (lanes.length > 0) await moveBranch(step, commit);
    merged = { ...merged, commit };
    if (lanes.length === 0 && failuresOf(state).length > 0) return { ...merged, ...unproven('No lane left any work.') };

    const [verdict, weakened] = await Promise.all([
      gateMerged(state, gates, commit, signal),
      weakenedInMerge(state, lanes, commit),
    ]);
    const last = verdict.receipts.at(-1);
    if (verdict.outcome === 'failed' && last && !signal.aborted) {
      return {
        ...merged,
        ...verdict,
        flags: weakened,
        ...(await assignBlame(step, lanes, last, verdict.reason ?? '')),
      };
    }
    const counted = commit === state.spec.base || signal.aborted ? [] : verdict.receipts;
    return { ...merged, ...verdict, flags: [...weakened, ...(await fallingCounts(step, counted))] };
  } catch (error) {
    if (isDiskFull(error)) throw error;
    return { ...merged, outcome: 'failed', reason: describeError(error), receipts: [] };
  }
}

/** The user may have committed on the run's branch since omh last set it. Those commits keep a branch of their own. */
async function moveBranch({ log, state, record }: Step, commit: string): Promise<void> {
  const { id, repository } = state.spec;
  const tip = await resolveCommit(repository, `refs/heads/${branchOf(id)}`);
  const setByOmh = (): boolean =>
    log
      .read<RunEvent>(RUN_STREAM_PREFIX + id)
      .flatMap(({ event }) => (event.type === 'integrated' ? event.integration : event.type === 'merged' ? event : []))
      .some((merge) => merge.commit === tip);
  if (tip && tip !== commit && !setByOmh()) {
    const kept = `omh-kept/${id}-${tip.slice(0, 8)}`;
    await setBranch(repository, kept, tip);
    record({
      type: 'warned',
      warning: `${branchOf(id)} held commits that are not in this result. They are on ${kept}.`,
    });
  }
  record({ type: 'merged', commit });
  await setBranch(repository, branchOf(id), commit);
}

/** The plan's gate. Without one, the lanes' own gates stand in for it, if every lane that wrote has one. */
function finalGates(state: RunState): Omit<GateCall, 'signal'>[] {
  if (state.workbench.gate) return [{ command: state.workbench.gate }];
  const lanes = [...state.nodes.values()].filter(
    ({ node, kept, stage }) => isLane(node) && kept && stage === 'succeeded',
  );
  if (lanes.some(({ node }) => writesOf(node).length > 0 && !gateOf(node))) return [];
  const calls = lanes.flatMap(({ node }) => (isLane(node) && node.gate ? { command: node.gate, vars: node.vars } : []));
  return [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];
}

export async function gateMerged(state: RunState, gates: Gates, commit: string, signal: AbortSignal): Promise<Verdict> {
  const calls = finalGates(state);
  if (calls.length === 0) return unproven('No gate is configured, so nothing checked the merged work.');
  const receipts: Receipt[] = [];
  for (const call of calls) {
    const receipt = await gates.at(commit, { ...call, signal });
    const verdict = await gates.judge(receipt, commit);
    receipts.push(receipt);
    if (verdict.outcome !== 'passed') return { ...verdict, receipts };
  }
  return { outcome: 'passed', reason: null, receipts };
}

/** What the lanes together did to the tests, beyond what was found of each. */
async function weakenedInMerge(state: RunState, lanes: readonly NodeState[], to: string): Promise<string[]> {
  const { repository, base: from } = state.spec;
  if (to === from) return [];
  const gates = finalGates(state).map(({ command }) => command);
  const known = new Set(lanes.flatMap(({ work }) => work?.flags ?? []));
  const found = await findWeakenedTests(repository, { from, to, gates });
  return found.map(({ reason }) => reason).filter((reason) => !known.has(reason));
}

async function fallingCounts({ gates, signal }: Step, receipts: readonly Receipt[]): Promise<string[]> {
  const flags: string[] = [];
  // When a runner prints no count, code may have ended it early. A plain script is spared its run at base.
  for (const receipt of receipts.filter(({ counts, command }) => counts || mayRunTests(command))) {
    const base = await gates.atBase({ command: receipt.command, signal });
    const flag = base && fallingCount(receipt, base);
    if (flag) flags.push(flag);
  }
  return flags;
}

function unproven(reason: string): Verdict {
  return { outcome: 'unproven', reason, receipts: [] };
}
