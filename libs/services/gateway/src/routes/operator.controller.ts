import { Controller, Inject } from '@nestjs/common';
import { EXECUTOR, type Executor, type Principal, PublicKey } from '@toolgate/contracts';
import { z } from 'zod';
import { Route, Who } from '../http/route.ts';

const Backup = z.object({ file: z.string().describe("Its path on the server's host") });

@Controller()
export class OperatorController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('POST', '/v1/signing-keys', {
    summary: 'Retire the signing key and make a new one',
    access: 'operator',
    answers: { 201: PublicKey },
  })
  rotateSigningKey(@Who() principal: Principal): Promise<PublicKey> {
    return this.executor.rotateSigningKey({ principal });
  }

  @Route('POST', '/v1/backups', {
    summary: "Write a backup into the server's data folder",
    access: 'operator',
    answers: { 201: Backup },
  })
  createBackup(@Who() principal: Principal): Promise<z.infer<typeof Backup>> {
    return this.executor.createBackup({ principal });
  }
}
