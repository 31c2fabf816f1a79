import { writeFileSync } from 'node:fs';
import { packagePath } from '../src/runtime/base/paths.ts';
import { planJsonSchema } from '../src/runtime/engine/plan/schema.ts';

// A test fails when the shipped file differs from what this writes.
writeFileSync(packagePath('data', 'plan.schema.json'), planJsonSchema());
