import type { HookPayloads } from '../../hermes/bridge/hooks.ts';
import type { Rejection } from '../agent.ts';
import type { ProviderError } from '../rejection.ts';

const REJECTIONS: Readonly<Record<string, Rejection>> = {
  auth: 'no-access',
  auth_permanent: 'no-access',
  provider_policy_blocked: 'no-access',
  model_entitlement: 'no-access',
  upstream_blocked: 'no-access',
  billing: 'quota',
  rate_limit: 'quota',
  upstream_rate_limit: 'quota',
  model_not_found: 'unknown-model',
  overloaded: 'outage',
  invalid_response: 'outage',
  incomplete_response: 'outage',
  server_error: 'outage',
  timeout: 'outage',
  ssl_cert_verification: 'outage',
};

/** Hermes's SDKs quote the provider's error body as Python prints it. These find the parts that matter. */
const SAID = /^Error code: \d+ - .*?'message': (?:'((?:[^'\\]|\\.)+)'|"((?:[^"\\]|\\.)+)")/;
const RESETS_AT = /'resets_at': (\d{10})\b/;
/** Newer releases end every such failure with advice that names the provider, so that part does not count. */
const NO_PROVIDER =
  /(?:agent init failed|could not start the assistant)(?:(?!Check the model and).)*(provider|api.key|credential|log ?in|authenticat)/is;

export function readRequestError({ status_code, reason, error }: HookPayloads['api_request_error']): ProviderError {
  const [, singleQuoted, doubleQuoted] = SAID.exec(error.message) ?? [];
  return {
    status: status_code,
    message: singleQuoted ?? doubleQuoted ?? error.message,
    hint: REJECTIONS[reason ?? ''],
    resetsAt: Number(RESETS_AT.exec(error.message)?.[1] ?? 0) * 1000,
  };
}

/** A turn that failed without a failed request. It is the provider's doing only if Hermes could not reach for one. */
export function readTurnError(message: string | null): ProviderError {
  return {
    status: null,
    message: message || 'Hermes ended the turn with an error.',
    hint: NO_PROVIDER.test(message ?? '') ? 'no-access' : undefined,
  };
}
