import { z } from 'zod';
import { createStep, createWorkflow } from 'lua-cli';

const any = { inputSchema: z.any(), outputSchema: z.any() };
const countPots = createStep({ id: 'countPots', ...any, execute: async () => ({ pots: 3 }) });
const countSeeds = createStep({ id: 'countSeeds', ...any, execute: async () => ({ seeds: 9 }) });
const list = createStep({ id: 'list', ...any, execute: async () => ['fern'] });
const reorder = createStep({ id: 'reorder', ...any, execute: async () => ({}) });

export const restock = createWorkflow({
  name: 'restock',
  inputSchema: z.object({}),
  schedule: { type: 'cron', expression: '0 9 * * 1' },
})
  .parallel([countPots, countSeeds])
  .waitForSignal('delivery', { signal: 'van.arrived' })
  .then(list)
  .foreach(reorder)
  .commit();
