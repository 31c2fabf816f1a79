import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../base/paths.ts';
import { readSkill, type Skill } from './skill.ts';

const pathOf = (name: string): string => packagePath('skills', name, 'SKILL.md');

/** The skills that ship with omh, in alphabetical order. */
export function catalogNames(): string[] {
  const folder = packagePath('skills');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.startsWith('omh-') && existsSync(pathOf(name))).sort();
}

export const readCatalogSkill = (name: string): Skill => readSkill(pathOf(name), 'catalog');

/** Each group with its number of skills, largest first. Hermes's start waits for this, so it parses no YAML. */
export function catalogGroupSizes(): [group: string, size: number][] {
  const sizes = new Map<string, number>();
  for (const name of catalogNames()) {
    const group = /[ {]group: *["']?([^"'}\n]+)/.exec(readFileSync(pathOf(name), 'utf8'))?.[1]?.trim() ?? 'other';
    sizes.set(group, (sizes.get(group) ?? 0) + 1);
  }
  return [...sizes].sort(([a, sizeA], [b, sizeB]) => sizeB - sizeA || a.localeCompare(b));
}
