import { join } from 'node:path';
import { expect } from 'vitest';
import type { Script } from '../../../src/runtime/models/scripted/script.ts';
import { useExecutors } from '../../support/executors.ts';
import { project } from '../support.ts';

export const CLIS = ['claude-code', 'codex'] as const;

/** A repository to run omh in, with all three owners pointed at one script. */
export async function stage(script: Script, files = undefined) {
  const box = project(files);
  const model = await box.model(script);
  useExecutors(box, model);
  /** The run, once its `--json` matches. */
  async function reaches(id, wanted) {
    let run = null;
    const show = async () => {
      run = await box.json(['show', id]);
      return run;
    };
    await expect.poll(show, { interval: 300 }).toMatchObject(wanted);
    return run;
  }
  return { box, model, reaches };
}

/** How many tool results a conversation holds. Unlike `step`, a steer or a resume does not reset it. */
export const toolsRun = ({ messages }) => messages.filter(({ role }) => role === 'tool').length;

/** What the scripted model reports for this many calls, when the script gives no figures. */
export const tokensOf = (calls) => ({ input: 400 * calls, cached: 600 * calls, output: 50 * calls });

export function installSkill(box, owner, name, description) {
  const folder = owner === 'codex' ? '.codex' : '.claude';
  const text = `---\nname: ${name}\ndescription: ${description}\n---\nDo it well.\n`;
  box.write({ [join(box.home, folder, 'skills', name, 'SKILL.md')]: text });
}
