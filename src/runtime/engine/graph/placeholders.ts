import { InputError } from '../../base/errors.ts';
import type { LaneNode } from './node.ts';

/** By name: the parameters of a plan, or the item of a map. */
export type Values = ReadonlyMap<string, string>;

const PLACEHOLDER = /\{\{\s*([\p{L}\p{N}_.-]+)\s*\}\}/gu;
/** What would make a path mean more than itself in a glob. */
const WIDENS_SCOPE = /[*?{}]|^!|^[./\s]*$/;

export function placeholdersIn(text: string): string[] {
  return Array.from(text.matchAll(PLACEHOLDER), ([, name = '']) => name);
}

/** Braces around any other name are ordinary text. */
export function fillText(text: string, values: Values): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => values.get(name) ?? whole);
}

export function variableFor(prefix: string, name: string): string {
  return prefix + name.toUpperCase().replace(/[^A-Z0-9]/g, '_');
}

/** Puts values into a lane's title, prompt and scopes. Its commands get them only as variables. */
export function fillLane(lane: LaneNode, values: Values, prefix: string): LaneNode {
  if (values.size === 0) return lane;
  const vars = Object.fromEntries(Array.from(values, ([name, value]) => [variableFor(prefix, name), value]));
  return {
    ...lane,
    ...(lane.kind === 'agent' && { prompt: fillText(lane.prompt, values) }),
    title: lane.title && fillText(lane.title, values),
    writes: lane.writes?.map((glob) => fillScope(glob, values)),
    vars: { ...lane.vars, ...vars },
  };
}

function fillScope(glob: string, values: Values): string {
  for (const name of placeholdersIn(glob)) {
    const value = values.get(name);
    if (value === undefined || !WIDENS_SCOPE.test(value)) continue;
    throw new InputError(`"${value.slice(0, 200)}" would widen the scope ${glob}.`, `Give ${name} a plain path.`);
  }
  return fillText(glob, values);
}
