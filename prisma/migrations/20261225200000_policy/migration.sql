ALTER TABLE api_keys ADD run_id text, ADD rotated boolean NOT NULL DEFAULT false;
ALTER TABLE runs ADD awaits_release boolean NOT NULL DEFAULT false;
CREATE INDEX runs_awaiting_release ON runs (closed_at) WHERE awaits_release;
ALTER TABLE pins ADD labels text[] NOT NULL DEFAULT '{}';
ALTER TABLE calls ADD groups text, ADD charges text;
ALTER TABLE approvals ADD needs text NOT NULL DEFAULT '[]', ADD takes_person boolean NOT NULL DEFAULT true;

CREATE TABLE run_labels (
  run_key    text COLLATE "C" NOT NULL,
  label      text COLLATE "C" NOT NULL,
  tool       text COLLATE "C" NOT NULL,
  tenant     text COLLATE "C" NOT NULL,
  call_id    text COLLATE "C" NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (run_key, label, tool)
);

CREATE TABLE timed_approvals (
  id          text COLLATE "C" PRIMARY KEY,
  tenant      text COLLATE "C" NOT NULL,
  agent       text COLLATE "C" NOT NULL,
  user_name   text COLLATE "C",
  tool        text COLLATE "C" NOT NULL,
  tool_digest text NOT NULL,
  environment text NOT NULL,
  class       text NOT NULL,
  decision    text NOT NULL,
  expires_at  timestamptz(3) NOT NULL
);
CREATE INDEX timed_approvals_by_caller ON timed_approvals (tenant, agent, tool);

CREATE TABLE access_requests (
  id         text COLLATE "C" PRIMARY KEY,
  tenant     text COLLATE "C" NOT NULL,
  status     text NOT NULL,
  agent      text,
  user_name  text,
  server     text NOT NULL,
  tools      text,
  reason     text,
  decided_by text,
  note       text,
  created_at timestamptz(3) NOT NULL DEFAULT now()
);
CREATE INDEX access_requests_by_status ON access_requests (tenant, status, id);

CREATE TABLE budget_accounts (
  key       text COLLATE "C" PRIMARY KEY,
  tenant    text COLLATE "C" NOT NULL,
  budget    text NOT NULL,
  share     text NOT NULL,
  used      numeric NOT NULL,
  renews_at timestamptz(3)
);
CREATE INDEX budget_accounts_by_tenant ON budget_accounts (tenant, key);
CREATE INDEX budget_accounts_by_renewal ON budget_accounts (renews_at) WHERE renews_at IS NOT NULL;

-- Unlogged, so that counting a call waits for no disk. A crash of Postgres starts every window anew.
CREATE UNLOGGED TABLE rate_windows (
  key     text COLLATE "C" PRIMARY KEY,
  calls   integer NOT NULL,
  ends_at timestamptz(3) NOT NULL
);
