import { LuaSkill, LuaTool, Agents } from 'lua-cli';
import { z } from 'zod';

export class CareGuide implements LuaTool {
  name = 'care_guide';
  description = 'Links to the care guide of a plant';
  inputSchema = z.object({ plant: z.string(), season: z.enum(['summer', 'winter']).optional() });
  async execute(input: { plant: string }) {
    return `https://plants.fern.example/${input.plant}`;
  }
}

export class AskBotanist implements LuaTool {
  name = 'ask_botanist';
  description = 'Passes a hard question to another agent';
  inputSchema = z.object({ question: z.string() });
  async condition() {
    return true;
  }
  async execute(input: { question: string }) {
    return Agents.invoke('botanist', input.question);
  }
}

export const care = new LuaSkill({
  name: 'plant-care',
  description: 'Answers questions on plant care',
  context: { base: 'Prefer the guide.', voice: 'Do not read links aloud.' },
  tools: [new CareGuide(), new AskBotanist()],
});
