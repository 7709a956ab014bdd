import { z } from 'zod';
import { createStep, createWorkflow, step, eq, gt, lit } from 'lua-cli';

const any = { inputSchema: z.any(), outputSchema: z.any() };
const assess = createStep({ id: 'assess', ...any, execute: async ({ inputData }) => inputData });
const flag = createStep({ id: 'flag', ...any, execute: async () => ({ flagged: true }) });
const pay = createStep({ id: 'pay', ...any, sideEffects: 'external', execute: async () => ({ paid: true }) });
const decline = createStep({ id: 'decline', ...any, execute: async () => ({ paid: false }) });

export const refund = createWorkflow({
  name: 'refund',
  description: 'Refunds an order once a manager agrees',
  inputSchema: z.object({ amount: z.number() }),
})
  .then(assess)
  .switch([[gt(step('assess').path('amount'), lit(100)), flag]])
  .approval('review', { title: 'Refund this order?', approver: 'org-admins' })
  .switch([[eq(step('review').path('approved'), lit(true)), pay]], decline)
  .commit();
