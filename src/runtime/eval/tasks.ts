import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../base/digest.ts';
import { errorCode, InputError } from '../base/errors.ts';
import { fieldError, type SourceDocument, validate } from '../base/files/document.ts';
import { readUserText } from '../base/files/user-text.ts';
import { parseYamlDocument } from '../base/files/yaml-document.ts';
import { packagePath } from '../base/paths.ts';
import { didYouMean } from '../base/text/words.ts';

const MAX_TASKS = 1000;
const TASK_FILE = /^([^.].*)\.ya?ml$/;
const SECTIONS = ['files', 'tests', 'hidden', 'solution'] as const;

const text = z.string().trim().min(1, 'is empty');
const files = z.record(z.string(), z.string());
const someFiles = files.refine((each) => Object.keys(each).length > 0, 'needs at least one file');

const TASK = z.strictObject({
  version: z.literal(1, 'must be 1'),
  prompt: text,
  /** Runs the visible tests. */
  gate: text,
  /** Runs the hidden tests, and the visible ones as the task gave them. */
  judge: text,
  files,
  tests: files,
  hidden: someFiles,
  solution: someFiles,
  /** One edit that spoils the solution so that only the hidden tests notice. */
  mistake: z.strictObject({ replace: z.string().min(1, 'is empty'), with: z.string() }).optional(),
});

export type Files = Readonly<Record<string, string>>;

export interface Task extends z.infer<typeof TASK> {
  readonly id: string;
  readonly path: string;
  /** Tells whether the task has changed since a trial of it. */
  readonly digest: string;
}

export const shippedTasksFolder = (): string => packagePath('data', 'eval');

/** The named tasks of a folder, or all of them. Each is a YAML file, and its name is its id. */
export function readTasks(folder: string, ids: readonly string[] = []): Task[] {
  const paths = listTaskFiles(folder);
  const known = [...paths.keys()];
  return [...new Set(ids.length > 0 ? ids : known)].map((id) => {
    const path = paths.get(id);
    if (path) return readTask(id, path);
    throw new InputError(`There is no task "${id}".${didYouMean(id, known)}`, '`omh eval --dry-run` lists the tasks.');
  });
}

/** The solution with the task's mistake in it. */
export function flawedSolution({ solution, mistake }: Task): Files | null {
  if (!mistake) return null;
  const spoil = (source: string): string => source.split(mistake.replace).join(mistake.with);
  return Object.fromEntries(Object.entries(solution).map(([path, source]) => [path, spoil(source)]));
}

function listTaskFiles(folder: string): Map<string, string> {
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch (error) {
    throw new InputError(`${folder} cannot be read as a folder (${errorCode(error)}).`, 'Check the path of --from.');
  }
  const paths = new Map<string, string>();
  for (const name of names) {
    const id = TASK_FILE.exec(name)?.[1];
    if (!id) continue;
    if (paths.has(id)) throw new InputError(`${folder} holds two tasks named "${id}".`, 'Rename one of them.');
    paths.set(id, join(folder, name));
  }
  if (paths.size === 0) throw new InputError(`${folder} holds no task.`, 'Put one NAME.yaml in it for each task.');
  if (paths.size > MAX_TASKS) throw new InputError(`${folder} holds over ${MAX_TASKS} tasks.`, 'Split the folder.');
  return paths;
}

function readTask(id: string, path: string): Task {
  const document = parseYamlDocument(readUserText(path) ?? '', path);
  const task = validate(document, TASK);
  checkPaths(document, task);
  const { mistake, solution } = task;
  if (mistake && !Object.values(solution).some((source) => source.includes(mistake.replace))) {
    throw fieldError(document, ['mistake', 'replace'], 'is not in the solution.', 'Copy it from there exactly.');
  }
  return { ...task, id, path, digest: sha256(JSON.stringify(task)).slice(0, 16) };
}

function checkPaths(document: SourceDocument, task: z.infer<typeof TASK>): void {
  const all = SECTIONS.flatMap((section) => Object.keys(task[section]).map((path) => ({ section, path })));
  const folders = new Set(all.flatMap(({ path }) => foldersOf(path)));
  const firstIn = new Map<string, string>();
  for (const { section, path } of all) {
    const refuse = (problem: string, fix: string) => fieldError(document, [section, path], problem, fix);
    if (path.split('/').some((part) => /^(|\.|\.\.|\.git)$|[\\\x00-\x1f]/i.test(part))) {
      throw refuse('is not a path inside the project.', 'Write it like src/name.js.');
    }
    if (folders.has(path)) throw refuse('is also a folder.', 'Rename one of the two.');
    const earlier = firstIn.get(path);
    if (earlier && !(earlier === 'files' && section === 'solution')) {
      throw refuse(`is also under ${earlier}.`, 'Keep it in one place.');
    }
    firstIn.set(path, section);
  }
}

/** `a` and `a/b` for `a/b/c`. */
export function foldersOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}
