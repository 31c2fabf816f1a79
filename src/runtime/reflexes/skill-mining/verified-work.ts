import type { EventLog } from '../../base/event-log.ts';
import type { RunEvent } from '../../engine/state/events.ts';
import { listRuns, openRun, type StoredRun } from '../../engine/store.ts';
import { findProject } from '../../knowledge/memory/places.ts';

const MAX_RUNS = 500;

/** What omh itself saw of one run that an agent worked on and a gate verified. */
export interface VerifiedWork {
  readonly run: string;
  readonly project: string;
  readonly goal: string;
  readonly setup: string | null;
  readonly gate: string;
  readonly files: readonly string[];
  readonly steps: readonly ({ readonly prompt: string } | { readonly command: string })[];
  /** The tests that failed before a repair. */
  readonly stumbles: readonly string[];
}

/** Newest first. */
export function verifiedWork(log: EventLog, since: number): VerifiedWork[] {
  return listRuns(log)
    .slice(0, MAX_RUNS)
    .flatMap(({ id }) => {
      const run = openRun(log, id);
      return run?.state.rest?.status === 'verified' && run.state.createdAt >= since ? (workOf(run) ?? []) : [];
    });
}

function workOf({ id, state, log, stream }: StoredRun): VerifiedWork | null {
  const lanes = [...state.nodes.values()].filter(({ kept, work }) => kept && work && work.files.length > 0);
  const receipts = [state.integration, ...lanes.map(({ verdict }) => verdict)].flatMap((each) => each?.receipts ?? []);
  const gate = state.workbench.gate ?? receipts[0]?.command;
  if (!gate || !lanes.some(({ node }) => node.kind === 'agent')) return null;
  const verdicts = log
    .read<RunEvent>(stream)
    .flatMap(
      ({ event }) => ('verdict' in event && event.verdict) || ('integration' in event && event.integration) || [],
    );
  return {
    run: id,
    project: findProject(state.spec.repository.root).home,
    goal: state.spec.goal,
    setup: state.workbench.setup,
    gate,
    files: lanes.flatMap(({ work }) => work?.files ?? []),
    steps: lanes.flatMap<VerifiedWork['steps'][number]>(({ node }) =>
      node.kind === 'agent' ? { prompt: node.prompt } : node.kind === 'command' ? { command: node.run } : [],
    ),
    stumbles: verdicts.flatMap(({ receipts }) => receipts.flatMap(({ failing }) => failing)),
  };
}
