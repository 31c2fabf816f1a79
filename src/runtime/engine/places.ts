import { statePath } from '../base/paths.ts';
import { OMH_BRANCHES } from '../system/git/refs.ts';
import type { NodeState, RunState } from './state/state.ts';

export function runPath(id: string, ...parts: string[]): string {
  return statePath('runs', id, ...parts);
}

type NodeFile = 'output.txt' | 'value.json' | 'transcript.log' | 'tool-calls.ndjson' | 'inputs.json';

export function nodeFile({ spec }: RunState, { key }: NodeState, name: NodeFile): string {
  return runPath(spec.id, key, name);
}

export function artifactPath({ spec }: RunState, name: string): string {
  return runPath(spec.id, 'artifacts', name);
}

export function worktreePath(id: string, key: string): string {
  return statePath('worktrees', id, key);
}

export function branchOf(id: string): string {
  return OMH_BRANCHES + id;
}
