import { filesInScope } from '../models/complexity/scope.ts';
import { type Learner, loadLearner } from '../models/learning/learner.ts';
import { type ResolvedChain, resolveChain, resolveUnlike } from '../models/routing/resolve.ts';
import { loadRouting, type Routing } from '../models/routing/settings.ts';
import { type AgentNode, writesOf } from './graph/node.ts';
import { canTeach } from './lessons.ts';
import type { PlannedRoute } from './state/events.ts';

/** A scope that lets a lane write anywhere says nothing of how large its task is. */
const ANYWHERE = /^[*./]*$/;

/** Routes one batch of agent nodes in the repository at `root`. */
export class RoutePlanner {
  private readonly routing: Routing = loadRouting();
  private readonly learner: Learner | null = loadLearner();

  constructor(private readonly root: string) {}

  /** Where the node will go. Throws, with the fix, when nothing can serve it. */
  plan(node: AgentNode): Promise<PlannedRoute> {
    return this.route(node, canTeach(node) ? this.learner : null);
  }

  /** Where a lane that is not in the run yet would go. The learner has its say when the lane is added. */
  foresee(node: AgentNode): Promise<PlannedRoute> {
    return this.route(node, null);
  }

  private async route(node: AgentNode, learner: Learner | null): Promise<PlannedRoute> {
    const { owner = 'hermes', prompt, category, model, effort, escalate, unlike = [] } = node;
    const scope = writesOf(node).filter((glob) => !ANYWHERE.test(glob));
    const files = category ? undefined : await filesInScope(this.root, prompt, scope);
    const resolved = resolveUnlike(this.routing, { owner, prompt, category, model, effort, files }, unlike);
    const chosen = learner?.reorder(owner, resolved) ?? resolved;
    const planned = ({ category, routes, reasons }: ResolvedChain): PlannedRoute => ({
      owner,
      category,
      chain: routes,
      reasons,
    });
    return {
      ...planned(chosen),
      ...(chosen !== resolved && { learning: true }),
      ...(escalate && { escalation: planned(resolveChain(this.routing, { owner, prompt, category: escalate })) }),
    };
  }
}
