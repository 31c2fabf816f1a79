import { join } from 'node:path';
import type { Answer, ModelRequest } from '../../src/runtime/models/scripted/script.ts';
import type { Sandbox } from '../support/sandbox.ts';

export type Call = NonNullable<Answer['tools']>[number];
/** A call, or a function that makes one from the results so far. */
type Move = Call | ((results: Record<string, string>, request: ModelRequest) => Call | Promise<Call>);

export const shell = (command: string): Call => ({ name: 'terminal', args: { command } });
export const code = (source: string): Call => ({ name: 'execute_code', args: { code: source } });
export const read = (path: string): Call => ({ name: 'read_file', args: { path } });
export const write = (path: string, content: string): Call => ({ name: 'write_file', args: { path, content } });

/** A model that makes these calls in turn. `results` fills with what it got back, by the same names. */
export function playing(moves: Record<string, Move>, last = 'Played out.') {
  const names = Object.keys(moves);
  const results: Record<string, string> = {};
  async function script(request: ModelRequest): Promise<Answer> {
    const { step, results: got } = request;
    if (step > 0) results[names[step - 1] ?? ''] = got.at(-1) ?? '';
    const move = moves[names[step] ?? ''];
    return move ? { tools: [typeof move === 'function' ? await move(results, request) : move] } : { text: last };
  }
  return { script, results };
}

export function writeRules(box: Sandbox, rules: unknown[]): string {
  const path = join(box.omhHome, 'rules', 'toolcall-rules.json');
  box.write({ [path]: JSON.stringify({ schema_version: 'omh_toolcall_rules/v1', rules }, null, 2) });
  return path;
}

/** A trusted project, with a remote, whose gate passes while value.txt holds no "bad". */
export async function gatedProject(box: Sandbox, gate = 'bash check.sh'): Promise<void> {
  box.commit({
    '.omh/project.yaml': `gate: ${gate}\n`,
    'check.sh': 'echo ran > run.log; ! grep bad value.txt\n',
    'value.txt': 'first\n',
    'package.json': JSON.stringify({ scripts: { deploy: 'touch ../deployed', save: 'git commit -am saved' } }),
  });
  box.git('init', '--quiet', '--bare', '../remote.git');
  box.git('remote', 'add', 'origin', join(box.root, 'remote.git'));
  box.git('push', '--quiet', '-u', 'origin', 'main');
  await box.omh(['trust', '--yes']);
}
