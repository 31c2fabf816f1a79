import { plainText } from '../../../base/text/plain-text.ts';

/** SVG or HTML that is known to be safe. Anything else that goes into a tag is escaped. */
export interface Markup {
  readonly markup: string;
}

export type Content = Markup | string | false | readonly Content[];
export type Attributes = Readonly<Record<string, string | number | undefined>>;

/** Says who wrote a picture, so that omh can tell its own file from the user's. */
export const SIGNATURE = '<!-- Drawn by omh uml -->';

const escaped = (text: string): string =>
  plainText(text).replace(/[&<>"']|[\ufffe\uffff]/g, (mark) => (mark > '\ufffd' ? '' : `&#${mark.charCodeAt(0)};`));

function render(content: Content): string {
  if (content === false) return '';
  if (typeof content === 'string') return escaped(content);
  return 'markup' in content ? content.markup : content.map(render).join('');
}

export function tag(name: string, attributes: Attributes = {}, ...content: Content[]): Markup {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${typeof value === 'number' ? Number(value.toFixed(2)) : escaped(value ?? '')}"`);
  return { markup: `<${name}${written.join('')}>${render(content)}</${name}>` };
}
