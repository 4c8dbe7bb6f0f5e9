CREATE TYPE plan AS ENUM ('free', 'pro', 'it''s "on us"');
CREATE TYPE point3 AS (x int, y int, z int);
CREATE DOMAIN amount AS numeric(12, 2) NOT NULL;
CREATE DOMAIN price AS amount;
CREATE DOMAIN size AS text CHECK (VALUE IN ('S', 'M'));

CREATE TABLE tenants (id text PRIMARY KEY, name text NOT NULL, api_key text);
CREATE TABLE countries (code char(2) PRIMARY KEY, name text NOT NULL);
CREATE TABLE customers (
  tenant_id text NOT NULL REFERENCES tenants,
  id integer NOT NULL,
  name text NOT NULL,
  plan plan NOT NULL,
  country char(2) REFERENCES countries,
  tags text[],
  sizes size[],
  email text,
  email_verified boolean NOT NULL DEFAULT false,
  password_hash text,
  last_seen_from inet,
  remarks text,
  profile jsonb,
  photo bytea,
  spot point3,
  PRIMARY KEY (tenant_id, id)
);
COMMENT ON TABLE customers IS E'Who buys. */ `${1}` "quoted"\nover two lines.';
COMMENT ON COLUMN customers.plan IS 'What they pay for.';
COMMENT ON COLUMN customers.remarks IS 'Confidential.';

CREATE TABLE orders (
  id bigint PRIMARY KEY,
  tenant_id text NOT NULL REFERENCES tenants,
  customer_id integer NOT NULL,
  status varchar(10) NOT NULL CHECK (status IN ('paid', 'refunded')),
  total price,
  weight numeric,
  wait interval,
  placed_at timestamptz NOT NULL,
  FOREIGN KEY (tenant_id, customer_id) REFERENCES customers
) PARTITION BY HASH (id);
CREATE TABLE orders_0 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE orders_1 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE order_lines (
  order_id bigint REFERENCES orders ON DELETE CASCADE,
  line smallint,
  quantity integer NOT NULL,
  PRIMARY KEY (order_id, line)
);
CREATE TABLE "Gift Cards" (
  "cardId" uuid NOT NULL,
  "tenantId" text NOT NULL,
  "größe" real,
  "select" date,
  "price (€)" integer,
  U&"two\000Alines" text,
  "__proto__" text,
  UNIQUE ("cardId") INCLUDE ("select")
);
CREATE TABLE events (tenant_id text NOT NULL, at timestamp NOT NULL, what text);
CREATE UNIQUE INDEX ON events (at) WHERE what = 'start';
CREATE TABLE sessions (id text PRIMARY KEY, tenant_id text NOT NULL);
CREATE TABLE schema_migrations (version text PRIMARY KEY);
CREATE VIEW big_orders AS SELECT id, tenant_id, total * 2 AS doubled FROM orders WHERE total > 50;

CREATE SCHEMA billing;
CREATE TABLE billing.invoices (number integer PRIMARY KEY, order_id bigint NOT NULL REFERENCES orders);

INSERT INTO tenants VALUES ('acme', 'Acme', 'hidden-key'), ('globex', 'Globex', 'hidden-key');
INSERT INTO countries VALUES ('NZ', 'New Zealand');
INSERT INTO customers (tenant_id, id, name, plan, country, tags, sizes, email, password_hash) VALUES
  ('acme', 1, 'Corner Cafe', 'pro', 'NZ', '{new}', '{S,M}', 'hidden@example.com', 'hidden-hash'),
  ('acme', 2, 'Harbour Books', 'free', NULL, NULL, NULL, NULL, NULL),
  ('globex', 1, 'Hidden Mill', 'free', NULL, NULL, NULL, NULL, NULL);
INSERT INTO orders VALUES
  (9007199254740993, 'acme', 1, 'paid', 100.10, 1.5, '2 days', '2026-01-05Z'),
  (2, 'acme', 1, 'paid', 20.20, NULL, NULL, '2026-02-05Z'),
  (3, 'acme', 2, 'paid', 5, NULL, NULL, '2026-02-06Z'),
  (4, 'globex', 1, 'paid', 999, NULL, NULL, '2026-02-07Z');
INSERT INTO order_lines VALUES (9007199254740993, 1, 2), (2, 1, 3), (3, 1, 1), (4, 1, 50);
INSERT INTO "Gift Cards" VALUES ('00000000-0000-4000-8000-000000000001', 'acme', 0.5, '2026-03-01');
INSERT INTO events VALUES ('acme', '2026-01-01', 'start');
INSERT INTO billing.invoices VALUES (1, 2), (2, 4);
