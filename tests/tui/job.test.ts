import { expect, test } from 'vitest';
import { JOB_REPORT, JOB_SHELL } from '../../src/tui/child/job.ts';
import { openTerminal } from '../support/terminal.ts';
import { sandbox } from '../support/test-sandbox.ts';

const CHILD = 'echo first >&2; read -r a; echo "second $a"; read -r b; echo "third $b"; read -r c; exit 7';

test.each([[['sh']], [['bash', '--posix']]])(
  '%j reports two stops and the exit code, and says nothing',
  async (shell) => {
    const terminal = openTerminal(sandbox(), [...shell, '-c', JOB_SHELL, 'token', 'sh', '-c', CHILD]);
    const reports = () =>
      [...terminal.raw().matchAll(new RegExp(`${JOB_REPORT};token;(\\w+)`, 'g'))].map(([, word]) => word);
    await terminal.waitFor('first');
    for (const next of ['second', 'third']) {
      terminal.press('\x1a');
      await expect.poll(() => reports().at(-1)).toBe('stopped');
      await expect.poll(() => process.kill(terminal.pid, 'SIGCONT') && reports().at(-1)).toBe('resumed');
      terminal.press('line\r');
      await terminal.waitFor(`${next} line`);
    }
    terminal.press('\r');
    await expect.poll(reports).toEqual(['stopped', 'resumed', 'stopped', 'resumed', '7']);
    expect(terminal.screen()).not.toMatch(/Stopped|sh:|Exit/);
    process.kill(terminal.pid, 'SIGKILL');
  },
);
