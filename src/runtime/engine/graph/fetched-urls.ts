import { hasRole } from '../../hermes/tools.ts';

/** A page of Hermes's `web_extract`, which succeeds even when every URL failed: those have no content. */
const EXTRACTED = /"url":\s*"([^"]*)",\s*"title":[^\n]*\n\s*"content":\s*"(?!")/g;

/** The pages that a finished tool call really brought back. A search fetches none. */
export function fetchedUrls(
  name: string,
  args: Readonly<Record<string, unknown>>,
  { ok, output }: { readonly ok: boolean; readonly output: string },
): string[] | undefined {
  if (name === 'WebFetch') return ok && typeof args.url === 'string' ? [args.url] : [];
  if (!hasRole(name, 'webFetch')) return undefined;
  const pages = [...output.matchAll(EXTRACTED)].map(([, url = '']) => url);
  // After a redirect the result names another URL than the call did.
  const asked = Array.isArray(args.urls) ? args.urls.filter((url) => typeof url === 'string') : [];
  return [...new Set([...pages, ...(pages.length === asked.length ? asked : [])])];
}
