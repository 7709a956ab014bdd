import { LuaAgent, LuaSkill } from 'lua-cli';
import GreetTool from './GreetTool';

const greeter = new LuaSkill({
  name: 'greeter',
  description: 'Greets customers',
  context: 'Call greet when a customer gives their name.',
  tools: [new GreetTool()],
});

export const agent = new LuaAgent({
  name: 'Sample Shop',
  persona: 'You are the assistant of a small shop.',
  skills: [greeter],
});
