// Finds tests in source text by their first line and indentation, which works alike in every language read here.

export interface TestCase {
  readonly name: string;
  /** With its decorators or attributes, and without comments, blank lines or spacing. */
  readonly lines: readonly string[];
}

export interface TestSource {
  readonly tests: readonly TestCase[];
  /** The lines that are in no test, without imports. */
  readonly rest: readonly string[];
  /** Each of those that opens a block, by the first line inside it. */
  readonly openers: readonly { readonly line: string; readonly next: string }[];
  /** The names and modules that its imports mention. */
  readonly imported: readonly string[];
}

const DECLARATION =
  /^(?:await )?(?:\w+\.)?[xf]?(?:it|test)(?:\.\w+)*(?<call>\s*\(\s*(?:(['"`])(?<title>.*?)\2)?)|^(?:async )?def (?<python>test\w*)|^func (?:\([^)]*\) )?(?<go>(?:Test|Example|Fuzz)\w*)/;
const RUST_FUNCTION = /^(?:pub )?(?:async )?fn (\w+)/;
const ATTRIBUTE = /^(?:@|#\[)/;
const IMPORT =
  /^(?:import\s(?:(?:(?!\nimport\s)[\w\s{},*$]){1,4000}from\s*)?['"][^'"\n]*['"]|(?:const|let|var)\s(?:(?!\n(?:const|let|var)\s)[^;=]){1,4000}=\s*require\([^)\n]*\)[\w.]*);?$/gm;
const PLAIN_IMPORT = /^[ \t]*(?:(?:from \S+ )?import (?:\([^()]*\)|[\w., *]+$)|use [\w:](?:(?!\n[ \t]*use )[^;])*;)/gm;
/** Strings come first, so that a `/*` in a glob opens no comment. Go's build tags are not comments. */
const SLASH_COMMENT =
  /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\\.)|\/\*[\s\S]*?(?:\*\/|$)|\/\/(?!go:build| \+build).*/g;
const HASH_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.)|#.*/g;
/** One line for a long string, so that code wrapped in one no longer reads as code. */
const LONG_STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''/g;

function withoutComments(path: string, text: string): string {
  let code = text.replace(/\r\n?/g, '\n');
  if (/\.(?:py|rb|sh|bats)$/.test(path)) {
    code = code.replace(LONG_STRING, (string) => string.replace(/\s+/g, ' ')).replace(HASH_COMMENT, '$1');
  } else if (/\.(?:[cm]?[jt]sx?|go|rs|java|kt|cs|swift|c|cc|cpp|php)$/.test(path))
    code = code.replace(SLASH_COMMENT, '$1');
  return code;
}

const indentOf = (line: string): number => line.length - line.trimStart().length;
const compact = (line: string): string => line.trim().replace(/\s+/g, ' ');

function endOfBlock(lines: readonly string[], start: number): number {
  const indent = indentOf(lines[start] ?? '');
  for (let end = start + 1; end < lines.length; end++) {
    const line = lines[end] ?? '';
    if (indentOf(line) > indent) continue;
    if (indentOf(line) < indent || !/^(?:[})\]]|end$)/.test(line.trim())) return end;
    if (!/[:{(]$/.test(line.trim())) return end + 1;
  }
  return lines.length;
}

export function readTestSource(path: string, text: string): TestSource {
  const code = withoutComments(path, text);
  const imports = [...(code.match(IMPORT) ?? []), ...(code.match(PLAIN_IMPORT) ?? [])].join(' ');
  const imported = imports.replace(/\b(?:import|from|const|let|var|require|type)\b/g, '').match(/[\w@.$/-]+/g) ?? [];
  const lines = code
    .replace(IMPORT, '')
    .replace(PLAIN_IMPORT, '')
    .split('\n')
    .filter((line) => line.trim() !== '');
  const openers: TestSource['openers'][number][] = [];
  const tests: TestCase[] = [];
  const rest: string[] = [];
  for (let at = 0; at < lines.length; ) {
    let head = at;
    while (ATTRIBUTE.test(lines[head]?.trim() ?? '') && head < lines.length - 1) head = endOfBlock(lines, head);
    const line = lines[head]?.trim() ?? '';
    const { title, call, python, go } = DECLARATION.exec(line)?.groups ?? {};
    const isRustTest = lines.slice(at, head).some((attribute) => /#\[(?:\w+::)?(?:rs)?test\b/.test(attribute));
    const name = title ?? (call && line) ?? python ?? go ?? (isRustTest ? RUST_FUNCTION.exec(line)?.[1] : undefined);
    const end = name === undefined ? Math.max(head, at + 1) : endOfBlock(lines, head);
    const block = lines.slice(at, end).map(compact);
    if (name === undefined) rest.push(...block);
    else tests.push({ name, lines: block });
    if (name === undefined && /[{:]$/.test(line))
      openers.push({ line: compact(line), next: compact(lines[end] ?? '') });
    at = end;
  }
  return { tests, rest, openers, imported };
}
