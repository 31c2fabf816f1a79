import type { AgentProcess } from '../agent.ts';

/** The processes of one lane: the one in use, and perhaps a spare that is warming up for the next attempt. */
export class LaneProcesses {
  private current: Promise<AgentProcess> | undefined;
  private dropped: Promise<void> | undefined;

  constructor(
    private readonly launch: () => Promise<AgentProcess>,
    private spare?: Promise<AgentProcess>,
  ) {}

  /** The process for the next attempt, once it is warm. */
  async next(): Promise<AgentProcess> {
    this.current = this.spare ?? this.launch();
    this.spare = undefined;
    const agentProcess = await this.current;
    await agentProcess.warm;
    return agentProcess;
  }

  startSpare(): void {
    this.spare = this.launch();
    this.spare.catch(() => {}); // It matters only if `next` takes it, and is thrown there.
  }

  dropSpare(): void {
    if (this.spare) this.dropped = end(this.spare);
    this.spare = undefined;
  }

  async stop(): Promise<void> {
    this.dropSpare();
    await Promise.all([end(this.current), this.dropped]);
  }
}

async function end(launching: Promise<AgentProcess> | undefined): Promise<void> {
  await (await launching?.catch(() => null))?.stop();
}
