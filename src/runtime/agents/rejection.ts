import { plainLine } from '../base/text/plain-text.ts';
import { maskSecrets } from '../base/text/secrets.ts';
import type { AgentOutcome, Rejection } from './agent.ts';

const MAX_ERROR_LENGTH = 600;
const QUOTA = /quota|usage.limit|rate.limit|credit|billing|insufficient.(funds|balance)|spend(ing)?.limit/i;
const UNKNOWN_MODEL =
  /model.not.found|(unknown|invalid|no such|not a valid) model|model\b.*\b(not exist|not found|is invalid)|supported (api )?model names/i;
const NO_ACCESS =
  /model\b.*\bnot (supported|available|allowed|enabled)|(not have|no) access|(account|plan|organi[sz]ation)\b.*\b(cannot|can't|not (allowed|permitted|eligible|verified)|must be verified|disabled)|api.key/i;

/** A failed model request, as an agent's error channel tells it. Never made from the model's or a tool's words. */
export interface ProviderError {
  readonly status: number | null;
  readonly message: string;
  /** What the agent itself took it for. */
  readonly hint?: Rejection | undefined;
  readonly resetsAt?: number | undefined;
}

/** A provider's refusal is `rejected`; a request that was wrong in itself would fail anywhere, and is `failed`. */
export function outcomeOfError(error: ProviderError): AgentOutcome {
  const { status, message, resetsAt } = error;
  const named = status === null || message.includes(String(status)) ? message : `HTTP ${status}: ${message}`;
  const text = maskSecrets(plainLine(named)).slice(0, MAX_ERROR_LENGTH);
  const rejection = classify(error);
  if (!rejection) return { status: 'failed', error: text };
  return { status: 'rejected', rejection, error: text, ...(rejection === 'quota' && resetsAt ? { resetsAt } : {}) };
}

function classify({ status, message: whole, hint }: ProviderError): Rejection | undefined {
  const message = whole.slice(0, MAX_ERROR_LENGTH);
  if (status === null) return hint;
  if (status === 402 || status === 429) return 'quota';
  if (status === 408 || status >= 500) return 'outage';
  if (status === 404) return 'unknown-model';
  if (status === 401) return 'no-access';
  if (QUOTA.test(message)) return 'quota';
  if (UNKNOWN_MODEL.test(message)) return 'unknown-model';
  return status === 403 || NO_ACCESS.test(message) ? 'no-access' : hint;
}
