-- Names that are ordered or paged use the "C" collation, so that their order is the same on every server.

CREATE TABLE tenants (
  name          text COLLATE "C" PRIMARY KEY,
  revision      integer NOT NULL DEFAULT 0,
  runs_revision integer NOT NULL DEFAULT 0,
  created_at    timestamptz(3) NOT NULL DEFAULT now()
);

CREATE TABLE config_revisions (
  tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
  revision   integer NOT NULL,
  sealed     bytea NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant, revision)
);

CREATE TABLE api_keys (
  id         text COLLATE "C" PRIMARY KEY,
  tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
  hash       text NOT NULL UNIQUE,
  role       text NOT NULL,
  subject    text NOT NULL,
  user_name  text,
  revision   integer NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  expires_at timestamptz(3),
  revoked_at timestamptz(3)
);
CREATE INDEX api_keys_by_revision ON api_keys (tenant, revision);

CREATE TABLE secrets (
  tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
  name       text COLLATE "C" NOT NULL,
  version    integer NOT NULL,
  sealed     bytea,
  revision   integer NOT NULL,
  updated_at timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant, name)
);

CREATE TABLE data_keys (
  version    integer PRIMARY KEY,
  sealed     bytea NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now()
);

CREATE TABLE signing_keys (
  version    integer PRIMARY KEY,
  kid        text NOT NULL UNIQUE,
  public_key text NOT NULL,
  sealed     bytea,
  created_at timestamptz(3) NOT NULL DEFAULT now()
);

CREATE TABLE pins (
  tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
  server     text NOT NULL,
  tool       text NOT NULL,
  digest     text NOT NULL,
  definition text NOT NULL,
  class      text,
  risk       text,
  revision   integer NOT NULL,
  PRIMARY KEY (tenant, server, tool)
);

CREATE TABLE applied_patterns (
  tenant  text COLLATE "C" NOT NULL REFERENCES tenants,
  server  text NOT NULL,
  pattern text NOT NULL,
  PRIMARY KEY (tenant, server, pattern)
);

CREATE TABLE runs (
  tenant        text COLLATE "C" NOT NULL REFERENCES tenants,
  id            text COLLATE "C" NOT NULL,
  agent         text COLLATE "C" NOT NULL,
  user_name     text COLLATE "C" NOT NULL,
  standing      boolean NOT NULL,
  current       boolean NOT NULL,
  fencing_token bigint,
  created_at    timestamptz(3) NOT NULL DEFAULT now(),
  used_at       timestamptz(3) NOT NULL DEFAULT now(),
  closed_at     timestamptz(3),
  PRIMARY KEY (tenant, id, agent, user_name)
);
CREATE UNIQUE INDEX runs_one_current ON runs (tenant, agent, user_name) WHERE current;

CREATE TABLE owners (
  id         text COLLATE "C" PRIMARY KEY,
  expires_at timestamptz(3) NOT NULL
);

-- Every call writes to calls and receipts, so they have no foreign keys, and a plain read touches few indexes.
CREATE TABLE calls (
  tenant           text COLLATE "C" NOT NULL,
  id               text COLLATE "C" NOT NULL,
  agent            text COLLATE "C" NOT NULL,
  user_name        text COLLATE "C",
  run_id           text COLLATE "C" NOT NULL,
  environment      text COLLATE "C" NOT NULL,
  tool             text COLLATE "C" NOT NULL,
  class            text COLLATE "C",
  status           text COLLATE "C" NOT NULL,
  previous_status  text COLLATE "C",
  facts            text,
  owner            text COLLATE "C",
  join_hash        text COLLATE "C",
  action_hash      text COLLATE "C",
  fencing_token    bigint,
  cancel_requested boolean NOT NULL DEFAULT false,
  sealed_arguments bytea,
  sealed_outcome   bytea,
  sealed_late      bytea,
  resolution       text,
  gated            boolean NOT NULL,
  created_at       timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant, id)
);
-- Ciphertext does not compress.
ALTER TABLE calls ALTER sealed_arguments SET STORAGE EXTERNAL, ALTER sealed_outcome SET STORAGE EXTERNAL;
CREATE INDEX calls_held ON calls (tenant, agent) WHERE status IN ('awaiting_approval', 'approved');
CREATE INDEX calls_running ON calls (owner) WHERE status = 'running';
CREATE INDEX calls_joinable ON calls (tenant, join_hash) WHERE join_hash IS NOT NULL;
CREATE INDEX calls_unsettled ON calls (tenant, action_hash) WHERE status = 'uncertain';
CREATE INDEX calls_with_payload ON calls (tenant, gated, created_at) WHERE sealed_arguments IS NOT NULL;

