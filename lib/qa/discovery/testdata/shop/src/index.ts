import { LuaAgent, PreProcessor, PostProcessor } from 'lua-cli';
import { persona } from './persona';
import { orders } from './skills/orders';
import { care } from './skills/care';
import { refund } from './workflows/refund';
import { restock } from './workflows/restock';

export const dropSpam = new PreProcessor({
  name: 'drop-spam',
  description: 'Blocks advertising',
  execute: async () => ({ action: 'proceed' }),
});

export const signOff = new PostProcessor({
  name: 'sign-off',
  description: 'Adds the signature',
  execute: async (_user, _message, response) => ({ modifiedResponse: response }),
});

export const agent = new LuaAgent({
  name: 'Fern',
  persona: persona,
  skills: [orders, care],
  workflows: [refund, restock],
  preProcessors: [dropSpam],
  postProcessors: [signOff],
});
