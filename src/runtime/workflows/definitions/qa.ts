import { listNames } from '../../base/text/words.ts';
import type { PastResult } from '../../engine/graph/expander.ts';
import type { GraphNode } from '../../engine/graph/node.ts';
import { judgeReceipt } from '../../evidence/receipt.ts';
import { gateVerdict, Halt, passed, requireGate, together } from '../flow/steps.ts';
import type { Flow, Steps, Workflow } from '../flow/workflow.ts';
import { background, gateOutput, paragraphs, section } from '../parts/prose.ts';

const TEST_FILES = ['**/{test,tests,spec,__tests__}/**', '**/*[._]{test,spec}.*', '**/test_*'];

const ANGLES = {
  input: 'empty, huge, malformed and non-ASCII input, and values at each boundary',
  state: 'calls that repeat, overlap or come out of order, and state left from before',
  failure: 'missing files, failing dependencies, and work that is cut off halfway',
};

export const qa: Workflow = {
  *steps(flow) {
    return { report: yield* attackAndFix(flow, requireGate(flow.gate)) };
  },
};

/** A finding is a test that omh saw fail where the gate was green. Tests join the branch only with their fix. */
export function* attackAndFix(flow: Flow, gate: string): Steps<string> {
  const angles = Object.entries(ANGLES).slice(0, flow.options.lanes);
  const [baseline, ...results] = yield* together([
    { kind: 'command', id: 'baseline', title: 'Check that the gate is green', phase: 'QA', run: 'true', gate },
    ...angles.flatMap(([name, angle]) => attack(flow, gate, name, angle)),
  ]);
  if (!passed(baseline)) throw new Halt(`the gate must be green first. ${gateVerdict(baseline)}`);

  const held: string[] = [];
  const fixed: string[] = [];
  const open: string[] = [];
  for (const [index, [name]] of angles.entries()) {
    const [tests, check] = results.slice(2 * index) as [PastResult, PastResult];
    const verdict = check.receipt && judgeReceipt(check.receipt).kind;
    if (verdict === 'passed') {
      const ranMore = (check.receipt?.counts?.passed ?? 1) > (baseline.receipt?.counts?.passed ?? 0);
      if (ranMore) held.push(`${name}: no test failed in ${listNames(tests.files)}`);
      else open.push(`${name}: the gate ran no new test of ${listNames(tests.files)}`);
    } else if (verdict === 'failed' || verdict === 'timeout') {
      const finding = `${name}: ${listNames(check.receipt?.failing ?? []) || 'a test'} failed in ${listNames(tests.files)}`;
      const problem = yield* fix(flow, gate, name, tests, check);
      (problem ? open : fixed).push(`${finding}, and ${problem ?? 'passes now'}`);
    } else open.push(`${name}: nothing was tested: ${tests.error ?? gateVerdict(check)}`);
  }
  const report = paragraphs(section('Fixed', fixed), section('Open', open), section('No finding', held));
  if (open[0]) throw new Halt(open[0], report);
  return report;
}

function attack({ goal, given }: Flow, gate: string, name: string, angle: string): GraphNode[] {
  const prompt = paragraphs(
    `You are a hostile tester. Try to break this with ${angle}:\n${goal}`,
    "Write your scenarios as tests in a new file that the project's gate runs. Assert the right behaviour, so that a " +
      'fault makes its test fail, and leave it failing: someone else fixes the code. Only a failing test is a finding.',
    background(given),
  );
  const id = `attack-${name}`;
  return [
    {
      kind: 'agent',
      id,
      title: `Attack: ${name}`,
      phase: 'QA',
      needs: ['baseline'],
      prompt,
      writes: TEST_FILES,
      apart: true,
    },
    { kind: 'gate', id: `try-${name}`, title: `Run the ${name} tests`, phase: 'QA', needs: [id], on: [id], gate },
  ];
}

/** Null when the fix turned the tests green without touching them, and otherwise what went wrong. */
function* fix(flow: Flow, gate: string, name: string, tests: PastResult, check: PastResult): Steps<string | null> {
  const prompt = paragraphs(
    `You are the fixer. The tests in ${tests.files.join(', ')} show a fault. Fix the code, and leave them as they are.`,
    gateOutput(check.output),
  );
  const lane = { id: `fix-${name}`, title: `Fix: ${name}`, phase: 'QA', prompt, gate, fixes: true, apart: true };
  const [result] = yield* together([{ kind: 'agent', ...lane, needs: [tests.id], on: [tests.id], writes: ['**'] }]);
  if (!passed(result)) return `is not fixed: ${gateVerdict(result)}`;
  const edited = result.files.filter((file) => tests.files.includes(file));
  if (edited.length > 0) return `its fix was refused for changing ${listNames(edited)}`;
  const { counts: before } = check.receipt ?? {};
  const { counts: after } = result.receipt ?? {};
  if (before && after && after.passed < before.passed + before.failed) return 'its fix was refused: fewer tests ran';
  flow.record({ keep: [tests.id, result.id] });
  return null;
}
