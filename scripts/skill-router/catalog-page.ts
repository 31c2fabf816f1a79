import { packagePath } from '../../src/runtime/base/paths.ts';
import { catalogGroupSizes, catalogNames, readCatalogSkill } from '../../src/runtime/knowledge/skills/catalog.ts';

export const CATALOG_PAGE = packagePath('docs', 'skill-catalog.md');

/** The page as the skills' front matter has it now. */
export function catalogPage(): string {
  const skills = catalogNames().map(readCatalogSkill);
  const sections = catalogGroupSizes().map(([group, size]) => {
    const rows = skills
      .filter((skill) => skill.group === group)
      .map(
        ({ name, description }) =>
          `| [${name}](../skills/${name}/SKILL.md) | ${description.replace(/[|<*_]/g, '\\$&')} |`,
      );
    return [`## ${group} (${size})`, '', '| Skill | What it is for |', '|---|---|', ...rows].join('\n');
  });
  const introduction = [
    `omh ships ${skills.length} skills. You never need to name one: [skills.md](skills.md) says how they load.`,
    'This page is generated from their front matter by `npx tsx scripts/write-skill-catalog.ts`.',
  ].join('\n');
  return `${['# Skill catalog', introduction, ...sections].join('\n\n')}\n`;
}
