type Shot = { size: number; running: boolean } | null;

/**
 * Finds batches of tool calls that really run at once. Several calls in one reply prove nothing, as Hermes runs most
 * of them in turn; a batch is the calls that began while another was still running.
 * Each method returns the shot when it has changed.
 */
export class ShotCounter {
  private latest: string | null = null;
  private size = 0;
  private readonly running = new Set<string>();

  reply(request: string): void {
    this.latest = request;
    this.size = 0;
    this.running.clear();
  }

  started(request: string, call: string): Shot {
    // Hermes passes a pooled call through its middleware twice.
    if (request !== this.latest || this.running.has(call)) return null;
    if (this.running.size === 0) this.size = 0;
    this.running.add(call);
    this.size++;
    return this.current();
  }

  finished(call: string): Shot {
    return this.running.delete(call) && this.running.size === 0 ? this.current() : null;
  }

  /** The turn ended, perhaps by an interrupt that left calls unreported. */
  abandoned(): Shot {
    const wasRunning = this.running.size > 0;
    this.running.clear();
    return wasRunning ? this.current() : null;
  }

  private current(): Shot {
    return this.size > 1 ? { size: this.size, running: this.running.size > 0 } : null;
  }
}
