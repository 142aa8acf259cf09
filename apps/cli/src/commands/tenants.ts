import { allPages } from '@toolgate/client';
import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print, printList } from '../output.ts';

export function addTenantCommands(program: Command): void {
  const tenants = program.command('tenants').description('create and list tenants (operator only)');

  tenants
    .command('list', { isDefault: true })
    .description('list tenants')
    .action(async () => {
      const client = connect();
      printList(await allPages((page) => client.listTenants(page)), 'No tenants.', {
        name: (tenant) => tenant.name,
        created: (tenant) => tenant.createdAt,
      });
    });

  tenants
    .command('create')
    .description('create a tenant')
    .argument('<name>')
    .action(async (name: string) => {
      const tenant = await connect().createTenant(name);
      print(tenant, () => `Created ${tenant.name}. Act in it with --tenant ${tenant.name}.`);
    });
}
