import { dirname } from 'node:path';
import { groupBy, sum } from '../../base/collections.ts';

/** Files that are drawn as one. */
export interface Group {
  /** `a/b.ts` is a file, `a/` a folder with all below it, and `a/*` what is left of a folder whose other parts are drawn. */
  readonly name: string;
  readonly files: readonly string[];
}

/** A box for each file, a box for each folder, or at most so many boxes. */
export type Detail = 'module' | 'package' | number;

/** A group with more than this share of the weight is opened even if only some of its parts fit. */
const DOMINANT = 0.4;

/**
 * Opens the heaviest folders first, unless that would only scatter crumbs. `weightOfFile` says how much a file
 * matters to the picture.
 */
export function groupFiles(files: readonly string[], detail: Detail, weightOfFile: (file: string) => number): Group[] {
  if (detail === 'package') {
    return [...groupBy(files, dirname)].map(([folder, own]) => ({ name: `${folder}/`, files: own }));
  }
  if (detail === 'module' || files.length <= detail) return files.map(alone);

  const total = sum(files, weightOfFile);
  const shareOf = (group: Group): number => sum(group.files, weightOfFile) / total;
  const heaviestFirst = (a: Group, b: Group): number => shareOf(b) - shareOf(a);
  const worthABox = 0.5 / detail;
  const settled: Group[] = [];
  const open: Group[] = [{ name: '', files }];

  for (let group = open.shift(); group; group = open.sort(heaviestFirst).shift()) {
    const room = detail - settled.length - open.length;
    const share = shareOf(group);
    const parts = partsOf(group).sort(heaviestFirst);
    const [largest = group] = parts;
    const dominant = share >= DOMINANT && room > 1 && parts.length > 1;
    // Opening a folder shows little when most of it is loose files, or one subfolder.
    const branches = !isRest(largest) && largest.files.length > 1 && shareOf(largest) < 0.8 * share;
    const structured = branches && share > 6 / detail && share / parts.length >= worthABox;
    if (!dominant && !structured) settled.push(group);
    else if (parts.length <= room) open.push(...parts);
    else settled.push(...(dominant ? withRest(parts, room - 1) : [group]));
  }

  // A few loose files are often the top and the bottom of everything, and in one box they would seem to be a cycle.
  for (const group of settled.filter(isRest).sort(heaviestFirst)) {
    const parts = group.files.map(alone).sort(heaviestFirst);
    const heavy = parts.filter((part) => shareOf(part) >= worthABox / 2).length;
    const count = Math.min(heavy, detail - settled.length);
    const loose = group.files.every((file) => !file.includes('/', group.name.length - 1));
    if (loose && count > 0) settled.splice(settled.indexOf(group), 1, ...withRest(parts, count));
  }
  return settled.map((group) => (group.name === '*' ? { ...group, name: './*' } : group));
}

const alone = (file: string): Group => ({ name: file, files: [file] });

const isRest = ({ name }: Group): boolean => name.endsWith('*');

/** A folder's subfolders and its loose files; or loose files, one by one. */
function partsOf(group: Group): Group[] {
  const { name, files } = group;
  if (files.length === 1 || isRest(group)) return files.map(alone);
  const byFolder = groupBy(files, (file) => file.slice(0, file.indexOf('/', name.length) + 1) || `${name}*`);
  const parts = [...byFolder].map(([part, own]) => ({ name: part, files: own }));
  const [only] = parts;
  if (only && parts.length === 1) return partsOf(only);
  return parts.map((part) => (isRest(part) && part.files.length === 1 ? alone(part.files[0] ?? '') : part));
}

/** The first few parts of a folder, and one box for the others. */
function withRest(parts: readonly Group[], count: number): Group[] {
  const kept = parts.filter((part) => !isRest(part)).slice(0, count);
  const rest = parts.filter((part) => !kept.includes(part)).flatMap(({ files }) => files);
  const folder = kept[0]?.name.replace(/[^/]+\/?$/, '') ?? '';
  return [...kept, ...(rest.length > 1 ? [{ name: `${folder}*`, files: rest }] : rest.map(alone))];
}
