import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../src/runtime/base/paths.ts';
import { type CodeMap, type Link, linkKey } from '../../src/runtime/codemap/graph.ts';
import { ensureVenv } from '../../src/runtime/hermes/venv.ts';
import type { Sandbox } from '../../tests/support/sandbox.ts';
import { type Figure, median, ratio } from '../measure.ts';

const PEERS = packagePath('.cache', 'codemap-peers');
/** RxJS publishes its TypeScript source, so a real code base comes from the registry too. */
const NODE_PEERS = ['dependency-cruiser@17.3.9', 'typescript@5.9.3', 'rxjs@7.8.2'];
const CRUISER = join(PEERS, 'node_modules', '.bin', 'depcruise');

// Installed as the suite loads, while the user's own registry settings are still in the environment.
if (!existsSync(CRUISER)) await execa('npm', ['install', '--prefix', PEERS, '--ignore-scripts', ...NODE_PEERS]);
const PYTHON = join(await ensureVenv(join(PEERS, 'grimp'), ['grimp==3.14'], console.error), 'python');

const HERMES_FILES = `
import importlib.metadata, json
hermes = importlib.metadata.distribution("hermes-agent")
files = [str(f) for f in hermes.files if f.suffix == ".py" and f.parts[0] != ".."]
print(json.dumps({"root": str(hermes.locate_file("")), "files": files}))`;

/** grimp reads packages only. It sees a module beside them as external, so it has edges to those and none from them. */
const GRIMP = `
import grimp, json, os, sys
sys.path.insert(0, os.getcwd())
packages = [name for name in os.listdir() if os.path.isdir(name)]
graph = grimp.build_graph(*packages, include_external_packages=True, cache_dir=None)
def file(module):
    stem = module.replace(".", "/")
    return next((path for path in (stem + "/__init__.py", stem + ".py") if os.path.isfile(path)), None)
known = [module for module in graph.modules if file(module)]
edges = [{"from": file(a), "to": file(b)} for a in known for b in graph.find_modules_directly_imported_by(a)]
read = [file(module) for module in known if "/" in file(module)]
print(json.dumps({"read": read, "edges": [edge for edge in edges if edge["to"] and edge["to"] != edge["from"]]}))`;

export async function* measure(box: Sandbox): AsyncIterable<Figure> {
  const uml = async (folder: string): Promise<CodeMap> => JSON.parse((await box.omh(['uml', folder, '--json'])).stdout);

  for (const [name, source] of [
    ['RxJS', join(PEERS, 'node_modules', 'rxjs', 'src')],
    ['omh', packagePath('src')],
  ] as const) {
    const folder = join(box.root, name);
    cpSync(source, folder, { recursive: true });
    const [own, peer] = await byTurns(
      () => uml(folder),
      () => cruise(folder),
    );
    yield agreement(`${name}: edges as dependency-cruiser's`, own.result.edges, peer.result);
    yield ratio(`${name}: omh uml`, own.ms, 'dependency-cruiser', peer.ms, 1);
  }

  const hermes = await copyHermes(join(box.root, 'hermes'));
  const grimp: { read: string[]; edges: Link[] } = JSON.parse(
    (await execa(PYTHON, ['-c', GRIMP], { cwd: hermes })).stdout,
  );
  const read = new Set(grimp.read);
  const edges = (await uml(hermes)).edges.filter(({ from }) => read.has(from));
  yield agreement("Hermes: edges as grimp's", edges, grimp.edges);

  for (const count of [1000, 10_000]) box.write(tangledProject(count));
  const [small, large] = await byTurns(
    () => uml('1000'),
    () => uml('10000'),
  );
  yield ratio('10,000 files in one cycle', large.ms, '1,000 files', small.ms, 12);
}

/** Edges that both found, of those that either found. */
function agreement(name: string, own: readonly Link[], peer: readonly Link[]): Figure {
  const [ours, theirs] = [new Set(own.map(linkKey)), new Set(peer.map(linkKey))];
  const either = new Set([...ours, ...theirs]).size;
  const both = ours.size + theirs.size - either;
  return {
    name,
    measured: `${((100 * both) / either).toFixed(2)}% (${both} of ${either})`,
    baseline: `${theirs.size - both} missed, ${ours.size - both} extra`,
    target: '≥ 99%',
    met: both / either >= 0.99,
  };
}

async function byTurns<First, Second>(first: () => Promise<First>, second: () => Promise<Second>) {
  const timed = async <Result>(task: () => Promise<Result>, times: number[]) => {
    const started = performance.now();
    const result = await task();
    times.push(performance.now() - started);
    return { result, ms: median(times) };
  };
  const [firstTimes, secondTimes]: [number[], number[]] = [[], []];
  for (let round = 1; ; round++) {
    const results = [await timed(first, firstTimes), await timed(second, secondTimes)] as const;
    if (round === 3) return results;
  }
}

async function cruise(cwd: string): Promise<Link[]> {
  const flags = ['--no-config', '--ts-pre-compilation-deps', '--output-type', 'json'];
  const { stdout } = await execa(CRUISER, ['.', ...flags], { cwd });
  const modules: { source: string; dependencies: { resolved: string }[] }[] = JSON.parse(stdout).modules;
  return modules
    .flatMap(({ source, dependencies }) => dependencies.map(({ resolved }) => ({ from: source, to: resolved })))
    .filter(({ to }) => /\.[jt]sx?$/.test(to) && existsSync(join(cwd, to)));
}

/** Hermes's own files, without the packages that are installed beside them. */
async function copyHermes(folder: string): Promise<string> {
  const { stdout } = await execa(packagePath('.cache', 'hermes', 'bin', 'python'), ['-c', HERMES_FILES]);
  const { root, files }: { root: string; files: string[] } = JSON.parse(stdout);
  for (const file of files) cpSync(join(root, file), join(folder, file));
  return folder;
}

/** The hardest case for the analysis: every file reaches every other, and so does every folder. */
function tangledProject(count: number): Record<string, string> {
  const pathOf = (index: number): string => `p${Math.floor((index % count) / 20)}/m${index % count}.ts`;
  const body = readFileSync(packagePath('src', 'runtime', 'base', 'errors.ts'), 'utf8');
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => {
      const targets = [index + 1, index * 7 + 3, index * 31 + 11, index + 19];
      const imports = targets.map((target, at) => `import { EXIT as n${at} } from '../${pathOf(target)}';\n`);
      return [`${count}/${pathOf(index)}`, imports.join('') + body];
    }),
  );
}
