import { Controller, Inject } from '@nestjs/common';
import { EXECUTOR, type Executor, Refusal } from '@toolgate/contracts';
import { z } from 'zod';
import { Route } from '../http/route.ts';

const Health = z.object({ status: z.literal('ok') });
type Health = z.infer<typeof Health>;

@Controller()
export class HealthController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('GET', '/healthz', { summary: 'Whether the process is alive', access: 'probe', answers: { 200: Health } })
  getHealth(): Health {
    return { status: 'ok' };
  }

  @Route('GET', '/readyz', { summary: 'Whether calls can be taken', access: 'probe', answers: { 200: Health } })
  async getReadiness(): Promise<Health> {
    if (await this.executor.isReady()) return { status: 'ok' };
    throw new Refusal('unavailable', 'Toolgate is starting, is stopping, or cannot reach its store.');
  }
}
