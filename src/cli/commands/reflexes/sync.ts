import { openQueue } from '../../../runtime/knowledge/inbox/queue.ts';
import { syncCronJobs } from '../../../runtime/reflexes/cron.ts';
import type { Invocation } from '../../command.ts';

export const run = ({ args: [name] }: Invocation): Promise<void> => syncCronJobs(openQueue(), name);
