import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateDir } from '../../base/files/atomic-write.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { maskingStrings, maskSecrets } from '../../base/text/secrets.ts';
import { isJson } from '../graph/answer-text.ts';
import type { NodeResult } from '../graph/expander.ts';
import { nodeFile } from '../places.ts';
import { speakerFor } from '../state/relations.ts';
import type { NodeState, RunState, SettledStage } from '../state/state.ts';

const PREVIEW_CHARACTERS = 2000;
/** A single call cannot open the file behind a preview, so its needs share this much of its prompt. */
const SINGLE_CALL_CHARACTERS = 100_000;

/** A need's result as a lane receives it: short output in full, and long output as a preview and a file. */
export interface Input extends Pick<NodeResult, 'status' | 'output' | 'error' | 'files'> {
  readonly truncated: boolean;
  readonly file: string | null;
}

/** Whole or not at all. Not flushed, as a lane would wait for that. */
export function writeRunFile(path: string, content: string): void {
  makePrivateDir(dirname(path));
  writeFileSync(`${path}.tmp`, content, { mode: 0o600 });
  renameSync(`${path}.tmp`, path);
}

/** Stores a node's output beside the log, which gets only the preview that this returns. */
export function saveOutput(state: RunState, each: NodeState, output: string, value?: unknown): string {
  const masked = maskSecrets(output);
  writeRunFile(nodeFile(state, each, 'output.txt'), masked);
  if (value === undefined) rmSync(nodeFile(state, each, 'value.json'), { force: true });
  else writeRunFile(nodeFile(state, each, 'value.json'), JSON.stringify(value, maskingStrings));
  return masked.slice(0, PREVIEW_CHARACTERS);
}

function readIfThere(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

function hasOutput({ work, verdict, expansion }: NodeState): boolean {
  return Boolean(work ?? verdict ?? expansion);
}

export function resultOf(state: RunState, need: NodeState): NodeResult {
  const each = speakerFor(state, need);
  const read = (name: Parameters<typeof nodeFile>[2]): string =>
    hasOutput(each) ? readIfThere(nodeFile(state, each, name)) : '';
  // A full disk or a kill may have cut a line short.
  const calls = read('tool-calls.ndjson').split('\n').filter(isJson);
  return {
    status: need.stage as SettledStage,
    output: each.node.kind === 'ask' ? (each.answer ?? '') : read('output.txt'),
    value: JSON.parse(read('value.json') || 'null'),
    error: need.stage === 'succeeded' ? null : need.reason,
    files: each.work?.files ?? [],
    receipt: each.verdict?.receipts[0] ?? null,
    model: each.observedModel,
    toolCalls: calls.map((line) => JSON.parse(line)),
  };
}

export function inputsOf(state: RunState, { node, needs }: NodeState): [id: string, input: Input][] {
  const readsFiles = node.kind !== 'agent' || node.tools !== false;
  const room = Math.max(PREVIEW_CHARACTERS, readsFiles ? 0 : Math.floor(SINGLE_CALL_CHARACTERS / needs.length));
  return needs.map((need) => {
    const { status, output, error, files } = resultOf(state, need);
    const speaker = speakerFor(state, need);
    const file = hasOutput(speaker) ? nodeFile(state, speaker, 'output.txt') : null;
    const truncated = file !== null && output.length > room;
    return [need.id, { status, output: truncated ? output.slice(0, room) : output, truncated, file, error, files }];
  });
}

/** The end of some output, to follow a reason after a colon. */
export function lastLines(output: string): string {
  const end = plainLine(output.trimEnd().split('\n').slice(-3).join(' ')).slice(-300);
  return end && `: ${end}`;
}
