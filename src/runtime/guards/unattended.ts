import type { Guard } from './judge.ts';

/** For calls that Hermes would run without its approvals. What is dangerous is still for Hermes to say. */
export const unattendedGuard: Guard = {
  name: 'unattended',
  async object({ commands }) {
    if (commands.length === 0) return null;
    const { explainDanger } = await import('../agents/hermes/dangerous-commands.ts');
    const danger = (await explainDanger([...commands])).find(Boolean);
    return danger ? `[OMH Danger] Hermes calls this command dangerous (${danger}), and would ask nobody here.` : null;
  },
};
