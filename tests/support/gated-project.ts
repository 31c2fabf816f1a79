import { join } from 'node:path';
import { runGate } from '../../src/runtime/evidence/gate.ts';
import { judgeReceipt, logOf, testsOf } from '../../src/runtime/evidence/receipt.ts';
import { project } from '../system/git/project.ts';

/** A worktree with these files, and a way to run gates in it. `statuses` maps each test's id to its status. */
export async function gatedProject(files, variables = {}) {
  const { box, lane } = await project(files);
  const worktree = await lane();
  let logs = 0;
  async function gate(command, options = {}) {
    const logPath = join(box.root, `${++logs}.log`);
    const receipt = await runGate({ worktree, command, logPath, variables, ...options });
    const tests = testsOf(receipt);
    return {
      receipt,
      tests,
      log: logOf(receipt),
      verdict: judgeReceipt(receipt).kind,
      statuses: Object.fromEntries(tests.map(({ id, status }) => [id, status])),
      message: (name) => tests.find((test) => test.name === name)?.message,
    };
  }
  return { box, worktree, gate };
}
