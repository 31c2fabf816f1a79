import { hasRole } from '../../hermes/tools.ts';
import type { Value } from '../format/template.ts';

export interface ToolResult {
  readonly value: Value;
  /** Why the call failed, or null. */
  readonly failure: string | null;
  /** A guard or a person would not let the command run. */
  readonly refused: boolean;
}

export function jsonObjectIn(text: string): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(text);
    return parsed && typeof parsed === 'object' ? { ...parsed } : {};
  } catch {
    return {};
  }
}

/** The plugin's answer when Hermes does not offer the tool by this name. */
export const isMissingTool = (raw: string): boolean =>
  /^Hermes has no tool named /.test(String(jsonObjectIn(raw).error));

/** Reads what one of Hermes's tools returned. Output that is JSON lends its fields to the value. */
export function readToolResult(tool: string, raw: string): ToolResult {
  const fields = jsonObjectIn(raw);
  const { output, content, error, exit_code: exitCode, success, status } = fields;
  const text = (
    typeof output === 'string'
      ? output
      : typeof content === 'string'
        ? hasRole(tool, 'read')
          ? content.replace(/^ *\d+\|/gm, '')
          : content
        : raw
  ).trim();
  const isRefusal = status === 'blocked' || status === 'pending_approval' || /^BLOCKED\b/.test(String(error));
  const refused = isRefusal || (hasRole(tool, 'shell') && exitCode === undefined);
  const exit = exitCode ? `The command exited with ${exitCode}. ${text.slice(-300)}` : null;
  const failure = error ? String(error) : (exit ?? (refused || success === false ? 'The call failed.' : null));
  return { value: { text, fields: { ...jsonObjectIn(text), ...fields } }, failure, refused };
}
