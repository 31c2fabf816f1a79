import { InputError } from '../../base/errors.ts';
import { omhCommand } from '../../base/paths.ts';
import { listNames } from '../../base/text/words.ts';
import { type Comparison, compareGraphs } from '../../codemap/compare.ts';
import type { CodeMap, Finding } from '../../codemap/graph.ts';
import type { PastResult } from '../../engine/graph/expander.ts';
import type { CommandNode, GraphNode } from '../../engine/graph/node.ts';
import { branchOf } from '../../engine/places.ts';
import { gateVerdict, Halt, passed, requireGate, together } from '../flow/steps.ts';
import type { Workflow } from '../flow/workflow.ts';
import { bullets, paragraphs, section } from '../parts/prose.ts';

const PHASES = 3;
const TOTALS = {
  modules: 'modules',
  edges: 'imports',
  cycles: 'cycles',
  filesInCycles: 'files in cycles',
  findings: 'findings',
};

interface Prepared {
  readonly findings: readonly Finding[];
  readonly omh: readonly string[];
}

export const refactorPlan: Workflow<Prepared> = {
  // A broken lock aborts the run; it is not repaired.
  limits: { repairs: 0 },
  async prepare({ repository, options }) {
    const { findings } = await (await import('../../codemap/map-code.ts')).mapCode(repository.root);
    if (findings.length === 0)
      throw new InputError('The import graph has no findings.', 'There is nothing to refactor.');
    // Mending one finding may mend another in the same files, and would leave that phase with nothing to do.
    const apart = findings.filter(({ files }, index) =>
      findings.slice(0, index).every((worse) => !worse.files.some((file) => files.includes(file))),
    );
    return { findings: apart.slice(0, options.lanes ?? PHASES), omh: omhCommand() };
  },
  *steps(flow) {
    const { findings, omh } = flow.prepared;
    const gate = requireGate(flow.gate);
    const [start, ...results] = yield* together([
      { ...mapNode(0, omh), title: 'Map the code and set the lock', gate },
      ...findings.flatMap((finding, index) => phaseNodes(finding, index + 1, gate, omh)),
    ]);
    if (!passed(start)) throw new Halt(`the tests must pass before they can lock anything. ${gateVerdict(start)}`);

    const first: CodeMap = JSON.parse(start.output);
    const phases: string[] = [];
    let latest = first;
    const report = (): string => paragraphs(section('Phases', phases), graphReport(compareGraphs(first, latest)));
    for (const [index, finding] of findings.entries()) {
      const [lane, map] = results.slice(2 * index) as [PastResult, PastResult];
      if (!passed(lane)) throw new Halt(`aborted, as ${lane.id} did not hold the lock: ${gateVerdict(lane)}`, report());
      if (map.status !== 'succeeded') throw new Halt(`${map.id}: ${map.error}`, report());
      const after: CodeMap = JSON.parse(map.output);
      const problem = problemWith(finding, compareGraphs(latest, after));
      if (problem) throw new Halt(`aborted, as ${lane.id} ${problem}`, report());
      const branch = `${branchOf(flow.run)}-${lane.id}`;
      flow.record({ branches: { [branch]: lane.commit }, keep: [lane.id] });
      phases.push(`${branch}: ${finding.summary}`);
      latest = after;
    }
    return { report: report() };
  },
};

function mapNode(number: number, [node = '', script = '']: readonly string[]): CommandNode {
  const vars = { NODE: node, OMH: script };
  const phase = number === 0 ? 'Map' : `Phase ${number}`;
  return {
    kind: 'command',
    id: `map-${number}`,
    title: 'Map the code again',
    phase,
    run: '"$NODE" "$OMH" uml --json',
    vars,
  };
}

/** Each phase stands on the one before, so the branches stack. None joins the merge until its graph is compared. */
function phaseNodes(finding: Finding, number: number, gate: string, omh: readonly string[]): GraphNode[] {
  const id = `phase-${number}`;
  const cut = finding.cut.slice(0, 30).map(({ from, line, to }) => `${from}:${line} imports ${to}`);
  const prompt = paragraphs(
    `You are the refactorer. Mend this one finding, and change no behaviour and no test: ${finding.summary}`,
    finding.advice,
    cut.length > 0 && `The cheapest imports to remove:\n${bullets(cut)}`,
    'Run the tests before you finish: if one fails afterwards, the run aborts.',
  );
  const on = number > 1 ? [`phase-${number - 1}`] : [];
  const lane = { id, title: finding.summary.slice(0, 70), phase: `Phase ${number}`, category: 'deep', prompt, gate };
  return [
    { kind: 'agent', ...lane, needs: [`map-${number - 1}`], on, writes: ['**'], apart: true },
    { ...mapNode(number, omh), needs: [id], on: [id] },
  ];
}

function problemWith(finding: Finding, { findings, filesInCycles, skipped }: Comparison): string | null {
  if (skipped.added.length > 0) return `left files that do not parse: ${listNames(skipped.added)}`;
  if (filesInCycles.added.length > 0) return `put more files in a cycle: ${listNames(filesInCycles.added)}`;
  return findings.removed.some(({ id }) => id === finding.id) ? null : `did not mend its finding: ${finding.summary}`;
}

function graphReport({ before, after, findings }: Comparison): string {
  const rows = (Object.keys(TOTALS) as (keyof typeof TOTALS)[]).map(
    (key) => `| ${TOTALS[key]} | ${before[key]} | ${after[key]} |`,
  );
  return paragraphs(
    section('The graph', ['| | start | end |', '|---|---|---|', ...rows].join('\n')),
    section(
      'New findings',
      findings.added.map(({ summary }) => summary),
    ),
  );
}
