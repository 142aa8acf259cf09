CREATE TABLE replicas (
  term       text COLLATE "C" PRIMARY KEY,
  service    text NOT NULL,
  instance   text NOT NULL,
  address    text NOT NULL,
  expires_at timestamptz(3) NOT NULL,
  UNIQUE (service, instance)
);

CREATE TABLE placements (
  key     text COLLATE "C" PRIMARY KEY,
  term    text COLLATE "C" NOT NULL REFERENCES replicas ON DELETE CASCADE,
  used_at timestamptz(3) NOT NULL DEFAULT now()
);
CREATE INDEX placements_by_term ON placements (term);

CREATE TABLE abandoned_waits (
  waiter  text COLLATE "C" PRIMARY KEY,
  times   integer NOT NULL,
  last_at timestamptz(3) NOT NULL
);

ALTER TABLE approvals ADD traceparent text;
