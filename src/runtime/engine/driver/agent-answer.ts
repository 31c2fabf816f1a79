import * as z from 'zod';
import { answerCandidates, isJson } from '../plan/answer-text.ts';

/** The value in an agent's answer if it fits the JSON Schema, and otherwise what is wrong. Nothing is coerced. */
export function readAnswer(
  answer: string,
  schema: Readonly<Record<string, unknown>>,
): { value: unknown } | { error: string } {
  const json = answerCandidates(answer).find(isJson);
  if (json === undefined) return { error: 'it holds no valid JSON' };
  const result = z.fromJSONSchema(schema).safeParse(JSON.parse(json));
  return result.success ? { value: result.data } : { error: z.prettifyError(result.error).slice(0, 2000) };
}
