import type { z } from 'zod';
import type { InputError } from '../../base/errors.ts';
import type { FieldPath } from '../../base/files/document.ts';
import type { Expanders } from '../graph/expander.ts';
import type { LaneFields } from '../graph/fields.ts';
import type { AgentNode, LaneNode } from '../graph/node.ts';

/** The plan around a primitive. Paths start at the primitive's own key. */
export interface PlanReader {
  /** The id of the plan's node. */
  readonly id: string;
  /** One of its lanes, with the id `ID.NAME`. What the fields leave open is taken from the node. */
  lane(fields: LaneFields, path: FieldPath, name: string): LaneNode;
  /** A command of the plan's that is no lane of its own there, such as an undo. */
  command(run: string, path: FieldPath, id: string): LaneNode;
  /** The text with the plan's parameters in it. */
  fill(text: string): string;
  refuse(path: FieldPath, problem: string, fix: string): InputError;
}

/** What a primitive makes of its part of a plan. */
export interface ReadPrimitive {
  /** For the expander that has the primitive's name. */
  readonly params: unknown;
  /** What it will do, for the person who accepts the plan. */
  readonly summary: string;
  /** Every lane that it may add. */
  readonly lanes: readonly LaneNode[];
  /** The most agent lanes that it can add. */
  readonly calls: number;
  /** The node whose answer it reads, and the shape that an agent must give that answer. */
  readonly source?: { readonly id: string; readonly path: FieldPath; readonly schema: AgentNode['schema'] };
  readonly whole?: boolean;
}

/** One word of the plan vocabulary. */
export interface Primitive<Spec> {
  readonly schema: z.ZodType<Spec>;
  read(spec: Spec, reader: PlanReader): ReadPrimitive;
  readonly expanders: Expanders;
}

export function countAgents(lanes: readonly LaneNode[]): number {
  return lanes.filter(({ kind }) => kind === 'agent').length;
}

/** Lanes that are named by their own `id`, or else by their place, from 1. */
export function readLanes(
  list: readonly LaneFields[],
  reader: PlanReader,
  path: FieldPath = [],
  prefix = '',
): LaneNode[] {
  const names = list.map(({ id }, index) => id ?? String(index + 1));
  return list.map((fields, index) => {
    const name = names[index] ?? '';
    if (names.indexOf(name) < index) {
      throw reader.refuse([...path, index, 'id'], `duplicate id "${name}".`, 'Give each lane an id of its own.');
    }
    return reader.lane(fields, [...path, index], prefix + name);
  });
}

/** A command is checked by its exit code. An agent that only says that it is done is checked by nothing. */
export function requireGates(lanes: readonly LaneNode[], reader: PlanReader, path: FieldPath, fix: string): void {
  const index = lanes.findIndex(({ kind, gate }) => kind === 'agent' && !gate);
  if (index >= 0) throw reader.refuse([...path, index], 'nothing checks this agent, so its word would be enough.', fix);
}
