import { EventLog } from '../../../runtime/base/event-log.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { driverPid, standingOf } from '../../../runtime/engine/standing.ts';
import { listRuns, openRun } from '../../../runtime/engine/store.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ flags }: Invocation): void {
  const log = new EventLog();
  const runs = listRuns(log)
    .flatMap(({ id }) => openRun(log, id) ?? [])
    .map(({ id, state }) => ({
      id,
      goal: state.spec.goal,
      ...standingOf(state),
      pid: driverPid(state),
      root: state.spec.repository.root,
      created: new Date(state.createdAt).toISOString(),
      landed: state.landed?.where ?? null,
    }));
  const line = ({ id, status, goal, landed }: (typeof runs)[number]): string =>
    `${id}  ${(landed ? 'landed' : status).padEnd(11)}  ${plainLine(goal.slice(0, 100))}`;
  report(flags, runs, () => runs.map(line).join('\n') || 'No runs yet. Start one with `omh run --goal TEXT`.');
}
