import { InputError } from '../../base/errors.ts';
import type { RunDefinition } from '../../engine/definitions/definition.ts';
import type { RunState } from '../../engine/state/state.ts';
import { requireRepository } from '../../system/git/repository.ts';
import { CATALOG, type CatalogEntry } from '../catalog.ts';
import { handoffOf } from './handoff.ts';
import { type GivenOptions, readOptions } from './options.ts';
import { stepNode } from './replay.ts';

export interface WorkflowRequest {
  readonly cwd: string;
  readonly text: string;
  readonly options: GivenOptions;
  /** The run whose result it starts from. */
  readonly from?: RunState;
}

/** A run of a named workflow. Bad input is refused here, before anything is stored. */
export async function defineWorkflow(entry: CatalogEntry, request: WorkflowRequest): Promise<RunDefinition> {
  const { name } = entry;
  const { from } = request;
  const options = readOptions(request.options);
  const goal = request.text.trim() || from?.spec.goal || entry.defaultGoal;
  if (!goal) throw new InputError(`${name} needs a goal.`, `Say what it is for: ${name} TEXT`);
  const [workflow, repository] = await Promise.all([entry.load(), requireRepository(request.cwd)]);
  const given = from ? handoffOf(from, repository) : {};
  const prepared = await workflow.prepare?.({ text: request.text.trim(), options, repository, catalog: CATALOG });
  const { readOnly, limits, review, unattended } = workflow;
  const nodes = [stepNode({ workflow: name, options, given, prepared, taken: [] })];
  return { workflow: name, goal, nodes, readOnly, limits, review, unattended };
}
