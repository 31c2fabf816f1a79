import { InputError } from '../base/errors.ts';
import { plainLine } from '../base/text/plain-text.ts';
import { didYouMean } from '../base/text/words.ts';
import type { RunDefinition } from '../engine/definitions/definition.ts';
import { withVerifier } from '../engine/definitions/verifier.ts';
import { CATALOG, type CatalogEntry, namesOf } from './catalog.ts';

/** A workflow that is made of a text alone: a plan's path, a goal, or a saved plan's parameters. */
export interface PlainWorkflow extends Pick<CatalogEntry, 'name' | 'aliases' | 'summary'> {
  define(text: string): RunDefinition | Promise<RunDefinition>;
}

export type AnyWorkflow = CatalogEntry | PlainWorkflow;

const PLAIN: readonly PlainWorkflow[] = [
  {
    name: 'dag-ulw',
    aliases: [],
    summary: 'Plan a goal as parallel lanes, and run it to a verified branch',
    define: async (goal) => (await import('../engine/definitions/planner.ts')).plannedRun(goal),
  },
  {
    name: 'ulw-work',
    aliases: [],
    summary: 'Run a plan file, and have a verifier judge the result',
    async define(path) {
      if (!path) throw new InputError('ulw-work needs a plan.', 'Give its path, or --from the run that made it.');
      return withVerifier({ workflow: 'plan', ...(await import('../engine/plan/read-plan.ts')).readPlan(path) });
    },
  },
  {
    name: 'ulw-maestro',
    aliases: [],
    summary: 'Hand a task to Claude Code, Codex or Hermes, named first in the text',
    define: async (text) => (await import('../engine/maestro/handoff-run.ts')).maestroRun(text),
  },
];

const BUILT_IN: readonly AnyWorkflow[] = [...CATALOG, ...PLAIN];

/** `omh ulw research` means `ulw-research`. */
export function builtInWorkflow(name: string): AnyWorkflow | undefined {
  const bare = name.toLowerCase().replace(/^\//, '');
  return BUILT_IN.find((each) => namesOf(each).some((own) => own === bare || own === `ulw-${bare}`));
}

/** The built-in workflows, then the saved ones that none of those hides. */
export async function allWorkflows(cwd: string): Promise<AnyWorkflow[]> {
  const { savedWorkflows } = await import('./saved.ts');
  return [...BUILT_IN, ...savedWorkflows(cwd).filter(({ name }) => !builtInWorkflow(name))];
}

export async function findWorkflow(name: string, cwd: string): Promise<AnyWorkflow> {
  const builtIn = builtInWorkflow(name);
  if (builtIn) return builtIn;
  const all = await allWorkflows(cwd);
  const saved = all.find((each) => namesOf(each).includes(name.normalize().toLowerCase()));
  if (saved) return saved;
  const names = all.flatMap(namesOf).flatMap((each) => [each, each.replace(/^ulw-/, '')]);
  throw new InputError(
    `There is no workflow "${plainLine(name)}".${didYouMean(name, names)}`,
    '`omh workflows` lists them.',
  );
}
