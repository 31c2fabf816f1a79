import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Variables } from '../../system/processes/environment.ts';

/** All that omh knows of one way to run tests. No field is optional, so that none is forgotten. */
export interface TestRunner {
  /** Matches a command that runs it: its words, joined by spaces, without wrappers or the program's folder. */
  readonly command: RegExp;
  /** Null when it prints nothing of its own that omh can count. */
  readonly read: OutputReader | null;
  /** Matches the name of a file that can decide which tests it runs. */
  readonly settings: RegExp | null;
  /** The gate of a project that uses it. Null for a runner that projects start through another, such as `npm test`. */
  readonly detect: ((root: string) => DetectedGate | null) | null;
  /** When one of these is replaced, no earlier pass is reused. */
  readonly programs: readonly string[];
  /** What a gate needs so that it tests the files in `root`, and not another checkout's. */
  readonly variables: ((root: string, inherited: Variables) => Variables | null) | null;
}

export interface DetectedGate {
  readonly gate: string;
  /** What a fresh worktree needs before the gate can run, if anything. */
  readonly setup: string | null;
  /** The file that it was told from. */
  readonly source: string;
}

export interface TestCounts {
  readonly passed: number;
  readonly failed: number;
  /** Also tests marked to-do, ignored or expected to fail. Tests that a filter left out are not counted. */
  readonly skipped: number;
}

/** What one test runner said. */
export interface TestReport {
  /** Null when it ran tests without saying how many. */
  readonly counts: TestCounts | null;
  readonly failing: readonly string[];
}

/** The text of a file that the output names, or nothing if it cannot be read. */
export type SourceReader = (path: string) => string;

/** Null when the output is not that runner's. */
export type OutputReader = (output: string, readSource: SourceReader) => TestReport | null;

export const NO_TESTS: TestReport = { counts: { passed: 0, failed: 0, skipped: 0 }, failing: [] };

/** The first group of each match. */
export function captures(output: string, pattern: RegExp): string[] {
  return Array.from(output.matchAll(pattern), ([, text = '']) => text.trim());
}

export const sum = (numbers: readonly (string | number)[]): number =>
  numbers.reduce<number>((total, number) => total + Number(number), 0);

/** Adds up summaries of the form `2 failed, 3 passed`. */
export function countSummaries(summaries: readonly string[]): TestCounts {
  const total = (words: string): number =>
    sum(captures(summaries.join('\n'), new RegExp(`\\b(\\d+) (?:${words})\\b`, 'g')));
  return {
    passed: total('passed|passing|xpassed'),
    failed: total('failed|failing|errors?'),
    skipped: total('skipped|todo|pending|ignored|xfailed'),
  };
}

export const hasFile = (root: string, name: string): boolean => existsSync(join(root, name));
