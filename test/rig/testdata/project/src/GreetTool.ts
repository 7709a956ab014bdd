import { LuaTool } from 'lua-cli';
import { z } from 'zod';

export default class GreetTool implements LuaTool {
  name = 'greet';
  description = 'Greets a customer by name';
  inputSchema = z.object({ name: z.string() });

  async execute(input: { name: string }) {
    return { greeting: `Hello, ${input.name}!` };
  }
}
