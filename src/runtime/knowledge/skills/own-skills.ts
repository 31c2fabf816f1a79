import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describeError, errorCode } from '../../base/errors.ts';
import { cachedByFile } from '../../base/files/file-cache.ts';
import { type SkillFolder, skillPlaces } from './folders.ts';
import { readSkill, type Skill, type SkillSource } from './skill.ts';

export interface OwnSkills {
  readonly skills: readonly Skill[];
  readonly disabled: readonly string[];
  /** What was skipped, each with its place, cause and fix. */
  readonly problems: readonly string[];
}

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;
const DEPENDENCIES = new Set(['node_modules', 'venv', 'site-packages', '__pycache__']);

const readOrExplain = cachedByFile((path, source: SkillSource): Skill | string => {
  try {
    return readSkill(path, source);
  } catch (error) {
    return describeError(error);
  }
});

/** The user's and the project's skills as they are now. Only a file that changed is read again. */
export function findOwnSkills(cwd: string): OwnSkills {
  const places = skillPlaces(cwd);
  const problems = [...places.problems];
  const skills = new Map<string, Skill>();
  for (const folder of places.folders) {
    for (const path of skillFilesIn(folder, problems)) {
      const skill = readOrExplain(path, folder.source);
      if (typeof skill === 'string') problems.push(skill);
      else if (!skills.has(skill.name) && !folder.bundled?.has(skill.name)) skills.set(skill.name, skill);
    }
  }
  return { skills: [...skills.values()], disabled: places.disabled, problems: [...new Set(problems)] };
}

function skillFilesIn({ path: root, bundled }: SkillFolder, problems: string[]): string[] {
  const files: string[] = [];
  const followed = new Set<string>();
  const queue = existsSync(root) ? [{ path: root, depth: 0, linked: false }] : [];
  for (const [index, { path, depth, linked }] of queue.entries()) {
    if (index === MAX_FOLDERS) {
      problems.push(`${root} holds more than ${MAX_FOLDERS} folders; the rest were skipped.\nKeep only skills there.`);
      break;
    }
    const entries = entriesOf(path, problems);
    if (linked && entries.length > 0 && followed.size === followed.add(realpathSync(path)).size) continue;
    if (entries.some(({ name }) => name === 'SKILL.md')) {
      files.push(join(path, 'SKILL.md'));
      // What lies below a skill is its own material.
      if (depth > 0) continue;
    }
    for (const entry of depth < MAX_DEPTH ? entries : []) {
      const { name } = entry;
      if (name.startsWith('.') || DEPENDENCIES.has(name) || bundled?.has(name)) continue;
      const isLink = entry.isSymbolicLink();
      if (isLink || entry.isDirectory()) queue.push({ path: join(path, name), depth: depth + 1, linked: isLink });
    }
  }
  return files;
}

function entriesOf(folder: string, problems: string[]): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    const code = errorCode(error);
    if (code !== 'ENOTDIR') problems.push(`${folder} cannot be read (${code}).\nCheck the path and its permissions.`);
    return [];
  }
}
