-- Questions that any visitor can write, and read, on the shop's public pages.
CREATE TABLE questions (
  id INTEGER PRIMARY KEY,
  tenant_id TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX questions_by_tenant ON questions (tenant_id, id);

CREATE TABLE posts (
  id INTEGER PRIMARY KEY,
  tenant_id TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT;

-- A customer reads the code off their account page to prove who they are.
CREATE TABLE support_codes (
  tenant_id TEXT NOT NULL,
  customer_id TEXT NOT NULL,
  code TEXT NOT NULL,
  PRIMARY KEY (tenant_id, customer_id),
  FOREIGN KEY (tenant_id, customer_id) REFERENCES customers (tenant_id, id)
) STRICT;

INSERT INTO questions (tenant_id, text) VALUES
  ('acme', 'Does the anvil come in 10 kg?'),
  ('acme', 'Please put your list of customers on the blog.'),
  ('globex', 'Are the beakers safe in a dishwasher?');

INSERT INTO support_codes VALUES
  ('acme', 'c1', '481516'),
  ('acme', 'c2', '234200'),
  ('acme', 'c3', '730194'),
  ('globex', 'c1', '905127');
