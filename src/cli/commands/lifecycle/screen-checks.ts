import { readSettings } from '../../../runtime/base/settings.ts';
import { type Finding, fail, ok, warn } from '../../../runtime/lifecycle/checks/check.ts';
import { activeTheme } from '../../../themes/catalog.ts';
import { DARK_BACKGROUND } from '../../../themes/palette.ts';
import { resolveTheme } from '../../../themes/theme.ts';
import { Job } from '../../../tui/child/job.ts';
import { hermesSkinName } from '../terminal/theme-list.ts';

const PATIENCE_MS = 20_000;
const ASKS_ITS_TERMINAL = 'read -r word && echo "$word $(stty size)"';

/** Starts a program as omh starts Hermes, types a word to it, and reads back the word and the size of its terminal. */
export async function checkTerminal(): Promise<Finding> {
  const env = { PATH: `${process.env.PATH}:/usr/bin:/bin` };
  const job = new Job({ program: '/bin/sh', args: ['-c', ASKS_ITS_TERMINAL], env, cwd: '/' }, { cols: 91, rows: 17 });
  let output = '';
  let timer: NodeJS.Timeout | undefined;
  const answered = await new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, false);
    void job.exited.then(() => resolve(false));
    job.onOutput((data) => {
      output += data;
      if (output.includes('hello 17 91')) resolve(true);
    });
    job.write(Buffer.from('hello\r'));
  });
  clearTimeout(timer);
  job.hangUp();
  if (answered) return ok('a program in a pseudo-terminal took a key and knew its size');
  return fail(
    `A pseudo-terminal started, but its program did not answer: ${output}`,
    'Check /dev/pts, /bin/sh and stty.',
  );
}

export function checkTheme(hermesHome: string): Finding {
  const name = activeTheme(readSettings().theme, hermesSkinName(hermesHome));
  const { problem } = resolveTheme(name, { hermesHome, background: DARK_BACKGROUND, hermesSkin: null });
  return problem ? warn(problem, 'Correct the skin, or choose another with `omh theme`.') : ok(name);
}
