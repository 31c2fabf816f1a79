import { changedFiles, touchedPaths } from '../../system/git/changes.ts';
import { omhRef } from '../../system/git/refs.ts';
import { scopeViolations } from '../../system/git/scopes.ts';
import { commitWork } from '../../system/git/work.ts';
import { runCommand } from '../../system/processes/run-command.ts';
import { type CommandNode, isLane, writesOf } from '../graph/node.ts';
import { nodeFile } from '../places.ts';
import type { StepEnd, Work } from '../state/events.ts';
import type { NodeState } from '../state/state.ts';
import { inputsOf, lastLines, saveOutput, writeRunFile } from './outputs.ts';
import type { Attempt, Step } from './step.ts';

const LISTED_VIOLATIONS = 5;
/** The way out that every lane which writes is told of. */
const OBJECTION = /^[\s*_"“>#-]*((?:this|it) (?:cannot|can't|can not) be done as asked\b[\s\S]*)/im;
const MAX_OBJECTION = 2000;

/** One attempt of a lane. Whatever the lane says of itself, its work is what git shows afterwards. */
export async function workStep(step: Step, each: NodeState): Promise<StepEnd> {
  const { node, id } = each;
  if (!isLane(node)) throw new Error(`${id} is not a lane.`);
  const attempt =
    node.kind === 'command'
      ? await attemptCommand(step, each, node)
      : await (await import('./agent-attempt.ts')).attemptAgent(step, each, node);
  if (attempt.failure && (step.signal.aborted || each.stop)) return { type: 'step-stopped', node: id };

  const preview = saveOutput(step.state, each, attempt.output, attempt.value);
  const { work, violations } = await collectWork(step, each, attempt, preview);
  const failed = { type: 'step-failed', node: id, work, checks: { exited: true, schemaValid: true } } as const;
  if (attempt.failure) return { ...failed, ...attempt.failure };

  const writes = writesOf(node);
  if (violations.length > 0) {
    const more = violations.length > LISTED_VIOLATIONS ? ` And ${violations.length - LISTED_VIOLATIONS} more.` : '';
    const reason = violations.slice(0, LISTED_VIOLATIONS).join(' ') + more;
    const feedback = `${reason} Put those files back as they were, and finish within your scope.`;
    return { ...failed, reason, feedback: writes.length > 0 ? feedback : undefined };
  }
  const objection = node.kind === 'agent' && writes.length > 0 && OBJECTION.exec(attempt.output)?.[1];
  if (objection) return { type: 'objected', node: id, reason: objection.trim().slice(0, MAX_OBJECTION), work };
  if (node.kind === 'agent' && writes.length > 0 && work.files.length === 0) {
    const refused = attempt.denied?.length ? ` (refused: ${attempt.denied.join('; ').slice(0, 300)})` : '';
    return { ...failed, reason: `it was to write and changed nothing${refused}${lastLines(preview)}` };
  }
  return { type: 'work-finished', node: id, work, heard: attempt.heard ?? 0 };
}

/** A command that was cut short starts again in a clean worktree, as it may not be safe to run twice in one. */
async function attemptCommand(step: Step, each: NodeState, node: CommandNode): Promise<Attempt> {
  const { state, worktrees, signal } = step;
  const worktree = await worktrees.open(each, signal, 'fresh');
  const inputs = nodeFile(state, each, 'inputs.json');
  writeRunFile(inputs, JSON.stringify(Object.fromEntries(inputsOf(state, each))));
  const own = { OMH_RUN: state.spec.id, OMH_NODE: each.id, OMH_INPUTS: inputs };
  const { exitCode, stdout, stdoutCut, tail } = await runCommand({
    command: node.run,
    cwd: worktree.root,
    variables: { ...node.vars, ...own, ...(await worktrees.portOf(each.key)) },
    logPath: nodeFile(state, each, 'transcript.log'),
    signal,
    onStart: worktrees.track,
  });
  const output = stdoutCut ? `${stdout}\n[omh cut the output here]\n` : stdout;
  if (exitCode === 0) return { worktree, output };
  const reason = `the command exited with code ${exitCode}${lastLines(tail)}`;
  return { worktree, output, failure: { reason, checks: { exited: true, schemaValid: false } } };
}

async function collectWork(
  { state, worktrees }: Step,
  each: NodeState,
  { worktree, failure }: Attempt,
  preview: string,
): Promise<{ work: Work; violations: string[] }> {
  const { id, repository, base } = state.spec;
  const from = each.from ?? base;
  if (!worktree || (!failure && (await worktrees.passOn(each, worktree)))) {
    return { work: { from, commit: from, files: [], flags: [], preview }, violations: [] };
  }

  const message = `${each.node.title?.trim() || each.id}\n\nLane ${each.id} of omh run ${id}.`;
  const committed = await commitWork(worktree, { message, ref: omhRef(id, each.key) });
  const { commit } = committed;
  // A later attempt's worktree may have been made from the earlier one's work, which is checked again with it.
  const changes = each.work ? await changedFiles(repository, from, commit) : committed.changes;
  const violations = scopeViolations(worktree.root, writesOf(each.node), changes).map(({ reason }) => reason);

  // A repair stands on the merged tree, so the lane's own share is picked out of all that changed since it began.
  const touched = new Set([...touchedPaths(changes), ...(each.work?.files ?? [])]);
  const since = each.start && each.start !== from ? await changedFiles(repository, each.start, commit) : changes;
  const own = since.filter(({ path }) => touched.has(path));
  return { work: { from, commit, files: touchedPaths(own), flags: [], preview }, violations };
}