CREATE TABLE idempotency_keys (
  hash        text COLLATE "C" PRIMARY KEY,
  tenant      text COLLATE "C" NOT NULL,
  call_id     text COLLATE "C" NOT NULL,
  fingerprint text NOT NULL,
  expires_at  timestamptz(3) NOT NULL
);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);

CREATE TABLE approvals (
  tenant      text COLLATE "C" NOT NULL,
  id          text COLLATE "C" NOT NULL,
  call_id     text COLLATE "C" NOT NULL,
  reasons     text NOT NULL,
  decisions   text NOT NULL DEFAULT '[]',
  verdict     text,
  approved_by text[] NOT NULL DEFAULT '{}',
  hold_ms     integer NOT NULL,
  expires_at  timestamptz(3) NOT NULL,
  PRIMARY KEY (tenant, id),
  UNIQUE (tenant, call_id),
  FOREIGN KEY (tenant, call_id) REFERENCES calls
);

-- A receipt's id is derived from its call's, so the primary key allows one receipt a call.
CREATE TABLE receipts (
  tenant      text COLLATE "C" NOT NULL,
  id          text COLLATE "C" NOT NULL,
  agent       text COLLATE "C" NOT NULL,
  user_name   text COLLATE "C",
  run_id      text COLLATE "C" NOT NULL,
  environment text COLLATE "C" NOT NULL,
  tool        text COLLATE "C" NOT NULL,
  class       text COLLATE "C",
  status      text COLLATE "C" NOT NULL,
  approved_by text[] NOT NULL,
  ended_at    timestamptz(3) NOT NULL,
  duration_ms double precision,
  wait_ms     double precision,
  cost        double precision,
  jws         text NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX receipts_by_time ON receipts (tenant, ended_at, id);
CREATE INDEX receipts_by_agent ON receipts (tenant, agent, ended_at);
CREATE INDEX receipts_by_tool ON receipts (tenant, tool, ended_at);
-- These leave out the commonest value, which the index on time finds quickly enough.
CREATE INDEX receipts_by_user ON receipts (tenant, user_name, ended_at) WHERE user_name IS NOT NULL;
CREATE INDEX receipts_by_status ON receipts (tenant, status, ended_at) WHERE status <> 'succeeded';
CREATE INDEX receipts_by_class ON receipts (tenant, class, ended_at) WHERE class <> 'read';
CREATE INDEX receipts_by_environment ON receipts (tenant, environment, ended_at) WHERE environment <> 'development';
CREATE INDEX receipts_by_approver ON receipts USING gin (approved_by) WHERE wait_ms IS NOT NULL;

CREATE TABLE outbox (
  tenant text COLLATE "C" NOT NULL,
  seq    bigserial,
  items  text NOT NULL,
  PRIMARY KEY (tenant, seq)
);
-- Rows live for a moment, so compressing them would be wasted.
ALTER TABLE outbox ALTER items SET STORAGE EXTERNAL;

CREATE TABLE logs (
  id               text COLLATE "C" PRIMARY KEY,
  tenant           text COLLATE "C" NOT NULL REFERENCES tenants,
  sealed_head      bytea NOT NULL,
  event_count      bigint NOT NULL DEFAULT 0,
  published_size   bigint NOT NULL DEFAULT 0,
  restore_id       text,
  final_checkpoint text,
  closed_at        timestamptz(3)
);
CREATE UNIQUE INDEX logs_one_open ON logs (tenant) WHERE closed_at IS NULL;

CREATE TABLE leaves (
  log      text COLLATE "C" NOT NULL,
  index    bigint NOT NULL,
  entry_id text COLLATE "C" NOT NULL,
  hashes   bytea NOT NULL,
  jws      text,
  PRIMARY KEY (log, index)
);
CREATE INDEX leaves_by_entry ON leaves (entry_id);
CREATE INDEX leaves_besides_receipts ON leaves (log, index) WHERE jws IS NOT NULL;

CREATE TABLE event_batches (
  log        text COLLATE "C" NOT NULL,
  last       bigint NOT NULL,
  events     text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (log, last)
);
ALTER TABLE event_batches ALTER events SET STORAGE EXTERNAL;
CREATE INDEX event_batches_by_age ON event_batches (created_at);

CREATE TABLE deliveries (
  id       text COLLATE "C" PRIMARY KEY,
  tenant   text COLLATE "C" NOT NULL,
  sink     text NOT NULL,
  event    text NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  due_at   timestamptz(3) NOT NULL DEFAULT now()
);
CREATE INDEX deliveries_by_due_time ON deliveries (due_at);
CREATE INDEX deliveries_by_sink ON deliveries (tenant, sink, due_at);

CREATE TABLE pending_restores (
  id           text PRIMARY KEY,
  backup_id    text NOT NULL,
  backed_up_at timestamptz(3) NOT NULL
);
