import { LuaSkill, LuaTool, Data } from 'lua-cli';
import { z } from 'zod';
import { Shop } from '../services/shop';

export class FindOrder implements LuaTool {
  name = 'find_order';
  description = 'Looks up an order';
  inputSchema = z.object({ id: z.string(), email: z.string() });
  async execute(input: { id: string }) {
    return new Shop().order(input.id);
  }
}

export class CancelOrder implements LuaTool {
  name = 'cancel_order';
  description = 'Cancels an order that has not shipped';
  inputSchema = z.object({ id: z.string() });
  async execute(input: { id: string }) {
    await new Shop().cancel(input.id);
    return Data.create('cancellations', input);
  }
}

export const orders = new LuaSkill({
  name: 'orders',
  description: 'Tracks and cancels orders',
  context: 'Ask for the order number first. Do not cancel without a clear yes.',
  tools: [new FindOrder(), new CancelOrder()],
});
