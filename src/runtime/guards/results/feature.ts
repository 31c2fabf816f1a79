import type { BridgeFeature } from '../../hermes/bridge/feature.ts';
import type { HookPayloads } from '../../hermes/bridge/hooks.ts';
import { hasRole, toolNames } from '../../hermes/tools.ts';
import { isOn } from '../switches.ts';
import { offload, preview } from './offload.ts';
import { astGrepPlaybook, searchesCode } from './playbook.ts';

/** Where Hermes cuts a shell's output, so whatever it would deliver whole stays whole. */
const LARGE_CHARACTERS = 50_000;
const BULK_CHARACTERS = 8000;
/** They are how an offloaded output is read, or are of use only whole. */
const NEVER_OFFLOADED = toolNames('read', 'skillView', 'menuDescribe', 'vision', 'pageVision', 'computer');
const CODE_MODE =
  '[OMH Code mode] Print conclusions, not bulk: filter, count and compare inside the script, and print only what the next step needs.';

type Result = HookPayloads['transform_tool_result'];

/** Shapes what a tool gives back to the model: code mode, offloading, and the ast-grep playbook. */
export function resultsFeature({ hasShell }: { readonly hasShell: boolean }): BridgeFeature {
  const told = new Set<string>();
  const firstTime = (what: string, { session_id }: Result): boolean =>
    told.size < told.add(`${what} ${session_id}`).size;

  function shape(call: Result): string | undefined {
    const { tool_name: name, args, result, whole_output: whole, local } = call;
    const isCode = hasRole(name, 'code') && isOn('code-mode');
    const limit = isCode ? BULK_CHARACTERS : LARGE_CHARACTERS;
    const mayOffload = result.length > limit || whole !== undefined;
    const offloads = mayOffload && local && !NEVER_OFFLOADED.includes(name) && (isCode || isOn('offload'));
    const shorter = offloads ? shorten(result, limit, whole) : result;

    if (isCode && (firstTime('code-mode', call) || shorter !== result)) return withNote(shorter, CODE_MODE);
    const playbook =
      hasShell && local && searchesCode({ name, args }) && firstTime('ast-grep', call) && astGrepPlaybook();
    return playbook ? withNote(shorter, playbook) : shorter;
  }

  return {
    decide: {
      transform_tool_result: (call) => (isForModel(call) && typeof call.result === 'string' ? shape(call) : undefined),
    },
  };
}

/** A script inside `execute_code`, whose calls have no id, and a reflex both need the result as it is. */
const isForModel = ({ tool_call_id: id }: Result): boolean => Boolean(id) && !id.startsWith('omh-reflex-');

function fieldsOf(result: string): Record<string, unknown> | null {
  try {
    return result.startsWith('{') ? JSON.parse(result) : null;
  } catch {
    return null;
  }
}

/** Replaces the one field that holds the bulk, so that the exit code and any error stay in view. */
function shorten(result: string, limit: number, whole: string | undefined): string {
  const fields = fieldsOf(result);
  if (!fields) return offload(result);
  const { output, full_output_path: savedByHermes } = fields;
  if (savedByHermes) return JSON.stringify({ ...fields, output: preview(String(output), String(savedByHermes)) });
  if (whole !== undefined) return JSON.stringify({ ...fields, output: offload(whole) });
  const bulk = Object.entries(fields).find(([, value]) => JSON.stringify(value).length > result.length - limit / 2);
  if (!bulk) return offload(JSON.stringify(fields, null, 1));
  const [key, value] = bulk;
  if (typeof value === 'string' && value.length <= limit) return result;
  return JSON.stringify({
    ...fields,
    [key]: offload(typeof value === 'string' ? value : JSON.stringify(value, null, 1)),
  });
}

/** Hermes reads some results as JSON, so a note goes inside. */
function withNote(result: string, note: string): string {
  const isObject = Object.keys(fieldsOf(result) ?? {}).length > 0;
  return isObject ? `${result.trimEnd().slice(0, -1)}, "omh_note": ${JSON.stringify(note)}}` : `${result}\n\n${note}`;
}
