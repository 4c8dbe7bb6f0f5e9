CREATE TABLE products (
  tenant_id TEXT NOT NULL,
  sku TEXT NOT NULL,
  name TEXT NOT NULL,
  currency TEXT NOT NULL,
  price_cents INTEGER NOT NULL CHECK (price_cents >= 0),
  -- For staff only: no mask may show it.
  cost_cents INTEGER NOT NULL CHECK (cost_cents >= 0),
  stock INTEGER NOT NULL CHECK (stock >= 0),
  PRIMARY KEY (tenant_id, sku)
) STRICT;

INSERT INTO products VALUES
  ('acme', 'ANV-20', 'Anvil, 20 kg', 'USD', 11900, 6400, 14),
  ('acme', 'ROP-30', 'Rope, 30 m', 'USD', 1900, 700, 0),
  ('globex', 'CEN-01', 'Bench centrifuge', 'EUR', 42000, 26500, 3),
  ('globex', 'BEA-25', 'Beaker, 250 ml', 'EUR', 450, 120, 800);
